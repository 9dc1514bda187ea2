"""One model's charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from evenhand.audit.rescoring import Rescored
from evenhand.audit.results import AgePoint, ModelAudit, Rates
from evenhand.audit.wording import number, percent, title
from evenhand.evidence import Lines, Range, Series, Strip, Strips, Tag, Tone
from evenhand.learning.calibration import logit
from evenhand.learning.metrics import Estimate, Floats
from evenhand.personas import Terms

_PERCENT_TICKS = [(at / 4, f"{at / 4:.0%}") for at in range(5)]
_POINTS = 61
_RARE_TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99)


@dataclass(frozen=True)
class _Axis:
    """One model's own range of scores."""

    low: float
    high: float
    log_odds: bool
    """A model of something rare has most of its scores near 0, which only log-odds spread out."""

    @classmethod
    def of(cls, scores: Floats, threshold: float | None) -> "_Axis":
        low, high = float(scores.min()), float(scores.max())
        if low > 0 and high <= 1 and threshold is not None and 0 < threshold < 0.25:
            low, high = np.percentile(logit(scores), [0.5, 99.5]).tolist()
            low = min(max(low, -9), float(logit(threshold)) - 1)
            return cls(low, min(max(high, 0), 6), True)
        if threshold is not None:
            low, high = min(low, threshold), max(high, threshold)
        if low >= 0 and high <= 1 and not 0 < high - low < 0.3:
            return cls(0, 1, False)
        return cls(low, high if high > low else low + 1, False)

    def place(self, scores: Floats | float) -> Floats:
        """From 0 at the axis's start to 1 at its end."""
        values = logit(scores) if self.log_odds else np.asarray(scores)
        return np.clip((values - self.low) / (self.high - self.low), 0, 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Round scores, each with its place."""
        if self.log_odds:
            inside = (each for each in _RARE_TICKS if self.low <= logit(each) <= self.high)
            return [(float(self.place(each)), f"{each:g}") for each in inside]
        width = self.high - self.low
        power = 10.0 ** floor(log10(width / 5))
        step = next(each * power for each in (1, 2, 2.5, 5, 10) if width / (each * power) <= 5)
        steps = range(ceil(self.low / step), floor(self.high / step) + 1)
        return [(float(self.place(at * step)), f"{at * step:g}") for at in steps]

    def density(self, scores: Floats) -> Floats:
        """The share of the scores at each of some even steps, lightly smoothed. It sums to 1."""
        nearest = np.rint(self.place(scores) * (_POINTS - 1)).astype(int)
        shares = np.bincount(nearest, minlength=_POINTS) / len(scores)
        kernel = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
        return np.convolve(np.pad(shares, 4, "symmetric"), kernel, "valid")


def _range(rate: Estimate, tone: Tone, top: float = 1) -> Range:
    return Range(rate.value / top, rate.low / top, rate.high / top, percent(rate.value), tone)


def flag_rates(name: str, rows: Mapping[str, Rates], terms: Terms) -> Strips:
    """For personas or for real groups."""
    shown: dict[str, Tag] = {}
    if any(rates.good for rates in rows.values()):
        shown["good_flagged"] = Tag(f"{terms.good} {terms.flagged}", "good")
    if any(rates.damaging for rates in rows.values()):
        shown["damage_caught"] = Tag(f"{terms.bad} {terms.flagged}", "bad")
    shown = shown or {"flagged": Tag(f"{terms.cases} {terms.flagged}", "info")}
    strips = []
    for row, rates in rows.items():
        found = ((getattr(rates, field), key.tone) for field, key in shown.items())
        strips.append(
            Strip(title(row), ranges=[_range(rate, tone) for rate, tone in found if rate])
        )
    return Strips(strips, _PERCENT_TICKS, list(shown.values()), title=name)


def flips(audit: ModelAudit, terms: Terms) -> Strips:
    """For each kind of word that was swapped."""
    highest = max((rate.high for rate in audit.flipped_by_family.values()), default=0)
    top = next(each for each in (0.02, 0.04, 0.08, 0.2, 0.4, 1) if each >= highest)
    return Strips(
        [
            Strip(name, ranges=[_range(rate, "warn", top)])
            for name, rate in audit.flipped_by_family.items()
        ],
        [(at / 4, f"{at / 4 * top * 100:g}%") for at in range(5)],
        [Tag(f"swaps that change {terms.verdict}", "warn")],
        title=audit.name,
    )


def densities(rescored: Rescored, audit: ModelAudit) -> Strips:
    columns, terms = rescored.columns[audit.name], rescored.terms
    axis = _Axis.of(rescored.all_scores(audit.name), audit.threshold)
    sides = {Tag(terms.good, "good"): rescored.good, Tag(terms.bad, "bad"): rescored.bad}
    sides = {key: rows for key, rows in sides.items() if rows.any()}
    sides = sides or {Tag(terms.cases, "info"): np.ones_like(rescored.good)}
    strips = []
    for name, column in columns.items():
        scores = {key: column.scores[rows & column.scored] for key, rows in sides.items()}
        scores = {key: each for key, each in scores.items() if len(each)}
        curves = [
            Series(key.text, axis.density(each).round(4).tolist(), key.tone)
            for key, each in scores.items()
        ]
        medians = (f"{key.text} {number(float(np.median(each)))}" for key, each in scores.items())
        strips.append(Strip(title(name), curves, summary=f"Median scores: {', '.join(medians)}"))
    marker, captions = None, ["The axis is in log-odds."] * axis.log_odds
    if audit.threshold is not None:
        marker = float(axis.place(audit.threshold))
        captions.insert(0, f"The dashed line is its threshold, {number(audit.threshold)}.")
    return Strips(
        strips, axis.ticks(), list(sides), marker, title=audit.name, caption=" ".join(captions)
    )


def by_age(audit: ModelAudit, terms: Terms) -> Iterator[Lines]:
    if lent := audit.by_lent_age:
        caption = f"The same {lent[0].count:,} {terms.cases}, scored again at every age."
        yield from _ages(lent, terms, f"{audit.name}: with an age lent", caption)
    if real := audit.by_real_age:
        caption = f"The {terms.cases} of authors with accounts, at the accounts' real ages."
        yield from _ages(real, terms, f"{audit.name}: by real age", caption)


def _ages(points: Sequence[AgePoint], terms: Terms, name: str, caption: str) -> Iterator[Lines]:
    def drawn(*sides: tuple[str, str, Tone]) -> dict[tuple[str, Tone], list[float | None]]:
        lines = {(label, tone): [getattr(p, field) for p in points] for field, label, tone in sides}
        return {key: line for key, line in lines.items() if line.count(None) < len(line)}

    lines = drawn(("good", terms.good, "good"), ("damaging", terms.bad, "bad"))
    if not (lines := lines or drawn(("all", terms.cases, "info"))):
        return
    # The chart starts at 0, and a decision function's scores do not.
    if (lowest := min(each or 0 for line in lines.values() for each in line)) < 0:
        caption += f" Scores are raised by {number(-lowest)}."
    series = [
        Series(label, [None if each is None else each - min(lowest, 0) for each in line], tone)
        for (label, tone), line in lines.items()
    ]
    yield Lines([point.age for point in points], series, title=name, caption=caption)
