"""Learn from verdicts on threads, and measure a model against them."""

from collections.abc import Iterator, Sequence

from evenhand.retraining import Measure, Retrained, Retraining, TooFewVerdicts, share
from evenhand.threads.model.training import UNTAUGHT, TooFewLabels
from evenhand.threads.records import TURNS, Thread, ThreadScore, ThreadVerdict
from evenhand.threads.scorer import ThreadScorer


class ThreadRetraining(Retraining[Thread, ThreadScore]):
    def train(self, threads: Sequence[Thread], name: str, *_: object) -> Retrained:
        try:
            scorer = ThreadScorer.train(threads, name=name)
        except TooFewLabels as error:
            raise TooFewVerdicts(error.shortfall) from error
        card = scorer.card
        return Retrained(scorer, card.details["threads"], UNTAUGHT, notes=[card.description])

    def measures(
        self, pairs: Sequence[tuple[ThreadVerdict, ThreadScore]], *_: object
    ) -> Iterator[Measure]:
        """No model gives a status to replies that are not in English."""
        statuses = [[(v.status, s)] if v.status and s.status else [] for v, s in pairs]
        if any(verdict.status for verdict, _ in pairs):
            same = ([score.status == given for given, score in row] for row in statuses)
            yield share("Statuses as you gave", same)
            waiting = (
                [score.needs_staff for given, score in row if TURNS[given] == "staff"]
                for row in statuses
            )
            yield share("Waiting threads found", waiting)
        yield share("Answers labelled as you did", (_answers_right(v, s) for v, s in pairs))


def _answers_right(verdict: ThreadVerdict, score: ThreadScore) -> list[bool]:
    """No model labels an answer that has no replies, or whose replies are not in English."""
    return [
        branch.label == verdict.branches[branch.id]
        for branch in score.branches
        if branch.id in verdict.branches and branch.label not in (None, "silent")
    ]
