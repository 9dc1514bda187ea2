"""Train a model on a user's labelled edits."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.baselines import Baseline, fit_baseline
from evenhand.edits.model.authors import author_features
from evenhand.edits.model.features import analyse
from evenhand.edits.model.fitting import TrainingSet, fit_stage, load_lightgbm
from evenhand.edits.model.heads import Clues, gather_clues
from evenhand.edits.model.stack import Stack
from evenhand.edits.records import Author, Edit
from evenhand.errors import Hint, InputError
from evenhand.learning.calibration import fit_platt, group_folds, population_weights
from evenhand.learning.metrics import Bools, Floats, roc_auc, to_json
from evenhand.learning.modelfile import Card

DESCRIPTIONS = {
    "default": "Linear models on an edit's words, stacked with its statistics in boosted trees.",
    "svc": "The ORES bias study's linear SVC, with author features. Scores are uncalibrated.",
    "boosting": "The ORES bias study's boosting, with author features. Scores are uncalibrated.",
}
LEAST_OF_A_LABEL = 10
ENOUGH_OF_A_LABEL = 100
MOST_OF_A_LABEL = 20_000
"""Past this many, a random sample is kept, so that any dump trains in bounded memory."""


class _Example(NamedTuple):
    number: int
    page: str
    author: Author | None
    damaging: bool
    clues: Any
    """What the method reads: `Clues` for ours, and statistics by name for a baseline."""


class FittedModel(NamedTuple):
    model: Stack | Baseline
    card: Card
    held_out_log_odds: Floats
    held_out_labels: Bools
    calibration: tuple[float, float] | None


def train(
    edits: Iterable[Edit],
    shipped: Stack,
    shipped_card: Card,
    *,
    method: str,
    use_author: bool,
    adapt: bool,
    name: str,
    seed: int,
) -> FittedModel:
    """See `EditScorer.train`."""
    model: Stack | Baseline
    data = []
    if method == "default":
        # Before the edits are read, which can take hours.
        load_lightgbm()
        base = Stack(shipped.vectors, shipped.stages if adapt else [])
        sample = _sample(edits, lambda edit: _clues(edit, base, use_author), seed)
        labels, folds, limits = _split(sample, 5, seed)
        weights = population_weights(labels, 0.5) * len(labels)
        examples = TrainingSet([each.clues for each in sample], labels, folds, weights)
        model, held_out = fit_stage(examples, base, seed=seed)
        data = [
            f"Through the shipped model: {line}"
            for line in shipped_card.data[: None if adapt else 1]
        ]
    else:
        sample = _sample(
            edits, lambda edit: analyse(edit).values | author_features(edit.author), seed
        )
        labels, folds, limits = _split(sample, 3, seed)
        model, held_out = fit_baseline(
            method, [each.clues for each in sample], labels, folds, seed=seed
        )
    pages = [each.page for each in sample]
    details: dict[str, Any] = held_out_counts(labels)
    if use_author or method != "default":
        details["authors"] = _author_counts(sample)
        limits.append(
            "It reads the author, so one edit can score differently for different people."
        )
    area = roc_auc(labels, held_out, groups=pages, seed=seed)
    if area and area.low <= 0.5:
        limits.append("On held-out edits it was not clearly better than chance. Check the labels.")
    own = f"{len(labels):,} labelled edits of {len(set(pages)):,} pages, {labels.sum():,} damaging."
    card = Card(
        name=name,
        kind="edits",
        method=method,
        description=DESCRIPTIONS[method],
        data=[own, *data],
        figures=to_json({"held_out_roc_auc": area}),
        limits=limits,
        details=details,
    )
    calibration = calibrate(held_out, labels) if method == "default" else None
    return FittedModel(model, card, held_out, labels, calibration)


def calibrate(held_out: Floats, labels: Bools) -> tuple[float, float]:
    """Platt scaling, which may flatten a poor model's ranking but never turns it over."""
    slope, intercept = fit_platt(held_out, labels)
    return (slope, intercept) if slope > 0.01 else (0.01, 0.0)


def held_out_counts(labels: Bools) -> dict[str, dict[str, int]]:
    return {"held_out": {"damaging": int(labels.sum()), "good": int((~labels).sum())}}


def _clues(edit: Edit, base: Stack, use_author: bool) -> Clues:
    clues = gather_clues(analyse(edit), base.vectors)
    return (
        clues._replace(values=clues.values | author_features(edit.author)) if use_author else clues
    )


def _sample(edits: Iterable[Edit], read: Callable[[Edit], Any], seed: int) -> list[_Example]:
    """The labelled edits, or a uniform sample of each label, in their order."""
    rng, seen = random.Random(seed), Counter[bool]()
    kept: dict[bool, dict[int, _Example]] = {True: {}, False: {}}
    for number, edit in enumerate(edits):
        if (label := edit.damaging) is None:
            continue
        seen[label] += 1
        slot = seen[label] - 1 if seen[label] <= MOST_OF_A_LABEL else rng.randrange(seen[label])
        if slot < MOST_OF_A_LABEL:
            kept[label][slot] = _Example(
                number, edit.page or f"#{number}", edit.author, label, read(edit)
            )
    if min(seen[True], seen[False]) < LEAST_OF_A_LABEL:
        raise InputError(
            f"Too few labels to train on: {seen[True]:,} damaging and {seen[False]:,} good edits, "
            f"where at least {LEAST_OF_A_LABEL} of each are needed.",
            Hint(
                "Add more history, widen {revert_window}, or give {labels} or {spam}. The shipped "
                "model works without training."
            ),
        )
    return sorted([*kept[True].values(), *kept[False].values()], key=lambda each: each.number)


def _split(
    sample: Sequence[_Example], count: int, seed: int
) -> tuple[Bools, NDArray[np.int64], list[str]]:
    """The labels, each edit's fold, and what the user should know about them."""
    labels = np.array([each.damaging for each in sample])
    warnings = [
        f"Only {rows.sum()} {name} edits had labels, which is too few for a sure threshold. "
        f"Aim for {ENOUGH_OF_A_LABEL} or more."
        for name, rows in (("damaging", labels), ("good", ~labels))
        if rows.sum() < ENOUGH_OF_A_LABEL
    ]
    # Split by page: an edit and its revert share text, which would leak the label.
    folds = group_folds([each.page for each in sample], folds=count, seed=seed)
    if any(
        (rows & (folds != fold)).sum() < max(2, rows.sum() / 5)
        for fold in np.unique(folds)
        for rows in (labels, ~labels)
    ):
        for rows in (labels, ~labels):
            folds[rows] = np.arange(rows.sum()) * count // rows.sum()
        warnings.append(
            "The labels lie on too few pages to hold pages out, so stretches of history were held "
            "out instead. On other pages the model will do worse than its figures say."
        )
    return labels, folds, warnings


def _author_counts(sample: Sequence[_Example]) -> dict[str, int]:
    counts = Counter(each.author.type for each in sample if each.author)
    return {name: counts[name] for name in ("anonymous", "newcomer", "veteran", "admin")}
