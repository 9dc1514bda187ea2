"""Fine-tune the `community` encoder."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

import torch

from evenhand.registry import assets_of
from training.encoder import Backbone, fine_tune
from training.threads.data import Corpus, load, written
from training.threads.emotions import EmotionTask
from training.threads.heads import Heads
from training.threads.task import ThreadTask

EPOCHS = 4
RATES = {"learning_rate": 1.5e-4, "head_learning_rate": 2e-3}


def warm_up(corpus: Corpus, data: Path, work: Path) -> tuple[Backbone, Heads]:
    """One pass over people's ratings of emotion, mixed with the given branches."""
    torch.manual_seed(0)
    backbone = Backbone()
    heads = Heads(backbone.width)
    tasks = [
        EmotionTask(data, width=backbone.width),
        ThreadTask(corpus.given, corpus.advice, heads),
    ]
    fine_tune(backbone, tasks, epochs=1, checkpoint=work / "community-warm-up", **RATES)
    return backbone, heads


def settle(backbone: Backbone, heads: Heads, corpus: Corpus, work: Path) -> None:
    """Two gentler passes in which our written branches count double, then halfway back.

    The mean of the weights before and after does better on other forums than either.
    """
    before = {name: weight.cpu().clone() for name, weight in backbone.state_dict().items()}
    task = ThreadTask([*corpus.given, *corpus.ours, *written()], corpus.advice, heads)
    checkpoint = work / "community-settled"
    fine_tune(backbone, [task], epochs=2, checkpoint=checkpoint, learning_rate=1e-4, seed=1)
    after = backbone.cpu().state_dict()
    backbone.load_state_dict({name: (before[name] + after[name]) / 2 for name in before})


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--output", type=Path, default=assets_of("threads") / "community.onnx")
    arguments = parser.parse_args(argv)
    logging.basicConfig(level=logging.INFO)
    corpus = load(arguments.data)
    backbone, heads = warm_up(corpus, arguments.data, arguments.work)
    task = ThreadTask(corpus.given + corpus.ours, corpus.advice, heads)
    fine_tune(backbone, [task], epochs=EPOCHS, checkpoint=arguments.work / "community", **RATES)
    settle(backbone, heads, corpus, arguments.work)
    backbone.export(arguments.output)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
