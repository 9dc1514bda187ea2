"""Refit the shipped edit model: python -m training.edits.fit --data PATH."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evenhand.edits import EditScorer
from evenhand.edits.model.features import analyse
from evenhand.edits.model.fitting import TrainingSet, fit_stage
from evenhand.edits.model.heads import Clues, WordVectors, gather_clues
from evenhand.edits.model.stack import Stack
from evenhand.edits.model.training import DESCRIPTIONS, calibrate, held_out_counts
from evenhand.learning.calibration import group_folds
from evenhand.learning.metrics import roc_auc, to_json
from evenhand.learning.modelfile import SUFFIX, Card
from evenhand.registry import assets_of
from training.edits.corpus import WEIGHTS, corpus
from training.edits.vectors import BASE, word_vectors

DATA = (
    f"Word vectors reduced from the input embeddings of {BASE} (Apache-2.0).",
    "The histories of five English Wikipedia articles to 2010 (CC BY-SA), labelled by their "
    "reverts, less the development edits and those that mirror them.",
    "1,740 edits of PAN-WVC-10's training half (CC BY-SA), labelled by Mechanical Turk workers "
    "for Potthast, 2010.",
    "About 1,450 model-written example edits, and edits made from all of these by rule.",
)
LIMITS = (
    "It reads English. In other languages it judges only an edit's form: train your own model.",
    "It cannot check facts, so a plausible false date or claim often passes.",
    "It does not read the author, but groups of authors write differently and are not flagged "
    "equally often. Run the audit.",
    "Its real training edits date from 2010 or earlier. What it knows of spam pages and talk "
    "pages comes from model-written examples.",
)


class Example(NamedTuple):
    source: str
    page: str
    damaging: bool
    weight: float
    clues: Clues


def examples(data: Path, vectors: WordVectors, seed: int) -> list[Example]:
    return [
        Example(
            source,
            edit.page or "",
            bool(edit.damaging),
            WEIGHTS[source] * trust,
            gather_clues(analyse(edit), vectors),
        )
        for source, edit, trust in corpus(data, seed)
    ]


def fit(
    rows: Sequence[Example], vectors: WordVectors, *, without: Collection[str] = (), seed: int = 0
) -> EditScorer:
    """The shipped model, or one like it that has seen nothing of the pages in `without`."""
    rows = [row for row in rows if row.page not in without]
    sources, pages, labels, weights = (np.array([row[at] for row in rows]) for at in range(4))
    # The histories' pages and the many small ones are dealt out apart, so each fold has both.
    folds = np.zeros(len(rows), dtype=np.int64)
    long = np.isin(pages, list({*pages[np.isin(sources, ("history", "disputed"))]}))
    for part in (long, ~long):
        folds[part] = group_folds(pages[part], seed=seed)
    given = TrainingSet([row.clues for row in rows], labels, folds, weights)
    model, held_out = fit_stage(given, Stack(vectors, []), english_only=True, seed=seed)
    # Thresholds rest on people's labels: a revert also marks many a good edit as damage.
    judged = sources == "pan"
    figures = {
        f"held_out_roc_auc_{name}": roc_auc(labels[part], held_out[part], groups=pages[part])
        for name, part in (("pan", judged), ("reverts", sources == "history"))
    }
    held_out, labels = held_out[judged], labels[judged]
    card = Card(
        name=EditScorer.default_model,
        kind="edits",
        description=DESCRIPTIONS["default"],
        data=DATA,
        figures=to_json(figures),
        limits=LIMITS,
        details=held_out_counts(labels),
    )
    calibration = calibrate(held_out, labels)
    return EditScorer(
        model, card, held_out_log_odds=held_out, held_out_labels=labels, calibration=calibration
    )


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds edits/")
    parser.add_argument("--output", type=Path, default=assets_of("edits") / f"edits{SUFFIX}")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    vectors = word_vectors()
    scorer = fit(examples(options.data, vectors, options.seed), vectors, seed=options.seed)
    scorer.save(options.output)
    print(f"Saved {options.output}: {dict(scorer.card.figures)}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
