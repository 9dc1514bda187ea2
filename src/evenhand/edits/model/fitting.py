"""Fit one stage of the default model, and score every edit with a stage that did not see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.cores import cores
from evenhand.edits.model.heads import NGRAM_HEADS, Clues, Heads
from evenhand.edits.model.lexicon import NEUTRAL_WORD
from evenhand.edits.model.linear import Linear
from evenhand.edits.model.ngrams import ngram_matrix
from evenhand.edits.model.stack import Blend, Stack, Stage, head_name
from evenhand.edits.model.trees import DEPTH, Trees, in_parts
from evenhand.edits.model.variants import variants
from evenhand.edits.model.vectors import WordVectors
from evenhand.errors import needing_openmp
from evenhand.learning.calibration import fit_platt
from evenhand.learning.metrics import Floats

Bools = NDArray[np.bool_]

_STAND_IN = re.compile(rf"(?i)\b{NEUTRAL_WORD}\b ?")
_FREEDOM = {"wording": 1.5, "summary": 1.0, "section": 0.3, "outline": 0.5, "meaning": 0.3}
"""Each head's inverse regularisation strength."""
_RAISING = (
    *("inserted.wording", "inserted.meaning", "inserted.worst_wording", "inserted.worst_meaning"),
    *("inserted.obscene", "inserted.abuse", "inserted.doubtful", "inserted.taunt"),
    *("inserted.chat", "inserted.insult", "inserted.placeholders", "inserted.sales_share"),
    *("inserted.selling_urls", "inserted.uncited_urls", "inserted.contacts"),
    "inserted.hijacked_urls",
    *("change.outline", "change.gained_wording", "change.gained_meaning", "page.restores"),
    *("summary.wording", "summary.section", "summary.page_emptied", "summary.understates"),
)
_LOWERING = ("removed.wording", "removed.meaning", "removed.placeholders", "inserted.variety")


@dataclass(frozen=True)
class Examples:
    """Labelled edits, and the fold in which each is held out."""

    clues: Sequence[Clues]
    labels: Bools
    folds: NDArray[np.int64]
    weights: Floats


def fit_stage(
    examples: Examples, base: Stack, *, english_only: bool = False, seed: int = 0
) -> tuple[Stack, Floats]:
    """`base` with one more stage, and each example's held-out log-odds."""
    heads, found = _fit_heads(examples, base.vectors, english_only, seed)
    names = [*examples.clues[0].values, *found[0]]
    table = np.array(
        [
            [*one.values.values(), *two.values()]
            for one, two in zip(examples.clues, found, strict=True)
        ]
    )
    carry, bias, start = _start(examples, base)

    def fit(rows: Bools) -> Blend:
        copies, sources, shares = variants(table[rows], names, examples.labels[rows], seed)
        taken = np.flatnonzero(rows)[sources]
        given = copies, examples.labels[taken], examples.weights[taken] * shares, start[taken]
        signs = [(name in _RAISING) - (name in _LOWERING) for name in names]
        return Blend(_fit_trees(*given, signs, seed), Linear.fit(*given, signs))

    added = np.zeros(len(table))
    for fold in np.unique(examples.folds):
        held = examples.folds == fold
        added[held] = in_parts(fit(~held).log_odds, table[held])
    strength = _strength(examples, start, added) if base.stages else 1.0
    columns = [head_name(name, len(base.stages)) if name in found[0] else name for name in names]
    stage = Stage(heads, fit(np.ones(len(table), dtype=bool)), columns, carry, bias, strength)
    return Stack(base.vectors, [*base.stages, stage]), start + strength * added


def _strength(examples: Examples, start: Floats, added: Floats) -> float:
    """The share of a new stage that did best on held-out edits. Few labels teach mostly noise."""

    def loss(strength: float) -> float:
        log_odds = start + strength * added
        return float(examples.weights @ (np.logaddexp(0, log_odds) - examples.labels * log_odds))

    return min((0.25, 0.5, 0.75, 1.0), key=loss)


