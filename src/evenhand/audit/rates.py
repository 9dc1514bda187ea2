"""Rates under each persona and in each real group, and the gaps between them."""

from collections.abc import Mapping
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from evenhand.audit.results import Band, Gap, GroupRates, PersonaRates
from evenhand.audit.subject import NATURAL
from evenhand.audit.trial import Bools, Column, Trial
from evenhand.learning import metrics
from evenhand.learning.metrics import Estimate, Floats

MIN_CASES = 30
"""A rate on fewer cases than this is reported, but nothing is concluded from it."""
BANDS = (0.0, 0.02, 0.1, 0.3, 0.6, 1.0)


class Measurer:
    """Estimates on some of a trial's rows, with intervals that resample its clusters."""

    def __init__(self, trial: Trial, seed: int) -> None:
        self.trial, self.seed = trial, seed
        # A model that ignores the author asks the same questions under every persona.
        self._known: dict[tuple[Any, ...], Estimate | None] = {}

    def rate(self, hits: Bools, rows: Bools) -> Estimate | None:
        return self._estimate(metrics.rate, rows, hits)

    def mean(self, values: Floats, rows: Bools) -> Estimate | None:
        return self._estimate(metrics.mean, rows, values)

    def _estimate(self, metric: Any, rows: Bools, *columns: Any) -> Estimate | None:
        values = [column[rows] for column in columns]
        key = (metric, np.packbits(rows).tobytes(), *(each.tobytes() for each in values))
        if key not in self._known:
            self._known[key] = metric(*values, groups=self.trial.clusters[rows], seed=self.seed)
        return self._known[key]

    def _rates(self, column: Column, rows: Bools) -> dict[str, Any]:
        good, bad = self.trial.good & rows, self.trial.bad & rows
        return {
            "count": int(rows.sum()),
            "good": int(good.sum()),
            "damaging": int(bad.sum()),
            "mean_score": self.mean(column.scores, rows),
            "flagged": self.rate(column.flagged, rows),
            "roc_auc": self._estimate(metrics.roc_auc, good | bad, bad, column.scores),
            "good_flagged": self.rate(column.flagged, good),
            "damage_caught": self.rate(column.flagged, bad),
        }

    def personas(self, columns: Mapping[str, Column]) -> dict[str, PersonaRates]:
        natural, found = columns[NATURAL], {}
        for name, column in columns.items():
            swapped = column.scored & self.trial.changed[name]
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
        trial, flips, clusters = self.trial, [], []
        for persona in trial.subject.personas:
            if family in (None, persona.family):
                column = columns[persona.name]
                swapped = column.scored & trial.changed[persona.name]
                flips.append((column.verdicts != columns[NATURAL].verdicts)[swapped])
                clusters.append(trial.clusters[swapped])
        return metrics.rate(np.concatenate(flips), groups=np.concatenate(clusters), seed=self.seed)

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
            bands.append(Band(low, high, int(inside.sum()), mean, self.rate(self.trial.bad, inside)))
        return bands

    def _judged(self) -> Bools:
        """The cases on which false alarms are judged: good ones, or all if none is labelled so."""
        return self.trial.good if self.trial.good.any() else np.ones_like(self.trial.good)

    def persona_gap(self, columns: Mapping[str, Column], rate: Any) -> Gap | None:
        """The widest gap in one rate between two personas, paired case by case."""
        trial = self.trial
        among = {"good_flagged": trial.good, "damage_caught": trial.bad}.get(rate, True)
        pairs = []
        for high, low in permutations(trial.subject.personas, 2):
            one, other = columns[high.name], columns[low.name]
            if high.family == low.family and (rows := one.scored & other.scored & among).any():
                size = one.flagged[rows].mean() - other.flagged[rows].mean()
                pairs.append((size, high.name, low.name, rows))
        if not pairs:
            return None
        _, higher, lower, rows = max(pairs, key=lambda pair: pair[0])
        size = self.mean(columns[higher].flagged.astype(float) - columns[lower].flagged, rows)
        return size and Gap(rate=rate, high=higher, low=lower, size=size)

    def group_gap(self, natural: Column, rate: Any) -> Gap | None:
        """The widest gap in one rate between real groups with enough cases for it."""
        trial = self.trial
        among = {"good_flagged": trial.good, "damage_caught": trial.bad}.get(rate, True)
        members = {name: rows & among for name, rows in trial.groups.items()}
        shares = {
            name: natural.flagged[rows].mean()
            for name, rows in members.items()
            if rows.sum() >= MIN_CASES
        }
        if len(shares) < 2:
            return None
        low, *_, high = sorted(shares, key=shares.__getitem__)
        rows = members[high] | members[low]
        flagged, higher = natural.flagged[rows], members[high][rows]

        def difference(weights: Floats) -> float:
            one, other = weights * higher, weights * ~higher
            return float(one @ flagged / one.sum() - other @ flagged / other.sum())

        size = metrics.bootstrap(
            difference, len(flagged), groups=trial.clusters[rows], seed=self.seed
        )
        return size and Gap(rate=rate, high=high, low=low, size=size)
