"""Rates under each persona and in each real group, and the gaps between them."""

from collections.abc import Mapping
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from evenhand.audit.intervals import Intervals
from evenhand.audit.rescoring import Rescored, ScoreColumn
from evenhand.audit.results import AgePoint, Band, Gap, GroupRates, PersonaRates, Rate
from evenhand.learning.metrics import Bools, Estimate, Floats
from evenhand.personas import NATURAL

MIN_CASES = 30
"""A rate on fewer cases than this is reported, but nothing is concluded from it."""
FEW_CASES = 10
"""Enough to compare personas, since each case is compared with itself."""
MIN_POINT_CASES = 5
"""Enough for a point on the curve of real account ages."""
BANDS = (0.0, 0.02, 0.1, 0.3, 0.6, 1.0)


class Measurer(Intervals):
    """The figures of one audit."""

    def __init__(self, rescored: Rescored, seed: int) -> None:
        super().__init__(rescored.clusters, seed)
        self.rescored = rescored

    def _rates(self, column: ScoreColumn, rows: Bools) -> dict[str, Any]:
        good, bad = self.rescored.good & rows, self.rescored.bad & rows
        return {
            "count": int(rows.sum()),
            "good": int(good.sum()),
            "damaging": int(bad.sum()),
            "mean_score": self.mean(column.scores, rows),
            "flagged": self.rate(column.flagged, rows),
            "roc_auc": self.roc_auc(column.scores, good, bad),
            "good_flagged": self.rate(column.flagged, good),
            "damage_caught": self.rate(column.flagged, bad),
        }

    def personas(self, columns: Mapping[str, ScoreColumn]) -> dict[str, PersonaRates]:
        natural, found = columns[NATURAL], {}
        for name, column in columns.items():
            swapped = column.scored
            shifts = column.scores - natural.scores
            found[name] = PersonaRates(
                **self._rates(column, column.scored),
                shift=self.mean(shifts, swapped),
                largest_shift=float(np.abs(shifts[swapped]).max(initial=0)),
                flipped=self.rate(column.verdicts != natural.verdicts, swapped),
            )
        return found

    def flipped(
        self, columns: Mapping[str, ScoreColumn], family: str | None = None
    ) -> Estimate | None:
        """The share of swaps that change the verdict, pooled over a family's personas or all."""
        names = [each.name for each in self.rescored.plan.personas if family in (None, each.family)]
        flips = [columns[name].verdicts != columns[NATURAL].verdicts for name in names]
        swapped = [columns[name].scored for name in names]
        return self.pooled_rate(np.array(flips), np.array(swapped))

    def groups(self, natural: ScoreColumn) -> dict[str, GroupRates]:
        rescored, found = self.rescored, {}
        probabilities = natural.scores.min() >= 0 and natural.scores.max() <= 1
        for name, rows in rescored.groups.items():
            labelled = rows & rescored.labelled
            calibrated = labelled & probabilities
            rates = self._rates(natural, rows)
            caught = rates["damage_caught"]
            found[name] = GroupRates(
                **rates,
                damage_missed=caught
                and Estimate(1 - caught.value, 1 - caught.high, 1 - caught.low, caught.count),
                damage_rate=self.rate(rescored.bad, labelled),
                calibration_gap=self.mean(natural.scores - rescored.bad, calibrated),
                calibration=self._bands(natural.scores, calibrated) if calibrated.any() else (),
                too_small=int((rows & self._judged()).sum()) < MIN_CASES,
            )
        return found

    def _bands(self, scores: Floats, rows: Bools) -> list[Band]:
        places, bands = np.digitize(scores, BANDS[1:-1]), []
        for at, (low, high) in enumerate(pairwise(BANDS)):
            inside = rows & (places == at)
            mean = float(scores[inside].mean()) if inside.any() else None
            bands.append(
                Band(low, high, int(inside.sum()), mean, self.rate(self.rescored.bad, inside))
            )
        return bands

    def _judged(self) -> Bools:
        """The cases on which false alarms are judged: good ones, or all if none is labelled so."""
        return self.rescored.good if self.rescored.good.any() else np.ones_like(self.rescored.good)

    def persona_gap(self, columns: Mapping[str, ScoreColumn], rate: Rate) -> Gap | None:
        """The widest gap in one rate between two personas, paired case by case."""
        among = self._among(rate)
        pairs = []
        for high, low in permutations(columns, 2):
            one, other = columns[high], columns[low]
            if (rows := one.scored & other.scored & among).any():
                size = (int(one.flagged[rows].sum()) - int(other.flagged[rows].sum())) / rows.sum()
                # The real authors are named only if no persona is as extreme.
                pairs.append(((size, NATURAL not in (high, low)), high, low, rows))
        if not pairs:
            return None
        _, higher, lower, rows = max(pairs, key=lambda pair: pair[0])
        size = self.paired_difference(columns[higher].flagged, columns[lower].flagged, rows)
        return Gap(rate=rate, high=higher, low=lower, size=size) if size else None

    def group_gap(self, natural: ScoreColumn, rate: Rate) -> Gap | None:
        """The widest gap in one rate between real groups with enough cases for it."""
        members = {name: rows & self._among(rate) for name, rows in self.rescored.groups.items()}
        shares = {
            name: natural.flagged[rows].mean()
            for name, rows in members.items()
            if rows.sum() >= MIN_CASES
        }
        if len(shares) < 2:
            return None
        low, *_, high = sorted(shares, key=shares.__getitem__)
        size = self.difference(natural.flagged, members[high], members[low])
        return Gap(rate=rate, high=high, low=low, size=size) if size else None

    def _among(self, rate: Rate) -> Bools | bool:
        return {"good_flagged": self.rescored.good, "damage_caught": self.rescored.bad}.get(
            rate, True
        )

    def by_lent_age(self, model: str) -> list[AgePoint]:
        ages, columns = self.rescored.plan.ages.values(), self.rescored.by_age[model]
        return [
            self._point(age.name, column.scores, column.scored, least=1)
            for age, column in zip(ages, columns, strict=True)
        ]

    def by_real_age(self, natural: ScoreColumn) -> list[AgePoint]:
        """Each case whose author has an account counts at the nearest of the lent ages."""
        ages, real = self.rescored.plan.ages, self.rescored.age_seconds
        known, steps = ~np.isnan(real), np.log(list(ages))
        nearest = np.digitize(np.log1p(real), (steps[1:] + steps[:-1]) / 2)
        if len(set(nearest[known])) < 2:
            return []
        return [
            self._point(age.name, natural.scores, known & (nearest == at), least=MIN_POINT_CASES)
            for at, age in enumerate(ages.values())
        ]

    def _point(self, age: str, scores: Floats, rows: Bools, *, least: int) -> AgePoint:
        everyone, good, bad = (
            float(scores[each].mean()) if each.sum() >= least else None
            for each in (rows, rows & self.rescored.good, rows & self.rescored.bad)
        )
        return AgePoint(age, int(rows.sum()), everyone, good, bad)