def _start(examples: Examples, base: Stack) -> tuple[float, float, Floats]:
    """How far the earlier stages can be trusted on these edits, and the log-odds that they give."""
    if not base.stages:
        return 1.0, 0.0, np.zeros(len(examples.labels))
    columns = base.columns
    rows = [[values[name] for name in columns] for values in map(base.values, examples.clues)]
    earlier = in_parts(base.log_odds, np.array(rows))
    carry, bias = fit_platt(earlier, examples.labels)
    carry = min(max(carry, 0.0), 1.0)
    return carry, bias, carry * earlier + bias


def _fit_heads(
    examples: Examples, vectors: WordVectors, english_only: bool, seed: int
) -> tuple[Heads, list[dict[str, float]]]:
    """The heads, and what each edit gets from heads that were not fitted on its fold."""

    def texts(name: str, english_only: bool) -> list[str]:
        # Vandals abuse identity words. Their stand-in must not take the blame in their place.
        whole = (each.text(name, english_only=english_only) for each in examples.clues)
        return [_STAND_IN.sub("", text) for text in whole]

    inputs = {head: ngram_matrix(texts(name, english_only)) for head, name in NGRAM_HEADS.items()}
    inputs["meaning"] = np.array([vectors.pool(text).vector for text in texts("inserted", True)])
    filled = {head: np.ravel(abs(matrix).sum(axis=1)) > 0 for head, matrix in inputs.items()}

    def fit(rows: Bools) -> Heads:
        weights = {
            head: _fit_head(head, matrix, rows & filled[head], examples, seed)
            for head, matrix in inputs.items()
        }
        direction, intercept = weights["meaning"][:-1], weights["meaning"][-1]
        weights["meaning"] = np.append(vectors.along(direction), intercept)
        return Heads({k: v.astype(np.float16) for k, v in weights.items()}, english_only)

    by_fold = {fold: fit(examples.folds != fold) for fold in np.unique(examples.folds)}
    found = [
        by_fold[at].read(each) for at, each in zip(examples.folds, examples.clues, strict=True)
    ]
    return fit(np.ones(len(found), dtype=bool)), found


def _fit_head(head: str, matrix: Any, rows: Bools, examples: Examples, seed: int) -> Floats:
    from sklearn.linear_model import LogisticRegression

    labels, sparse = examples.labels[rows], head in NGRAM_HEADS
    if labels.all() or not labels.any():
        return np.zeros(matrix.shape[1] + 1)
    model = LogisticRegression(
        C=_FREEDOM[head],
        solver="liblinear",
        dual=sparse,
        tol=0.1 if sparse else 0.01,
        max_iter=1000,
        random_state=seed,
    ).fit(matrix[rows], labels, examples.weights[rows])
    return np.append(model.coef_[0], model.intercept_)


def load_lightgbm() -> ModuleType:
    with needing_openmp("LightGBM"):
        import lightgbm
    return lightgbm


def _fit_trees(
    table: Floats, labels: Bools, weights: Floats, start: Floats, signs: list[int], seed: int
) -> Trees:
    lightgbm = load_lightgbm()
    settings = {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": int(np.clip(len(table) // 400, 4, 16)),
        "max_depth": DEPTH,
        "min_data_in_leaf": int(np.clip(len(table) // 120, 3, 30)),
        "feature_fraction": 0.2,
        "lambda_l2": float(np.clip(len(table) / 600, 2, 20)),
        "max_bin": 63,
        "monotone_constraints": signs,
        "boost_from_average": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": min(cores(), len(table) // 5000 + 1),
        "seed": seed,
        "verbose": -1,
    }
    data = lightgbm.Dataset(table, labels, weight=weights, init_score=start)
    rounds = int(np.clip(len(table) // 12, 120, 500))
    return Trees.from_lightgbm(lightgbm.train(settings, data, rounds))
