"""Fine-tune the `reviews` encoder and its heads, in three stages that each continue the last.

python -m training.reviews.encoder --data PATH --work FOLDER

``warm`` learns sentiment from stars. ``left-out`` learns clauses and aspects without the measured
domains, and so gives the figures for an unseen domain. ``reviews`` sees everything, and ships.
A finished stage is not run again.
"""

import argparse
import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from evenhand.reviews.model.neutral import neutralise
from training.encoder import BASE, Backbone, fine_tune
from training.reviews import public
from training.reviews.passages import Domain, written_domains
from training.reviews.tasks import Clauses, Heads, Polarity, WarmUp

WARM_UP_SENTENCES = 80_000
EPOCHS = {"left-out": 5, "reviews": 6}


def neutral(domain: Domain, backbone: Backbone) -> Domain:
    passages = [
        tuple(replace(c, text=neutralise(c.text, backbone.tokenizer).text) for c in passage)
        for passage in domain.passages
    ]
    return replace(domain, passages=passages)


def save(backbone: Backbone, folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    backbone.bert.save_pretrained(partial)
    AutoTokenizer.from_pretrained(BASE).save_pretrained(partial)
    partial.rename(folder)


def warm_up(data: Path, folder: Path) -> None:
    backbone = Backbone()
    rows = public.balanced(public.polar_sentences(data, leave_out=True), WARM_UP_SENTENCES)
    fine_tune(backbone, [WarmUp(Backbone(), rows)], epochs=1, checkpoint=folder.with_suffix(".pt"))
    save(backbone, folder)


def learn_clauses(data: Path, start: Path, folder: Path) -> None:
    backbone, leave_out = Backbone(str(start)), folder.name == "left-out"
    written, labelled = (
        [neutral(each, backbone) for each in public.learnable(domains, data, leave_out=leave_out)]
        for domains in (written_domains().values(), public.labelled_domains(data))
    )
    clauses = [c for domain in written + labelled for p in domain.passages for c in p]
    texts = sorted({c.text for c in clauses if not c.unmarked})
    with torch.no_grad():
        base_vectors = dict(zip(texts, Backbone().eval().embed(texts).numpy(), strict=True))
    polar = random.Random(0).sample(public.polar_sentences(data, leave_out=leave_out), 30_000)
    starred = [(neutralise(text, backbone.tokenizer).text, high) for text, high in polar]
    heads = Heads(backbone.width)
    if not leave_out:
        heads.load_state_dict(torch.load(start.with_suffix(".heads")))
    fine_tune(
        backbone,
        [Clauses(heads, written, labelled, base_vectors), Polarity(heads, starred, an_epoch=2400)],
        epochs=EPOCHS[folder.name],
        checkpoint=folder.with_suffix(".pt"),
        learning_rate=1.2e-4,
        seed=int(not leave_out),
    )
    backbone.export(folder.with_suffix(".onnx"), [text for text, _ in starred] + texts)
    np.savez(folder.with_suffix(".npz"), allow_pickle=False, **heads.arrays())
    torch.save(heads.state_dict(), folder.with_suffix(".heads"))
    save(backbone, folder)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="for checkpoints and results")
    options = parser.parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    logging.getLogger("httpx2").setLevel(logging.WARNING)
    start = options.work / "warm"
    if not start.exists():
        warm_up(options.data, start)
    for stage in (options.work / name for name in EPOCHS):
        if not stage.exists():
            learn_clauses(options.data, start, stage)
        start = stage


if __name__ == "__main__":
    main()
