"""How well a model labels branches and replies, in the experiments of the published study."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from evenhand.errors import InputError
from evenhand.evidence import Grid, Panel, Stat, Stats
from evenhand.files.log import ReadLog
from evenhand.kind import ScoreAll
from evenhand.learning.metrics import Classification, Estimate, classification, roc_auc
from evenhand.learning.scorer import Scorer, batched
from evenhand.threads.baselines import PublishedLabeller
from evenhand.threads.model.branches import Branch, shape_of
from evenhand.threads.model.experiments import (
    EXPERIMENTS,
    HOW_TO_LABEL,
    Experiment,
    agreement_ratio,
    label_of,
)
from evenhand.threads.model.layers import FloatArray
from evenhand.threads.records import LABELS, BranchLabel, BranchScore, Thread
from evenhand.threads.scorer import ThreadScorer

AGREEMENT = np.array([1, 0.5, 0, -0.5, -1])
"""What each of `LABELS` is worth when branches are ranked against the accept mark."""


class Drift(Struct, frozen=True):
    """Strong agreement to partial. Ratios far apart suggest that the forum is unlike the labels."""

    training_ratio: float | None
    predicted_ratio: float | None
    unlabelled: int
    """The unlabelled branches that the predicted ratio rests on."""


class Evaluation(Struct, frozen=True):
    model: str
    branches: int
    """Labelled branches with replies."""
    not_english: int
    """Branches left out because the model gave them no label."""
    experiments: dict[str, Classification]
    drift: dict[str, Drift]
    stances: Classification | None
    accept_roc_auc: Estimate | None
    """For the accept mark, which no model reads, over the branches with replies in threads that
    have one. Many askers, and whole forums, never use the mark."""

    def panels(self) -> list[Panel]:
        stats = [Stat(f"{self.branches:,}", "labelled branches")]
        if self.not_english:
            stats.append(Stat(f"{self.not_english:,}", "left out as not in English"))
        if accept := self.accept_roc_auc:
            stats.append(
                Stat(str(accept), f"ROC-AUC for the accept mark on {accept.count:,} branches")
            )
        panels: list[Panel] = [Stats(stats, title=self.model, caption="With 95% intervals.")]
        for experiment in EXPERIMENTS:
            if (figures := self.experiments[experiment.name]).count:
                panels.append(_grid(experiment.title, figures, experiment.classes))
        if self.stances:
            panels.append(_grid("Reply stances", self.stances, list(self.stances.labels)))
        drifts = [(each.title, self.drift[each.name]) for each in EXPERIMENTS]
        rows = [[title, _ratio(d.training_ratio), _ratio(d.predicted_ratio)] for title, d in drifts]
        columns = [
            "Experiment",
            "Training labels",
            f"{drifts[0][1].unlabelled:,} unlabelled branches",
        ]
        return [*panels, Grid(columns, rows, title="Drift: strong agreement to partial")]


class _Row(Struct):
    thread: int
    label: BranchLabel | None
    predicted: list[str]
    """The class in each experiment."""
    agreement: float
    accepted: bool | None
    """None if nothing in the thread is accepted."""


def evaluate(
    scorer: ThreadScorer,
    threads: Iterable[Thread],
    *,
    seed: int = 0,
    run: ScoreAll = Scorer.stream,
    log: ReadLog | None = None,
) -> Evaluation:
    """Intervals come from resampling whole threads."""
    answered = (
        (place, branch, given, any(post.accepted for post in thread.posts))
        for place, (thread, score) in enumerate(run(scorer, threads))
        for branch, given in zip(shape_of(thread).branches, score.branches, strict=True)
        if branch.replies
    )
    rows: list[_Row] = []
    stances: list[tuple[str, str, int]] = []
    not_english = 0
    for batch in batched(answered, 256):
        _, branches, scores, _ = zip(*batch, strict=True)
        shares = [_shares(scorer, branches, scores, each) for each in EXPERIMENTS]
        for at, (place, branch, score, has_mark) in enumerate(batch):
            if score.label is None:
                not_english += 1
                continue
            best = [each.classes[shares[n][at].argmax()] for n, each in enumerate(EXPERIMENTS)]
            accepted = any(post.accepted for post in (branch.answer, *branch.replies))
            worth = float(shares[0][at] @ AGREEMENT)
            rows.append(_Row(place, label_of(branch), best, worth, accepted if has_mark else None))
            for reply, given in zip(branch.replies, score.replies, strict=True):
                if reply.stance and given.stance:
                    stances.append((reply.stance, given.stance, place))
    labelled = sum(row.label is not None for row in rows)
    marked = [row for row in rows if row.accepted is not None]
    marks, agreement = [bool(row.accepted) for row in marked], [row.agreement for row in marked]
    accept = roc_auc(marks, agreement, groups=[row.thread for row in marked], seed=seed)
    if not (labelled or stances or accept):
        language = f" ({not_english:,} branches are not in English)" if not_english else ""
        raise InputError(
            f"Found no labelled branch with replies, and no accept marks{language}.",
            HOW_TO_LABEL,
        )
    trained_on = scorer.card.details.get("labels", {})
    return Evaluation(
        model=scorer.card.name,
        branches=labelled,
        not_english=not_english,
        experiments={each.name: _experiment(each, rows, seed) for each in EXPERIMENTS},
        drift={each.name: _drift(each, rows, trained_on) for each in EXPERIMENTS},
        stances=_classified(stances, seed) if stances else None,
        accept_roc_auc=accept,
    )


def _shares(
    scorer: ThreadScorer,
    branches: Sequence[Branch],
    scores: Sequence[BranchScore],
    experiment: Experiment,
) -> FloatArray:
    """A published method has a model for each experiment. Of ours, the likeliest label counts."""
    if isinstance(scorer.labeller, PublishedLabeller):
        return scorer.labeller.shares(branches, experiment)
    five = [[(score.probabilities or {}).get(label, 0) for label in LABELS] for score in scores]
    merge = [[merged == name for name in experiment.classes] for merged in experiment.merged]
    return np.asarray((np.array(five)[:, :, None] * np.array(merge)).max(axis=1))


def _classified(cases: Sequence[tuple[str, str, int]], seed: int) -> Classification:
    truth, predicted = [case[0] for case in cases], [case[1] for case in cases]
    return classification(truth, predicted, groups=[case[2] for case in cases], seed=seed)


def _experiment(experiment: Experiment, rows: Sequence[_Row], seed: int) -> Classification:
    at = EXPERIMENTS.index(experiment)
    cases = [
        (truth, row.predicted[at], row.thread)
        for row in rows
        if row.label and (truth := experiment.class_of(row.label))
    ]
    return _classified(cases, seed)


def _drift(experiment: Experiment, rows: Sequence[_Row], trained_on: dict[str, int]) -> Drift:
    at = EXPERIMENTS.index(experiment)
    training: Counter[str] = Counter()
    for label, merged in zip(LABELS, experiment.merged, strict=True):
        training[merged or "dropped"] += trained_on.get(label, 0)
    predicted = Counter(row.predicted[at] for row in rows if row.label is None)
    return Drift(agreement_ratio(training), agreement_ratio(predicted), predicted.total())


def _grid(title: str, figures: Classification, classes: Sequence[str]) -> Grid:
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


def _ratio(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"
