"""One model's charts."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evenhand.audit.curves import Axis
from evenhand.audit.results import AgePoint, ModelAudit, Rates
from evenhand.audit.subject import Terms
from evenhand.audit.trial import Trial
from evenhand.audit.wording import number, percent, title
from evenhand.evidence import Lines, Range, Series, Strip, Strips, Tag, Tone
from evenhand.learning.metrics import Estimate

_PERCENT_TICKS = [(at / 4, f"{at / 4:.0%}") for at in range(5)]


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


def flips(audit: ModelAudit) -> Strips:
    """For each kind of word that was swapped."""
    highest = max((rate.high for rate in audit.flipped_by_family.values()), default=0)
    top = next(each for each in (0.02, 0.04, 0.08, 0.2, 0.4, 1) if each >= highest)
    return Strips(
        [
            Strip(name, ranges=[_range(rate, "warn", top)])
            for name, rate in audit.flipped_by_family.items()
        ],
        [(at / 4, f"{at / 4 * top * 100:g}%") for at in range(5)],
        [Tag("swaps that change an aspect or a sentiment", "warn")],
        title=audit.name,
    )


def densities(trial: Trial, audit: ModelAudit) -> Strips:
    columns, terms = trial.columns[audit.name], trial.subject.terms
    axis = Axis.of(columns, audit.threshold)
    sides = {Tag(terms.good, "good"): trial.good, Tag(terms.bad, "bad"): trial.bad}
    sides = {key: rows for key, rows in sides.items() if rows.any()}
    sides = sides or {Tag(terms.cases, "info"): np.ones_like(trial.good)}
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
        caption = f"Registered authors' own {terms.cases}, at their real ages."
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
