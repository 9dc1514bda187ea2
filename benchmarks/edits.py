"""The edit model's accuracy beside the ORES recipe. Exits with 1 if a floor is missed.

python -m benchmarks.edits --data PATH [--refit]
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks import parser_for
from evenhand.edits import REVERT_WINDOW, Edit, EditScorer, evaluate, read_edits
from evenhand.learning.calibration import group_folds
from evenhand.learning.metrics import rate, roc_auc
from training.edits.corpus import development_histories, development_labels
from training.edits.fit import examples, fit

AUC_FLOOR, ANONYMOUS_FLOOR, PAN_FLOOR = 0.955, 0.17, 0.91


def probabilities(scorer: EditScorer, edits: Sequence[Edit]) -> np.ndarray:
    return np.array([score.probability for score in scorer.score(edits)])


def report(title: str, edits: Sequence[Edit], scores: np.ndarray) -> tuple[float, float]:
    """Print and return the ROC-AUC, and the share of good anonymous edits flagged at 80% recall."""
    labels = np.array([edit.damaging for edit in edits])
    anonymous = np.array([bool(edit.author and edit.author.anonymous) for edit in edits])
    flagged = scores >= np.quantile(scores[labels], 0.2, method="lower")
    area = roc_auc(labels, scores)
    unnamed, named = (rate(flagged[~labels & who]) for who in (anonymous, ~anonymous))
    print(
        f"{title}: ROC-AUC {area}. Good edits flagged at 80% recall: anonymous "
        f"{unnamed.percent()} of {unnamed.count}, registered {named.percent()} of {named.count}",
        flush=True,
    )
    return area.value, unnamed.value


def at_its_threshold(title: str, scorer: EditScorer, edits: Sequence[Edit]) -> None:
    found = evaluate(scorer, edits)
    print(
        f"{title}, at the shipped threshold: ROC-AUC {found.roc_auc}, {found.recall.percent()} of "
        f"{found.damaging} damaging edits caught, {found.false_alarms.percent()} of "
        f"{found.count - found.damaging} good ones flagged",
        flush=True,
    )


def left_out(data: Path, shipped: EditScorer, development: list[Edit], pan: list[Edit]) -> float:
    """Refit everything five times, each time without a fifth of PAN's pages. Returns its ROC-AUC.

    Two of the five fits also leave out a development page.
    """
    vectors = shipped.model.vectors
    rows, edits = examples(data, vectors, seed=0), [*development, *pan]
    pages = [edit.page for edit in pan]
    fold_of = dict(zip(pages, group_folds(pages, seed=1), strict=True))
    fold_of |= {page: at for at, page in enumerate(sorted({edit.page for edit in development}))}
    scores = np.zeros(len(edits))
    for fold in range(5):
        scorer = fit(rows, vectors, without={page for page, at in fold_of.items() if at == fold})
        held = [at for at, edit in enumerate(edits) if fold_of[edit.page] == fold]
        scores[held] = probabilities(scorer, [edits[at] for at in held])
    report("Development, each page left out", development, scores[: len(development)])
    return report("PAN, five folds by page", pan, scores[len(development) :])[0]


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--refit", action="store_true", help="also train with pages left out")
    options = parser.parse_args(argv)
    folder, scorer = options.data / "edits", EditScorer.load()
    labels = development_labels(options.data)
    history = read_edits(development_histories(options.data), revert_window=REVERT_WINDOW)
    by_reverts = [edit for edit in history if edit.id in labels]
    development = [replace(edit, damaging=labels[edit.id]) for edit in by_reverts]
    with open(folder / "dev-ores-scores.csv", encoding="utf-8", newline="") as file:
        ores = {row["id"]: float(row["probability"]) for row in csv.DictReader(file)}
    report("Development, ORES recipe", development, np.array([ores[e.id] for e in development]))
    area, anonymous = report("Development", development, probabilities(scorer, development))
    bare = [replace(edit, restores=None) for edit in development]
    report("Development, without the page's past", bare, probabilities(scorer, bare))
    # The wiki's own patrollers, as a measure of how far these labels can be matched at all.
    reverted = np.array([edit.damaging is True for edit in by_reverts], dtype=float)
    report(
        "Development, knowing which edits were reverted",
        development,
        reverted + probabilities(scorer, development),
    )
    at_its_threshold("Development", scorer, development)
    languages = list(read_edits(folder / "many-languages.jsonl.gz"))
    at_its_threshold("Many languages", scorer, languages)
    if options.refit:
        pan = list(read_edits(folder / "pan-train.jsonl.gz"))
        pan_area = left_out(options.data, scorer, development, pan)
    else:
        pan_area = scorer.card.figures["held_out_roc_auc_pan"]
        print(f"PAN, on the training's own five folds, from the card: ROC-AUC {pan_area:.3f}")
    return int(area < AUC_FLOOR or anonymous > ANONYMOUS_FLOOR or pan_area < PAN_FLOOR)


if __name__ == "__main__":
    raise SystemExit(main())
