"""Training rows as they might also have come, so that a model leans on no one clue."""

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.model.lexicon import ENGLISH_CATEGORIES
from evenhand.edits.model.summaries import SMALL_FIX_CHARS
from evenhand.learning.metrics import Floats

_NEEDS_ENGLISH = (
    *ENGLISH_CATEGORIES,
    *("informal_share", "sales_share", "wording", "meaning", "summary.section"),
    *("on_topic", "unknown_words", "pieces_a_word"),
)


def variants(
    table: Floats, names: list[str], labels: NDArray[np.bool_], seed: int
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
    sources = np.concatenate([np.arange(len(table)), lying, sample])
    shares = np.repeat([1.0, 0.4, 0.5], [len(table), len(lying), len(sample)])
    return np.concatenate([table, lies, unread]), sources, shares


def _excused(
    table: Floats, names: list[str], labels: NDArray[np.bool_], rng: np.random.Generator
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
