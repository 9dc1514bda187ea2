"""Learn from verdicts on edits, and measure a model against them."""

from collections.abc import Iterator, Sequence

from evenhand.edits.model.training import LEAST_OF_A_LABEL
from evenhand.edits.records import Edit, EditScore, EditVerdict
from evenhand.edits.scorer import EditScorer
from evenhand.learning.metrics import weighted_roc_auc
from evenhand.retraining import Measure, Retrained, Retraining, TooFewVerdicts, share

LEAST_OF_A_SIDE = 5
"""Resampling fewer damaging or good edits than this would make a ranking look certain."""


class EditRetraining(Retraining[Edit, EditScore]):
    def train(self, edits: Sequence[Edit], name: str, *_: object) -> Retrained:
        damaging = sum(bool(edit.damaging) for edit in edits)
        if min(damaging, good := len(edits) - damaging) < LEAST_OF_A_LABEL:
            raise TooFewVerdicts(
                f"Training needs {LEAST_OF_A_LABEL} damaging and {LEAST_OF_A_LABEL} good edits, "
                f"and has {damaging:,} and {good:,}."
            )
        return Retrained(EditScorer.train(edits, name=name), len(edits))

    def measures(
        self, pairs: Sequence[tuple[EditVerdict, EditScore]], *_: object
    ) -> Iterator[Measure]:
        truth = [verdict.damaging for verdict, _ in pairs]
        yield Measure(
            "Damage ranked above good edits (ROC-AUC)",
            weighted_roc_auc(truth, [score.probability for _, score in pairs]),
            counted=[True] * len(pairs),
            lopsided=min(truth.count(True), truth.count(False)) < LEAST_OF_A_SIDE,
        )
        yield share("Damage flagged", ([s.flagged] * v.damaging for v, s in pairs))
        false_alarms = ([s.flagged] * (not v.damaging) for v, s in pairs)
        yield share("Good edits flagged", false_alarms, less_is_better=True)

    def group(self, edit: Edit) -> str:
        """An edit and its revert share text, so a page's edits of one day stay together."""
        day = edit.created.date() if edit.created else ""
        return f"{edit.page}\n{day}" if edit.page else edit.id
