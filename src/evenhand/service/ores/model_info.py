"""Answer ``model_info``: paths into a model's description, and threshold queries.

The statistics are those of held-out edits, rescaled to the population's rate of damage.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from evenhand import __version__
from evenhand.edits import EditScorer
from evenhand.errors import InputError

Row = dict[str, Any]
LABELS = ("true", "false")
_QUERY = re.compile(r"(maximum|minimum) (!?\w+) @ (!?\w+) ([<>]=) (\d*\.?\d+)")
_STEP = re.compile(r""""([^"]*)"|'([^']*)'|([^.]+)""")
_SCORE_SCHEMA = {
    "title": "The probability that an edit does damage",
    "type": "object",
    "properties": {
        "prediction": {"type": "boolean", "description": "Whether the model flags the edit"},
        "probability": {
            "type": "object",
            "description": "Each label's probability, kept from 0.001 to 0.999",
            "properties": {label: {"type": "number"} for label in LABELS},
        },
    },
}


def model_info(scorer: EditScorer, version: str, paths: Sequence[str]) -> dict[str, Any]:
    """An empty path stands for everything but the tables of thresholds."""
    statistics = statistics_of(scorer)
    whole: dict[str, Any] = {
        "type": f"Evenhand ({scorer.card.method})",
        "version": version,
        "environment": {"evenhand_version": __version__},
        "params": {"labels": [True, False], "reads_author": scorer.reads_author},
        "score_schema": _SCORE_SCHEMA,
        "statistics": _rounded(statistics.summary()),
    }
    info: dict[str, Any] = {}
    thresholds: dict[str, list[Any]] = {}
    for path in paths:
        match ["".join(step) for step in _STEP.findall(path)]:
            case []:
                info |= whole
            case ["statistics", "thresholds", label, query] if label in LABELS:
                thresholds.setdefault(label, []).append(_rounded(statistics.optimum(label, query)))
            case ["statistics", "thresholds", *labels] if labels in ([], ["true"], ["false"]):
                for label in labels or LABELS:
                    thresholds[label] = [_rounded(row) for row in statistics.tables[label]]
            case steps:
                _copy(whole, info, steps, path)
    if thresholds:
        info["statistics"] = info.get("statistics", {}) | {"thresholds": thresholds}
    return info


def _copy(whole: Any, info: dict[str, Any], steps: list[str], path: str) -> None:
    found = whole
    for step in steps:
        if not isinstance(found, dict) or step not in found:
            raise InputError(f"Model information could not be retrieved for '{path[:80]}'")
        found = found[step]
    # ORES gives a whole statistic, however deep the path goes into it.
    *outer, last = steps[:2] if steps[0] == "statistics" else steps
    for step in outer:
        whole, info = whole[step], info.setdefault(step, {})
    info[last] = whole[last]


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


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each) for name, each in value.items()}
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
        area = self._scorer.curve.roc_auc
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
