"""The thread scorer: a labeller of branches, a reader of turns, and all that follows from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import ClassVar, Self

from evenhand.errors import Hint, InputError
from evenhand.files.dates import utc
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import TimedScorer, chosen_method
from evenhand.threads.baselines import METHODS, PublishedLabeller
from evenhand.threads.model.branches import person, shape_of
from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.labeller import StanceLabeller
from evenhand.threads.model.layers import Texts
from evenhand.threads.model.marks import mark_of
from evenhand.threads.model.mediator import nudge
from evenhand.threads.model.rules import Rules
from evenhand.threads.model.status import standing
from evenhand.threads.model.training import train
from evenhand.threads.model.turns import TurnReader, shipped_reader
from evenhand.threads.model.views import view_of
from evenhand.threads.priority import RESPONSE_TIME
from evenhand.threads.records import BranchScore, Thread, ThreadScore, newest


@dataclass
class ThreadScorer(TimedScorer[Thread, ThreadScore]):
    kind: ClassVar[str] = "threads"
    default_model: ClassVar[str] = "threads"
    feature_version: ClassVar[int] = 2
    takes: ClassVar[str] = "a list of evenhand.threads.Thread, or read_threads(path)"

    card: Card
    labeller: StanceLabeller | PublishedLabeller
    reader: TurnReader = field(default_factory=shipped_reader)
    now: datetime | None = None
    """Waiting counts up to this time. By default, up to each thread's own newest post."""
    rules: Rules = field(default_factory=Rules.load)
    response_time: timedelta = RESPONSE_TIME
    """Within which staff mean to respond. A question that has waited longer is overdue."""

    def tuned(
        self,
        *,
        now: datetime | None = None,
        rules: Rules | None = None,
        response_time: timedelta | None = None,
    ) -> Self:
        """The same model, at another time, or with other nudge rules or another response time."""
        if response_time is not None and response_time <= timedelta(0):
            raise InputError(
                "The response time must be more than zero.",
                Hint("Give {response_time} a time such as 4h or 2d."),
            )
        return replace(
            self,
            now=now or self.now,
            rules=rules or self.rules,
            response_time=response_time or self.response_time,
        )

    with_options = tuned
    """A public name for the same method."""

    @classmethod
    def train(
        cls,
        threads: Iterable[Thread],
        *,
        method: str | None = None,
        name: str = "threads",
        seed: int = 0,
    ) -> Self:
        """Adapt the shipped model to these threads' labels, or fit a published `method` on them.

        Statuses, turns and answers' labels all teach, and any one sort will do. The card's
        description says whether adapting helped. A published method learns no status.
        """
        if (method := chosen_method(method, METHODS)) != "default":
            return cls(*PublishedLabeller.fit(threads, method=method, name=name, seed=seed))
        return cls(*train(cls.load(), threads, name=name, seed=seed))

    def score_batch(self, records: Sequence[Thread]) -> list[ThreadScore]:
        return [self._score(talk) for talk in self.conversations(records)]

    def conversations(
        self, threads: Sequence[Thread], texts: Texts | None = None
    ) -> list[Conversation]:
        texts, shapes = texts or Texts(), [shape_of(thread) for thread in threads]
        views = [view_of(t, shape, texts) for t, shape in zip(threads, shapes, strict=True)]
        readings = self.reader.read(views, texts)
        answered = [branch for shape in shapes for branch in shape.branches if branch.replies]
        labels = iter(self.labeller.label(answered, texts))
        return [
            Conversation(
                thread,
                shape,
                [
                    next(labels) if branch.replies else BranchScore(branch.answer.id, "silent")
                    for branch in shape.branches
                ],
                moves,
            )
            for thread, shape, moves in zip(threads, shapes, readings, strict=True)
        ]

    def _score(self, talk: Conversation) -> ThreadScore:
        stands, last = standing(talk), newest(talk.shape.posts)
        me_too = len(set(map(person, talk.me_too)))
        now, over = self.now or last, stands.status in ("resolved", "no_question")
        waited = None if over else _hours(stands.since.created or last, now)
        spoken = [move.post for move in talk.moves if move.does("aside") < 0.5]
        return ThreadScore(
            id=talk.thread.id,
            status=stands.status,
            need=stands.need,
            clarity=talk.clarity(stands.status),
            priority=0,
            nudge=nudge(talk, stands, self.rules, me_too=me_too, quiet_hours=_hours(last, now)),
            branches=talk.branches,
            reason=stands.reason,
            deciding=stands.passage,
            me_too=me_too,
            waiting_hours=waited,
            idle_hours=_hours(newest([stands.since, *spoken]) or last, now),
            response_hours=self.response_time / timedelta(hours=1),
            mark=mark_of(talk.thread),
            announcement=stands.status == "no_question",
            not_english=sum(branch.label is None for branch in talk.branches),
        ).ranked(talk.thread)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        method = PublishedLabeller if file.card.method in METHODS else StanceLabeller
        return cls(file.card, method.from_file(file), TurnReader.from_file(file))

    def to_file(self) -> ModelFile:
        """A file holds one encoder, so it holds the turn model only if the labeller shares that."""
        parts = self.labeller.parts()
        if (encoder := parts.get("encoder")) and encoder.digest == self.reader.encoder.digest:
            parts["arrays"] = {**parts["arrays"], **self.reader.arrays()}
        return ModelFile(card=self.card, feature_version=self.feature_version, **parts)


def _hours(since: datetime | None, until: datetime | None) -> float | None:
    if since is None or until is None:
        return None
    return round(max(0.0, (utc(until) - utc(since)).total_seconds() / 3600), 2)
