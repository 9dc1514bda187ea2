"""Fit one stage of the default model, and score every edit with a stage that did not see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.cores import cores
from evenhand.edits.model.features import SMALL_FIX_CHARS
from evenhand.edits.model.heads import NGRAM_HEADS, Clues, Heads, WordVectors, ngram_matrix
from evenhand.edits.model.lexicon import ENGLISH_CATEGORIES, NEUTRAL_WORD
from evenhand.edits.model.stack import Blend, Linear, Stack, Stage, head_name
from evenhand.errors import needing_openmp
from evenhand.learning.calibration import fit_platt
from evenhand.learning.metrics import Bools, Floats
from evenhand.learning.trees import Trees, in_parts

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

_NEEDS_ENGLISH = (
    *ENGLISH_CATEGORIES,
    *("informal_share", "sales_share", "wording", "meaning", "summary.section"),
    *("on_topic", "unknown_words", "pieces_a_word"),
)


@dataclass(frozen=True)
class TrainingSet:
    """Labelled edits, and the fold in which each is held out."""

    clues: Sequence[Clues]
    labels: Bools
    folds: NDArray[np.int64]
    weights: Floats


def fit_stage(
    examples: TrainingSet, base: Stack, *, english_only: bool = False, seed: int = 0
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
        copies, origins, shares = _variants(table[rows], names, examples.labels[rows], seed)
        taken = np.flatnonzero(rows)[origins]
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


def _strength(examples: TrainingSet, start: Floats, added: Floats) -> float:
    """The share of a new stage that did best on held-out edits. Few labels teach mostly noise."""

    def loss(strength: float) -> float:
        log_odds = start + strength * added
        return float(examples.weights @ (np.logaddexp(0, log_odds) - examples.labels * log_odds))

    return min((0.25, 0.5, 0.75, 1.0), key=loss)


def _start(examples: TrainingSet, base: Stack) -> tuple[float, float, Floats]:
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
    examples: TrainingSet, vectors: WordVectors, english_only: bool, seed: int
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


def _fit_head(head: str, matrix: Any, rows: Bools, examples: TrainingSet, seed: int) -> Floats:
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
        "max_depth": 7,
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


def _variants(
    table: Floats, names: list[str], labels: Bools, seed: int
) -> tuple[Floats, NDArray[np.int64], Floats]:
    """The rows and their copies: each one's values, its source row and its share of weight."""
    rng = np.random.default_rng(seed)
    table = table.copy()
    # A record that comes without its page's past must score well too.
    table[rng.random(len(table)) < 0.4, names.index("page.restores")] = np.nan
    lying, lies = _excused(table, names, labels, rng)
    # An edit in a language that we cannot read is judged by its form, at the same base rate.
    sample = np.flatnonzero(rng.random(len(table)) < 0.25)
    unread = table[sample]
    unread[:, [at for at, name in enumerate(names) if name.endswith(_NEEDS_ENGLISH)]] = np.nan
    origins = np.concatenate([np.arange(len(table)), lying, sample])
    shares = np.repeat([1.0, 0.4, 0.5], [len(table), len(lying), len(sample)])
    return np.concatenate([table, lies, unread]), origins, shares


def _excused(
    table: Floats, names: list[str], labels: Bools, rng: "np.random.Generator"
) -> tuple[NDArray[np.int64], Floats]:
    """Anyone can type "typo". Plain damage is shown again under the summaries of good edits."""
    column = dict(zip(names, table.T, strict=True))
    plain = (column["inserted.wording"] > 1.5) | (column["inserted.meaning"] > 1.5)
    for name in ("obscene", "abuse", "taunt", "chat", "placeholders"):
        plain |= column[f"inserted.{name}"] > 0
    plain |= (column["inserted.sales_share"] > 0.1) | (column["change.growth_share"] < -0.7)
    # A summary that explains a removal does excuse it, but one that calls it a typo does not.
    large = column["change.growth"] < -SMALL_FIX_CHARS
    honest = ~labels & (column["summary.chars"] > 0) & (column["summary.claims_move"] == 0)
    small = column["summary.claims_small_fix"] * (column["summary.claims_removal"] == 0)
    summary = [at for at, name in enumerate(names) if name.startswith("summary.")]
    rows, copies = [np.empty(0, dtype=np.int64)], [table[:0]]
    for damage, odds in (
        (plain, honest * (1 + 3 * small + column["summary.claims_revert"])),
        (large & ~plain, honest * small * (column["summary.chars"] < 25)),
    ):
        if odds.any():
            odds = odds / (1 + column["summary.chars"] / 20)
            lying = np.flatnonzero(labels & damage)
            donors = rng.choice(len(table), len(lying), p=odds / odds.sum())
            lies = table[lying]
            lies[:, summary] = table[donors][:, summary]
            understates = small[donors] * (abs(column["change.growth"][lying]) > SMALL_FIX_CHARS)
            lies[:, names.index("summary.understates")] = understates
            rows.append(lying)
            copies.append(lies)
    return np.concatenate(rows), np.concatenate(copies)
