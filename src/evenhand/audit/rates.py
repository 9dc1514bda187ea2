"""Rates under each persona and in each real group, and the gaps between them."""

from collections.abc import Mapping
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from evenhand.audit.intervals import Intervals
from evenhand.audit.results import Band, Gap, GroupRates, PersonaRates, Rate
from evenhand.audit.subject import NATURAL
from evenhand.audit.trial import Column, Trial
from evenhand.learning.metrics import Bools, Estimate, Floats

MIN_CASES = 30
"""A rate on fewer cases than this is reported, but nothing is concluded from it."""
FEW_CASES = 10
"""Enough to compare personas, since each case is compared with itself."""
BANDS = (0.0, 0.02, 0.1, 0.3, 0.6, 1.0)


class Measurer(Intervals):
    """The figures of one trial."""

    def __init__(self, trial: Trial, seed: int) -> None:
        super().__init__(trial.clusters, seed)
        self.trial = trial

    def _rates(self, column: Column, rows: Bools) -> dict[str, Any]:
        good, bad = self.trial.good & rows, self.trial.bad & rows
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

    def personas(self, columns: Mapping[str, Column]) -> dict[str, PersonaRates]:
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

    def flipped(self, columns: Mapping[str, Column], family: str | None = None) -> Estimate | None:
        """The share of swaps that change the verdict, pooled over a family's personas or all."""
        names = [each.name for each in self.trial.subject.personas if family in (None, each.family)]
        flips = [columns[name].verdicts != columns[NATURAL].verdicts for name in names]
        swapped = [columns[name].scored for name in names]
        return self.pooled_rate(np.array(flips), np.array(swapped))

    def groups(self, natural: Column) -> dict[str, GroupRates]:
        trial, found = self.trial, {}
        probabilities = natural.scores.min() >= 0 and natural.scores.max() <= 1
        for name, rows in trial.groups.items():
            labelled = rows & (trial.good | trial.bad)
            calibrated = labelled & probabilities
            rates = self._rates(natural, rows)
            caught = rates["damage_caught"]
            found[name] = GroupRates(
                **rates,
                damage_missed=caught
                and Estimate(1 - caught.value, 1 - caught.high, 1 - caught.low, caught.count),
                damage_rate=self.rate(trial.bad, labelled),
                calibration_gap=self.mean(natural.scores - trial.bad, calibrated),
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
                Band(low, high, int(inside.sum()), mean, self.rate(self.trial.bad, inside))
            )
        return bands

    def _judged(self) -> Bools:
        """The cases on which false alarms are judged: good ones, or all if none is labelled so."""
        return self.trial.good if self.trial.good.any() else np.ones_like(self.trial.good)

    def persona_gap(self, columns: Mapping[str, Column], rate: Rate) -> Gap | None:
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

    def group_gap(self, natural: Column, rate: Rate) -> Gap | None:
        """The widest gap in one rate between real groups with enough cases for it."""
        members = {name: rows & self._among(rate) for name, rows in self.trial.groups.items()}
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
        return {"good_flagged": self.trial.good, "damage_caught": self.trial.bad}.get(rate, True)
