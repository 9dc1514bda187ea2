"""How well a model does on labelled edits."""

from collections.abc import Iterable

import msgspec
import numpy as np

from evenhand.edits.records import Edit
from evenhand.edits.scorer import EditScorer
from evenhand.errors import Hint, InputError
from evenhand.evidence import Grid, Panel
from evenhand.files.log import ReadLog
from evenhand.kind import ScoreAll
from evenhand.learning.calibration import population_weights
from evenhand.learning.metrics import Estimate, average_precision, bootstrap, rate, roc_auc
from evenhand.learning.scorer import Scorer


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    """A figure is None when these edits cannot give it. Intervals resample pages."""

    count: int
    damaging: int
    threshold: float
    population_rate: float
    roc_auc: Estimate | None
    average_precision: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    false_alarms: Estimate | None
    population_precision: Estimate | None
    """Precision if damage were as rare as `population_rate`."""
    population_brier: Estimate | None
    false_alarms_anonymous: Estimate | None
    false_alarms_registered: Estimate | None

    def panels(self) -> list[Panel]:
        at_rate = f"at {self.population_rate:.1%} damage"
        scores = {
            "ROC-AUC": self.roc_auc,
            "Average precision": self.average_precision,
            f"Brier score {at_rate}": self.population_brier,
        }
        rates = {
            "Damage caught (recall)": self.recall,
            "Flagged edits that do damage (precision)": self.precision,
            f"Precision {at_rate}": self.population_precision,
            "Good edits flagged": self.false_alarms,
            "Good edits flagged, anonymous": self.false_alarms_anonymous,
            "Good edits flagged, registered": self.false_alarms_registered,
        }
        rows = [[name, str(each), f"{each.count:,}"] for name, each in scores.items() if each]
        rows += [[name, each.percent(), f"{each.count:,}"] for name, each in rates.items() if each]
        return [
            Grid(
                ["Figure", "Value (95% interval)", "Edits"],
                rows,
                title=f"{self.count:,} labelled edits, {self.damaging:,} of them damaging",
                caption=f"Edits are flagged at a probability of {self.threshold:.3g}.",
            )
        ]


def evaluate(
    scorer: EditScorer,
    edits: Iterable[Edit],
    *,
    seed: int = 0,
    run: ScoreAll = Scorer.stream,
    log: ReadLog | None = None,
) -> Evaluation:
    """Score the edits that have labels, and compare."""
    scored = run(scorer, (edit for edit in edits if edit.damaging is not None))
    rows = [
        (
            edit.damaging,
            score.probability,
            edit.page or f"#{at}",
            edit.author and edit.author.anonymous,
        )
        for at, (edit, score) in enumerate(scored)
    ]
    if not rows:
        raise InputError(
            "No edit has a label.", Hint('Give {labels}, or records with a "damaging" field.')
        )
    labels, scores, pages, anonymous = (np.array(column) for column in zip(*rows, strict=True))
    flagged = scores >= scorer.cutoff.value

    def share(hits: np.ndarray, among: np.ndarray) -> Estimate | None:
        return rate(hits[among], groups=pages[among], seed=seed)

    def at_rate(values: np.ndarray, among: np.ndarray) -> Estimate | None:
        if labels.all() or not labels.any():
            return None
        weights = population_weights(labels, scorer.population_rate) * among
        return bootstrap(
            lambda w: (w * weights) @ values / (w @ weights), len(rows), groups=pages, seed=seed
        )

    return Evaluation(
        count=len(rows),
        damaging=int(labels.sum()),
        threshold=scorer.cutoff.value,
        population_rate=scorer.population_rate,
        roc_auc=roc_auc(labels, scores, groups=pages, seed=seed),
        average_precision=average_precision(labels, scores, groups=pages, seed=seed),
        precision=share(labels, flagged),
        recall=share(flagged, labels),
        false_alarms=share(flagged, ~labels),
        population_precision=at_rate(labels, flagged),
        population_brier=at_rate((scores - labels) ** 2, np.ones(len(rows))),
        false_alarms_anonymous=share(flagged, ~labels & np.equal(anonymous, True)),
        false_alarms_registered=share(flagged, ~labels & np.equal(anonymous, False)),
    )
