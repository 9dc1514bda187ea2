"""How well a model says whose turn it is, and how well it labels branches and replies."""

from collections.abc import Iterable

from msgspec import Struct

from evenhand.errors import InputError
from evenhand.evidence import Panel, Stat, Stats
from evenhand.files.log import ReadLog
from evenhand.kind import ScoreAll
from evenhand.learning.metrics import Classification, Estimate
from evenhand.learning.scorer import Scorer, batched
from evenhand.threads.evaluation.branches import BranchTally, Drift, class_grid, drift_grid
from evenhand.threads.evaluation.turns import TurnFigures, TurnTally
from evenhand.threads.model.experiments import EXPERIMENTS, HOW_TO_LABEL
from evenhand.threads.records import STATUSES, Thread
from evenhand.threads.scorer import ThreadScorer


class Evaluation(Struct, frozen=True):
    model: str
    turns: TurnFigures | None
    """None if no thread is labelled with a status or a turn."""
    statuses: Classification | None
    """Of the threads that are labelled with a status, and that the model gave one."""
    branches: int
    """Labelled branches with replies."""
    not_english: int
    """Branches left out because the model gave them no label."""
    experiments: dict[str, Classification]
    drift: dict[str, Drift]
    stances: Classification | None
    accept_roc_auc: Estimate | None
    """For the accept mark, which no branch label rests on, over the branches with replies in
    threads that have one. Many askers, and whole forums, never use the mark."""

    def panels(self) -> list[Panel]:
        panels = self.turns.panels(self.model) if self.turns else []
        if self.statuses:
            panels.append(class_grid("Statuses", self.statuses, STATUSES))
        if self.branches or self.stances or self.accept_roc_auc:
            panels += self._branch_panels()
        return panels

    def _branch_panels(self) -> list[Panel]:
        stats = [Stat(f"{self.branches:,}", "labelled branches")]
        if self.not_english:
            stats.append(Stat(f"{self.not_english:,}", "left out as not in English"))
        if accept := self.accept_roc_auc:
            stats.append(
                Stat(str(accept), f"ROC-AUC for the accept mark on {accept.count:,} branches")
            )
        title = f"{self.model}: how answers were received"
        panels: list[Panel] = [Stats(stats, title=title, caption="With 95% intervals.")]
        for experiment in EXPERIMENTS:
            if (figures := self.experiments[experiment.name]).count:
                panels.append(class_grid(experiment.title, figures, experiment.classes))
        if self.stances:
            panels.append(class_grid("Reply stances", self.stances, list(self.stances.labels)))
        return [*panels, drift_grid(self.drift)]


def evaluate(
    scorer: ThreadScorer,
    threads: Iterable[Thread],
    *,
    seed: int = 0,
    run: ScoreAll = Scorer.stream,
    log: ReadLog | None = None,
) -> Evaluation:
    """Intervals come from resampling whole threads."""
    turns, branches = TurnTally(seed), BranchTally(scorer, seed)
    for batch in batched(run(scorer, threads), 256):
        turns.add(batch)
        branches.add(batch)
    found = Evaluation(
        model=scorer.card.name,
        turns=turns.figures(),
        statuses=turns.statuses(),
        branches=branches.labelled(),
        not_english=branches.not_english,
        experiments={each.name: branches.experiment(each) for each in EXPERIMENTS},
        drift={each.name: branches.drift(each) for each in EXPERIMENTS},
        stances=branches.stances(),
        accept_roc_auc=branches.accept_roc_auc(),
    )
    if not (found.turns or found.branches or found.stances or found.accept_roc_auc):
        unread = found.not_english
        language = f" ({unread:,} branches are not in English)" if unread else ""
        raise InputError(
            "Found no thread with a status or a turn, no labelled branch with replies, and no "
            f"accept marks{language}.",
            HOW_TO_LABEL,
        )
    if log and not found.turns:
        log.remark("No thread is labelled, so whose turn it is was not measured.", HOW_TO_LABEL)
    return found
