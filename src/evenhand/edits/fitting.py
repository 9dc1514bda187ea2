"""Fit one stage of the default model, and score every edit with a stage that did not see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.cores import cores
from evenhand.edits.ngrams import ngram_matrix
from evenhand.edits.stack import (
    HEAD_COLUMNS,
    NGRAM_COLUMNS,
    VECTOR_COLUMNS,
    Clues,
    Stack,
    Stage,
    head_name,
)
from evenhand.edits.trees import DEPTH, Trees
from evenhand.learning.calibration import fit_platt
from evenhand.learning.metrics import Floats

Bools = NDArray[np.bool_]

_FREEDOM = {"wording": 1.5, "summary": 1.0, "outline": 0.5, "meaning": 0.3}
"""Each head's inverse regularisation strength."""
_RAISING = (
    *("inserted.wording", "inserted.meaning", "summary.wording", "change.outline"),
    *("inserted.abuse", "inserted.doubtful", "inserted.taunt", "inserted.chat", "inserted.insult"),
    *("inserted.placeholders", "inserted.sales_share", "page.restores", "summary.page_emptied"),
)
_LOWERING = ("removed.wording", "removed.meaning", "removed.placeholders")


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
    heads, head_scores = _fit_heads(examples, base, english_only, seed)
    names = [*examples.clues[0].values, *HEAD_COLUMNS]
    table = np.column_stack([[list(each.values.values()) for each in examples.clues], head_scores])
    carry, bias, start = 1.0, 0.0, np.zeros(len(table))
    if base.stages:
        columns = base.columns
        rows = [[values[name] for name in columns] for values in map(base.values, examples.clues)]
        earlier = np.concatenate(
            [base.log_odds(part) for part in np.array_split(np.array(rows), len(rows) // 500 + 1)]
        )
        carry, bias = fit_platt(earlier, examples.labels)
        carry = min(max(carry, 0.0), 1.0)
        start = carry * earlier + bias
    trees, held_out = _fit_trees(table, names, examples, start, seed)
    at = len(base.stages)
    read = [head_name(name, at) if name in HEAD_COLUMNS else name for name in names]
    stage = Stage(heads, trees, read, english_only, carry, bias)
    return Stack(base.vectors, [*base.stages, stage]), held_out


def _fit_heads(
    examples: Examples, base: Stack, english_only: bool, seed: int
) -> tuple[dict[str, NDArray[np.float16]], Floats]:
    """The heads, and the columns that they give to edits of folds that they were not fitted on."""
    inputs: dict[str, list[tuple[str, Any, Bools]]] = {name: [] for name in _FREEDOM}
    for at, (column, head) in enumerate(NGRAM_COLUMNS.items()):
        rows = [each.ngrams[at] for each in examples.clues]
        readable = np.array([each.english[at] or not english_only for each in examples.clues])
        filled = np.array([len(row) > 0 for row in rows])
        inputs[head].append((column, ngram_matrix(rows), readable & filled))
    nothing = np.zeros(base.vectors.table.shape[1], dtype=np.float32)
    for at, column in enumerate(VECTOR_COLUMNS):
        pooled = [each.vectors[at] for each in examples.clues]
        matrix = np.array([nothing if vector is None else vector for vector in pooled])
        inputs["meaning"].append((column, matrix, matrix.any(axis=1)))
    heads, scores = {}, np.full((len(examples.labels), len(HEAD_COLUMNS)), np.nan)
    for head, readers in inputs.items():
        _, matrix, usable = readers[0]
        heads[head] = _fit_linear(head, matrix, usable, examples, seed).astype(np.float16)
        for fold in np.unique(examples.folds):
            held = examples.folds == fold
            weights = _fit_linear(head, matrix, usable & ~held, examples, seed)
            for column, texts, readable in readers:
                found = texts[held & readable] @ weights[:-1] + weights[-1]
                scores[held & readable, HEAD_COLUMNS.index(column)] = found
    return heads, scores


def _fit_linear(head: str, matrix: Any, rows: Bools, examples: Examples, seed: int) -> Floats:
    from sklearn.linear_model import LogisticRegression

    labels = examples.labels[rows]
    if labels.all() or not labels.any():
        return np.zeros(matrix.shape[1] + 1)
    model = LogisticRegression(
        C=_FREEDOM[head],
        solver="liblinear",
        dual=head != "meaning",
        tol=0.1 if head != "meaning" else 0.01,
        max_iter=1000,
        random_state=seed,
    ).fit(matrix[rows], labels, examples.weights[rows])
    return np.append(model.coef_[0], model.intercept_)


def _fit_trees(
    table: Floats, names: list[str], examples: Examples, start: Floats, seed: int
) -> tuple[Trees, Floats]:
    import lightgbm

    settings = {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": int(np.clip(len(table) // 300, 4, 28)),
        "max_depth": DEPTH,
        "min_data_in_leaf": int(np.clip(len(table) // 100, 3, 30)),
        "feature_fraction": 0.2,
        "lambda_l2": float(np.clip(len(table) / 500, 2, 20)),
        "max_bin": 63,
        "monotone_constraints": [(name in _RAISING) - (name in _LOWERING) for name in names],
        "boost_from_average": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": min(cores(), len(table) // 5000 + 1),
        "seed": seed,
        "verbose": -1,
    }
    rounds = int(np.clip(len(table) // 10, 120, 450))

    def grow(rows: Bools) -> Any:
        copies, sources, shares = _variants(table[rows], names, examples.labels[rows], seed)
        labels, weights, initial = (
            each[rows][sources] for each in (examples.labels, examples.weights, start)
        )
        data = lightgbm.Dataset(copies, labels, weight=weights * shares, init_score=initial)
        return lightgbm.train(settings, data, rounds)

    held_out = start.copy()
    for fold in np.unique(examples.folds):
        held = examples.folds == fold
        held_out[held] += grow(~held).predict(table[held], raw_score=True)
    return Trees.from_lightgbm(grow(np.ones(len(table), dtype=bool))), held_out


def _variants(
    table: Floats, names: list[str], labels: Bools, seed: int
) -> tuple[Floats, NDArray[np.int64], Floats]:
    """The rows as they might also have come: each copy, its source row and its share of weight."""
    rng = np.random.default_rng(seed)
    table = table.copy()
    column = dict(zip(names, table.T, strict=True))
    # A record that comes without its page's past must score well too.
    column["page.restores"][rng.random(len(table)) < 0.4] = np.nan

    # Anyone can type "typo". Plain damage is shown again under the summaries of good edits.
    summary = [at for at, name in enumerate(names) if name.startswith("summary.")]
    coarse = column["inserted.abuse"] + column["inserted.taunt"] + column["inserted.chat"] > 0
    plain = coarse | (column["inserted.wording"] > 1.5) | (column["inserted.meaning"] > 1.5)
    plain |= (column["change.growth_share"] < -0.7) | (column["inserted.sales_share"] > 0.1)
    excuses = 1.0 + 3 * column["summary.claims_small_fix"] + column["summary.claims_revert"]
    excuses *= ~labels & (column["summary.chars"] > 0) & (column["summary.claims_move"] == 0)
    excuses /= 1 + column["summary.chars"] / 20
    lying = np.flatnonzero(labels & plain & excuses.any())
    lies = table[lying]
    if len(lying):
        donors = rng.choice(len(table), len(lying), p=excuses / excuses.sum())
        lies[:, summary] = table[donors][:, summary]

    # An edit in a language that we cannot read is judged by its form, at the same base rate.
    sample = np.flatnonzero(rng.random(len(table)) < 0.25)
    unread = table[sample]
    unread[:, [at for at, name in enumerate(names) if name.endswith(_NEEDS_ENGLISH)]] = np.nan

    sources = np.concatenate([np.arange(len(table)), lying, sample])
    shares = np.repeat([1.0, 0.4, 0.5], [len(table), len(lying), len(sample)])
    return np.concatenate([table, lies, unread]), sources, shares


_NEEDS_ENGLISH = (
    *("abuse", "doubtful", "insult", "chat", "gush", "personal", "sales", "taunt"),
    *("informal_share", "sales_share", "wording", "meaning"),
    *("on_topic", "unknown_words", "pieces_a_word"),
)
