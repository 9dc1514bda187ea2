"""Answer ``model_info``: paths into a model's description, and threshold queries."""

import re
from collections.abc import Sequence
from typing import Any

from evenhand import __version__
from evenhand.edits import EditScorer
from evenhand.errors import InputError
from evenhand.service.ores.statistics import LABELS, rounded, statistics_of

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
        "statistics": rounded(statistics.summary()),
    }
    info: dict[str, Any] = {}
    thresholds: dict[str, list[Any]] = {}
    for path in paths:
        match ["".join(step) for step in _STEP.findall(path)]:
            case []:
                info |= whole
            case ["statistics", "thresholds", label, query] if label in LABELS:
                thresholds.setdefault(label, []).append(rounded(statistics.optimum(label, query)))
            case ["statistics", "thresholds", *labels] if labels in ([], ["true"], ["false"]):
                for label in labels or LABELS:
                    thresholds[label] = [rounded(row) for row in statistics.tables[label]]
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
