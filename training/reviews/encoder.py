"""Fine-tune the `reviews` encoder and its heads.

python -m training.reviews.encoder --data PATH --work FOLDER [--leave-out]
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

from evenhand.reviews.neutral import neutralise
from training.encoder import BASE, Backbone, fine_tune
from training.reviews import public
from training.reviews.passages import Domain, written_domains
from training.reviews.tasks import Clauses, Heads, Polarity, WarmUp

WARM_UP_SENTENCES = 80_000
LEFT_OUT = {
    *("restaurants", "bistros", "bars", "coffee_shops", "cebab.restaurants", "cebab", "mams"),
    *("hotels", "resorts", "polar-sentences.hotels"),
    *("laptops", "computers"),
}
"""What ``--leave-out`` drops: the three measured domains and their close kin."""


def neutral(domain: Domain, backbone: Backbone) -> Domain:
    passages = [
        tuple(replace(c, text=neutralise(c.text, backbone.tokenizer).text) for c in passage)
        for passage in domain.passages
    ]
    return replace(domain, passages=passages)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="for checkpoints and results")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--leave-out", action="store_true", help="for the unseen-domain figures")
    options = parser.parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    logging.getLogger("httpx2").setLevel(logging.WARNING)
    name = "left-out" if options.leave_out else "reviews"

    polar = public.polar_sentences(options.data)
    elsewhere = [row for row in polar if not public.MEASURED_TOPICS.search(row[0])]
    warm = options.work / "warm"
    if not warm.exists():
        backbone = Backbone()
        task = WarmUp(Backbone(), public.balanced(elsewhere, WARM_UP_SENTENCES))
        fine_tune(backbone, [task], epochs=1, checkpoint=options.work / "warm.pt")
        backbone.bert.save_pretrained(warm)
        AutoTokenizer.from_pretrained(BASE).save_pretrained(warm)

    backbone = Backbone(str(warm))
    written, labelled = (
        [
            neutral(public.unmeasured(domain, options.data), backbone)
            for domain in domains
            if not (options.leave_out and domain.name in LEFT_OUT)
        ]
        for domains in (
            written_domains().values(),
            public.labelled_domains(options.data),
        )
    )
    clauses = [c for domain in written + labelled for p in domain.passages for c in p]
    texts = sorted({c.text for c in clauses if not c.unmarked})
    with torch.no_grad():
        base_vectors = dict(zip(texts, Backbone().eval().embed(texts).numpy(), strict=True))
    starred = random.Random(0).sample(elsewhere if options.leave_out else polar, 30_000)
    starred = [(neutralise(text, backbone.tokenizer).text, high) for text, high in starred]
    heads = Heads(backbone.width)
    fine_tune(
        backbone,
        [Clauses(heads, written, labelled, base_vectors), Polarity(heads, starred, an_epoch=2400)],
        epochs=options.epochs,
        checkpoint=options.work / f"{name}.pt",
        learning_rate=1.2e-4,
    )
    backbone.export(options.work / f"{name}.onnx")
    np.savez(options.work / f"{name}.npz", **heads.arrays())


if __name__ == "__main__":
    main()
