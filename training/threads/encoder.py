"""Fine-tune a teacher on branches and then on turns too, and teach the `community` encoder."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

import torch

from evenhand.registry import assets_of
from evenhand.text.encoder import Encoder
from evenhand.threads.model.layers import encoder_input
from training.encoder import Backbone, averaged, fine_tune
from training.threads.data import Corpus, load, written
from training.threads.emotions import EmotionTask
from training.threads.heads import Heads
from training.threads.student import polish, teach
from training.threads.task import ThreadTask
from training.threads.turns import data as turn_data
from training.threads.turns.data import Lesson
from training.threads.turns.fit import START
from training.threads.turns.heads import TurnHeads
from training.threads.turns.task import TurnTask

EPOCHS = 4
RATES = {"learning_rate": 1.5e-4, "head_learning_rate": 2e-3}

Tasks = tuple[TurnTask, ThreadTask]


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
    """Two gentler passes in which our written branches count double."""
    task = ThreadTask([*corpus.given, *corpus.ours, *written()], corpus.advice, heads)
    checkpoint = work / "community-settled"
    for _ in averaged(backbone, 1):
        fine_tune(backbone, [task], epochs=2, checkpoint=checkpoint, learning_rate=1e-4, seed=1)


def both_tasks(corpus: Corpus, lessons: Sequence[Lesson], width: int) -> Tasks:
    """Turns and branches. Our written threads count double, being few and hard."""
    torch.manual_seed(0)
    shown = [each for each in lessons if not each.held_out]
    shown += [each for each in shown if each.source == "written"]
    return (
        TurnTask(shown, TurnHeads(width)),
        ThreadTask(corpus.given + corpus.ours, corpus.advice, Heads(width)),
    )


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
    lessons = turn_data.load(arguments.data)
    typical = [encoder_input(said)[0] for each in lessons for said in each.view.utterances]
    tasks = both_tasks(corpus, lessons, backbone.width)
    fine_tune(backbone, tasks, epochs=2, checkpoint=arguments.work / "community-teacher", **RATES)
    backbone.export(teacher := arguments.work / "community-teacher.onnx", typical)
    student = teach(backbone, Encoder(teacher.read_bytes()), tasks, arguments.work)
    polish(student, tasks, arguments.work)
    torch.save(tasks[0].heads.state_dict(), arguments.work / START)
    student.export(arguments.output, typical)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
