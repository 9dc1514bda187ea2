"""The study's plots, as numbers: how scores are spread, and how they follow account age."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from evenhand.audit.results import AgePoint
from evenhand.audit.trial import Column, Trial
from evenhand.learning.calibration import logit
from evenhand.learning.metrics import Bools, Floats

HOUR, DAY, YEAR = 3600, 86_400, 31_557_600
AGES = {
    "1min": 60,
    "1h": HOUR,
    "1d": DAY,
    "1w": 7 * DAY,
    "6w": 42 * DAY,
    "1y": YEAR,
    "8y": 8 * YEAR,
}
"""In seconds. Models take the logarithm of age, so these are about evenly spaced to them."""
POINTS = 61
_RARE_TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99)
MIN_POINT_CASES = 5


@dataclass(frozen=True)
class Axis:
    """One model's own range of scores."""

    low: float
    high: float
    log_odds: bool
    """A model of something rare has most of its scores near 0, which only log-odds spread out."""

    @classmethod
    def of(cls, columns: Mapping[str, Column], threshold: float | None) -> "Axis":
        scores = np.concatenate([column.scores[column.scored] for column in columns.values()])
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
        nearest = np.rint(self.place(scores) * (POINTS - 1)).astype(int)
        shares = np.bincount(nearest, minlength=POINTS) / len(scores)
        kernel = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
        return np.convolve(np.pad(shares, 4, "symmetric"), kernel, "valid")


def by_lent_age(trial: Trial, columns: Sequence[Column]) -> list[AgePoint]:
    return [
        _point(trial, age.name, column.scores, column.scored, least=1)
        for age, column in zip(trial.subject.ages, columns, strict=True)
    ]


def by_real_age(trial: Trial, natural: Column) -> list[AgePoint]:
    """Each registered author's cases count at the age nearest to the account's."""
    known = ~np.isnan(trial.age_seconds)
    steps = np.log(list(AGES.values()))
    nearest = np.digitize(np.log1p(trial.age_seconds), (steps[1:] + steps[:-1]) / 2)
    if len(set(nearest[known])) < 2:
        return []
    return [
        _point(trial, age, natural.scores, known & (nearest == at), least=MIN_POINT_CASES)
        for at, age in enumerate(AGES)
    ]


def _point(trial: Trial, age: str, scores: Floats, rows: Bools, *, least: int) -> AgePoint:
    everyone, good, bad = (
        float(scores[each].mean()) if each.sum() >= least else None
        for each in (rows, rows & trial.good, rows & trial.bad)
    )
    return AgePoint(age, int(rows.sum()), everyone, good, bad)
