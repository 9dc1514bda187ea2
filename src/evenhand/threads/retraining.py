"""Learn from verdicts on threads, and measure a model against them."""

from collections.abc import Iterator, Sequence

from evenhand.retraining import Measure, Retrained, Retraining, TooFewVerdicts, share
from evenhand.threads.model.experiments import MIN_BRANCHES, labelled_branches
from evenhand.threads.records import Thread, ThreadScore, ThreadVerdict
from evenhand.threads.scorer import ThreadScorer

_LEARNS = "Training learns from the labels of answers with replies in English, and not statuses."


class ThreadRetraining(Retraining[Thread, ThreadScore]):
    def train(self, threads: Sequence[Thread], name: str, *_: object) -> Retrained:
        scores = ThreadScorer.load().score(threads)
        read = [{branch.id for branch in score.branches if branch.label} for score in scores]
        rows = [r for r in labelled_branches(threads) if r.branch.answer.id in read[r.thread]]
        if len(rows) < MIN_BRANCHES or len({row.label for row in rows}) < 2:
            raise TooFewVerdicts(
                f"Training needs {MIN_BRANCHES} labelled answers, not all the same, and has "
                f"{len(rows):,}. {_LEARNS}"
            )
        scorer, used = ThreadScorer.train(threads, name=name), len({row.thread for row in rows})
        return Retrained(scorer, used, _LEARNS, notes=[scorer.card.description])

    def measures(
        self, pairs: Sequence[tuple[ThreadVerdict, ThreadScore]], *_: object
    ) -> Iterator[Measure]:
        yield share("Answers labelled as you did", (_answers_right(v, s) for v, s in pairs))
        statuses = ([s.status == v.status] * bool(v.status) for v, s in pairs)
        yield share("Statuses as you gave", statuses)


def _answers_right(verdict: ThreadVerdict, score: ThreadScore) -> list[bool]:
    """No model labels an answer that has no replies, or whose replies are not in English."""
    return [
        branch.label == verdict.branches[branch.id]
        for branch in score.branches
        if branch.id in verdict.branches and branch.label not in (None, "silent")
    ]
