"""A model's held-out statistics as ORES gives them, rescaled to the population's rate of damage."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from evenhand.edits import EditScorer
from evenhand.errors import InputError

Row = dict[str, Any]

LABELS = ("true", "false")
_QUERY = re.compile(r"(maximum|minimum) (!?\w+) @ (!?\w+) ([<>]=) (\d*\.?\d+)")


def _row(recall: float, fpr: float, rate: float) -> Row:
    """Every measure of a threshold, for a label that has this rate in the population."""
    hits, false_alarms = rate * recall, (1 - rate) * fpr
    misses, passes = rate - hits, 1 - rate - false_alarms

    def share(part: float, rest: float) -> float | None:
        return part / (part + rest) if part + rest > 1e-12 else None

    return {
        "match_rate": hits + false_alarms,
        "filter_rate": misses + passes,
        "recall": recall,
        "!recall": 1 - fpr,
        "precision": share(hits, false_alarms),
        "!precision": share(passes, misses),
        "f1": share(2 * hits, false_alarms + misses),
        "!f1": share(2 * passes, false_alarms + misses),
        "accuracy": hits + passes,
        "fpr": fpr,
    }


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    return round(value, 3) + 0.0 if isinstance(value, float) else value


class Statistics:
    def __init__(self, scorer: EditScorer) -> None:
        self._scorer, curve = scorer, scorer.curve
        self._rates = {"true": curve.population_rate, "false": 1 - curve.population_rate}
        self._recall, self._fpr = np.r_[0, curve.recall], np.r_[0, curve.false_alarms]
        self.tables = {label: self._table(label) for label in LABELS}

    def _at(self, label: str, flagged_levels: int) -> Row:
        recall, fpr = float(self._recall[flagged_levels]), float(self._fpr[flagged_levels])
        if label == "false":
            recall, fpr = 1 - fpr, 1 - recall
        return _row(recall, fpr, self._rates[label])

    def _table(self, label: str) -> list[Row]:
        """Measured at three decimals, so that a threshold does what its row says once pasted."""
        steps = np.arange(1, 1000)
        values = -self._scorer.curve.values
        if label == "true":
            levels = np.searchsorted(values, -steps / 1000, "right")
        else:
            levels = np.searchsorted(values, -(1000 - steps) / 1000, "left")
        strictest = dict(zip(levels.tolist(), steps.tolist(), strict=True))
        rows = (self._at(label, at) | {"threshold": step / 1000} for at, step in strictest.items())
        return [row for row in rows if row["precision"] is not None]

    def optimum(self, label: str, query: str) -> Row | None:
        """The best threshold for a query such as "maximum recall @ precision >= 0.9"."""
        found = _QUERY.fullmatch(" ".join(query.split()))
        if not found or not {found[2], found[3]} <= {"threshold", *_row(0, 0, 0.5)}:
            raise InputError(
                f'Cannot read the threshold query "{query[:80]}". '
                'Write it as "maximum recall @ precision >= 0.9".'
            )
        aim, target, bounded, relation, bound = found.groups()
        above, best = 1 if relation == ">=" else -1, 1 if aim == "maximum" else -1
        rows = [
            row
            for row in self.tables[label]
            if None not in (row[target], row[bounded])
            and above * (row[bounded] - float(bound)) >= -1e-12
        ]
        return max(rows, key=lambda row: (best * row[target], above * row[bounded]), default=None)

    def summary(self) -> dict[str, Any]:
        """At the model's own threshold."""
        level = int((self._scorer.curve.values >= self._scorer.cutoff.value).sum())
        rows = {label: self._at(label, level) for label in LABELS}
        area = float(np.trapezoid(self._recall, self._fpr))
        for label in LABELS:
            rows[label] |= {"roc_auc": area, "pr_auc": self._average_precision(label)}
        held_out = self._scorer.card.details["held_out"]
        sizes = {"true": held_out["damaging"], "false": held_out["good"]}
        right = {label: round(sizes[label] * rows[label]["recall"]) for label in LABELS}
        predictions = {
            label: {said: right[label] if said == label else size - right[label] for said in LABELS}
            for label, size in sizes.items()
        }
        total = sum(sizes.values())
        sample = {label: size / total for label, size in sizes.items()}
        return {
            "counts": {"labels": sizes, "n": total, "predictions": predictions},
            "rates": {"population": self._rates, "sample": sample},
        } | {name: self._averaged({k: rows[k][name] for k in LABELS}) for name in rows["true"]}

    def _average_precision(self, label: str) -> float:
        rows = self.tables[label][::-1]
        gains = np.diff([0, *(row["recall"] for row in rows)])
        return float(gains @ np.array([row["precision"] for row in rows]))

    def _averaged(self, by_label: dict[str, Any]) -> dict[str, Any]:
        if None in by_label.values():
            return {"labels": by_label, "macro": None, "micro": None}
        micro = sum(value * self._rates[label] for label, value in by_label.items())
        return {"labels": by_label, "macro": sum(by_label.values()) / 2, "micro": micro}


statistics_of = lru_cache(16)(Statistics)
