"""How well a model labels branches and replies, in the experiments of the published study."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from evenhand.evidence import Grid
from evenhand.learning.metrics import Classification, Estimate, classification, roc_auc
from evenhand.learning.scorer import batched
from evenhand.threads.baselines import PublishedLabeller
from evenhand.threads.model.branches import Branch, shape_of
from evenhand.threads.model.experiments import (
    EXPERIMENTS,
    FIVE,
    Experiment,
    agreement_ratio,
    label_of,
)
from evenhand.threads.model.layers import FloatArray
from evenhand.threads.records import LABELS, BranchLabel, BranchScore, Thread, ThreadScore
from evenhand.threads.scorer import ThreadScorer

AGREEMENT = np.array([1, 0.5, 0, -0.5, -1])
"""What each of `LABELS` is worth when branches are ranked against the accept mark."""


class Drift(Struct, frozen=True):
    """Strong agreement to partial. Ratios far apart suggest that the forum is unlike the labels."""

    training_ratio: float | None
    predicted_ratio: float | None
    unlabelled: int
    """The unlabelled branches that the predicted ratio rests on."""


class _Row(Struct):
    thread: int
    label: BranchLabel | None
    predicted: dict[Experiment, str]
    agreement: float
    accepted: bool | None
    """None if nothing in the thread is accepted."""


class BranchTally:
    def __init__(self, scorer: ThreadScorer, seed: int) -> None:
        self.not_english = 0
        self._scorer, self._seed, self._threads = scorer, seed, 0
        self._rows: list[_Row] = []
        self._stances: list[tuple[str, str, int]] = []

    def add(self, scored: Sequence[tuple[Thread, ThreadScore]]) -> None:
        answered = (
            (place, branch, given, has_mark)
            for place, (thread, score) in enumerate(scored, self._threads)
            for has_mark in [any(post.accepted for post in thread.posts)]
            for branch, given in zip(shape_of(thread).branches, score.branches, strict=True)
            if branch.replies
        )
        self._threads += len(scored)
        for batch in batched(answered, 256):
            _, branches, scores, _ = zip(*batch, strict=True)
            shares = {each: self._shares(branches, scores, each) for each in EXPERIMENTS}
            for at, (place, branch, score, has_mark) in enumerate(batch):
                if score.label is None:
                    self.not_english += 1
                    continue
                best = {each: each.classes[shares[each][at].argmax()] for each in EXPERIMENTS}
                accepted = any(post.accepted for post in (branch.answer, *branch.replies))
                worth = float(shares[FIVE][at] @ AGREEMENT)
                mark = accepted if has_mark else None
                self._rows.append(_Row(place, label_of(branch), best, worth, mark))
                for reply, given in zip(branch.replies, score.replies, strict=True):
                    if reply.stance and given.stance:
                        self._stances.append((reply.stance, given.stance, place))

    def labelled(self) -> int:
        return sum(row.label is not None for row in self._rows)

    def experiment(self, experiment: Experiment) -> Classification:
        cases = [
            (truth, row.predicted[experiment], row.thread)
            for row in self._rows
            if row.label and (truth := experiment.class_of(row.label))
        ]
        return self._classified(cases)

    def drift(self, experiment: Experiment) -> Drift:
        trained_on, training = self._scorer.card.details.get("labels", {}), Counter[str]()
        for label, merged in zip(LABELS, experiment.merged, strict=True):
            training[merged or "dropped"] += trained_on.get(label, 0)
        predicted = Counter(row.predicted[experiment] for row in self._rows if row.label is None)
        return Drift(agreement_ratio(training), agreement_ratio(predicted), predicted.total())

    def stances(self) -> Classification | None:
        return self._classified(self._stances) if self._stances else None

    def accept_roc_auc(self) -> Estimate | None:
        rows = [row for row in self._rows if row.accepted is not None]
        marks, agreement = [bool(row.accepted) for row in rows], [row.agreement for row in rows]
        return roc_auc(marks, agreement, groups=[row.thread for row in rows], seed=self._seed)

    def _shares(
        self, branches: Sequence[Branch], scores: Sequence[BranchScore], experiment: Experiment
    ) -> FloatArray:
        """A published method has a model for each experiment. Ours gives its likeliest label."""
        if isinstance(labeller := self._scorer.labeller, PublishedLabeller):
            return labeller.shares(branches, experiment)
        five = [[(score.probabilities or {}).get(label, 0) for label in LABELS] for score in scores]
        merge = [[merged == name for name in experiment.classes] for merged in experiment.merged]
        return np.asarray((np.array(five)[:, :, None] * np.array(merge)).max(axis=1))

    def _classified(self, cases: Sequence[tuple[str, str, int]]) -> Classification:
        truth, predicted = [case[0] for case in cases], [case[1] for case in cases]
        return classification(truth, predicted, groups=[case[2] for case in cases], seed=self._seed)


def class_grid(title: str, figures: Classification, classes: Sequence[str]) -> Grid:
    rows = [
        [
            name.replace("_", " "),
            f"{each.count:,}",
            f"{each.predicted:,}",
            *(str(value or "none") for value in (each.precision, each.recall, each.f1)),
        ]
        for name in classes
        if (each := figures.labels.get(name))
    ]
    caption = f"Weighted F1 {figures.weighted_f1}, macro F1 {figures.macro_f1}."
    columns = ["Class", "Labelled", "Predicted", "Precision", "Recall", "F1"]
    return Grid(columns, rows, title=title, caption=caption)


def drift_grid(drift: Mapping[str, Drift]) -> Grid:
    rows = [
        [each.title, *map(_ratio, (found.training_ratio, found.predicted_ratio))]
        for each in EXPERIMENTS
        if (found := drift[each.name])
    ]
    columns = [
        "Experiment",
        "Training labels",
        f"{drift[FIVE.name].unlabelled:,} unlabelled branches",
    ]
    return Grid(columns, rows, title="Drift: strong agreement to partial")


def _ratio(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"
