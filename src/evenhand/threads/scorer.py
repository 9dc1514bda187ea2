"""The thread scorer: a labeller of branches, and all that follows from its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import ClassVar, Self

from evenhand.files.dates import utc
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import TimedScorer, chosen_method
from evenhand.threads.baselines import METHODS, PublishedLabeller
from evenhand.threads.model.branches import person
from evenhand.threads.model.conversation import Conversation, conversations
from evenhand.threads.model.labeller import StanceLabeller
from evenhand.threads.model.mediator import Rules, nudge
from evenhand.threads.model.status import Standing, standing
from evenhand.threads.model.training import train
from evenhand.threads.records import NEED, Stance, Thread, ThreadScore, newest, urgency

UNDERSTANDING: dict[Stance | None, float] = {"agree": 1, "mixed": 0.5, "question": 0, "disagree": 0}
ASKER_WEIGHT = 2

BYSTANDER_SHARE = 0.7
"""Of the need, when the doubt is not the asker's own."""


@dataclass
class ThreadScorer(TimedScorer[Thread, ThreadScore]):
    kind: ClassVar[str] = "threads"
    default_model: ClassVar[str] = "threads"
    feature_version: ClassVar[int] = 1
    takes: ClassVar[str] = "a list of evenhand.threads.Thread, or read_threads(path)"

    card: Card
    labeller: StanceLabeller | PublishedLabeller
    now: datetime | None = None
    """Waiting counts up to this time. By default, up to each thread's own newest post."""
    rules: Rules = field(default_factory=Rules.load)

    def tuned(self, *, now: datetime | None = None, rules: Rules | None = None) -> Self:
        """The same model, at another time or with other nudge rules."""
        return replace(self, now=now or self.now, rules=rules or self.rules)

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

        The card's description says whether adapting helped.
        """
        if (method := chosen_method(method, METHODS)) != "default":
            return cls(*PublishedLabeller.fit(threads, method=method, name=name, seed=seed))
        shipped = cls.load()
        assert isinstance(shipped.labeller, StanceLabeller)
        return cls(*train(shipped.card, shipped.labeller, threads, name=name, seed=seed))

    def score_batch(self, records: Sequence[Thread]) -> list[ThreadScore]:
        return [self._score(talk) for talk in conversations(records, self.labeller.label)]

    def _score(self, talk: Conversation) -> ThreadScore:
        stands, last = standing(talk), newest(talk.shape.posts)
        announcement = talk.thread.kind == "announcement"
        me_too = len(set(map(person, talk.me_too.values())))
        now = self.now or last
        waited = None if stands.status == "resolved" else _hours(stands.post.created or last, now)
        return ThreadScore(
            id=talk.thread.id,
            status=stands.status,
            clarity=_clarity(talk, stands),
            priority=_priority(talk, stands, me_too, waited or 0),
            nudge=nudge(talk, stands, self.rules, me_too=me_too, quiet_hours=_hours(last, now)),
            branches=tuple(exchange.score for exchange in talk.exchanges),
            reason="An announcement needs no answer." if announcement else stands.reason,
            deciding=stands.passage,
            me_too=me_too,
            waiting_hours=waited,
            announcement=announcement,
            not_english=sum(exchange.score.label is None for exchange in talk.exchanges),
        )

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        method = PublishedLabeller if file.card.method in METHODS else StanceLabeller
        return cls(file.card, method.from_file(file))

    def to_file(self) -> ModelFile:
        return ModelFile(
            card=self.card, feature_version=self.feature_version, **self.labeller.parts()
        )


def _hours(since: datetime | None, until: datetime | None) -> float | None:
    if since is None or until is None:
        return None
    return round(max(0.0, (utc(until) - utc(since)).total_seconds() / 3600), 2)


def _clarity(talk: Conversation, standing: Standing) -> float | None:
    """The share of participants whose last stance shows that they understood.

    The asker always counts, and counts double. Others count once they take a stance or say
    "me too", unless they answered: agreeing with oneself shows nothing.
    """
    if standing.status is None:
        return None
    answerers = {
        person(exchange.branch.answer)
        for exchange in talk.exchanges
        if exchange.branch.answer.id not in talk.me_too
    }
    understood = {}
    for post in talk.shape.posts[1:]:
        if post.id in talk.me_too:
            understood[person(post)] = 0.0
        elif (stance := talk.stance(post)) in UNDERSTANDING and post.id not in talk.asides:
            understood[person(post)] = UNDERSTANDING[stance]
    asker = min(understood.pop(person(talk.shape.opening), 0), 0.5)
    asker = 1 if standing.status == "resolved" else asker
    others = [share for who, share in understood.items() if who not in answerers]
    return round((ASKER_WEIGHT * asker + sum(others)) / (ASKER_WEIGHT + len(others)), 4)


def _priority(talk: Conversation, standing: Standing, me_too: int, waited_hours: float) -> float:
    if talk.thread.kind == "announcement":
        return 0.0
    need = NEED[standing.status]
    if standing.status in ("open", "disputed") and not talk.shape.by_asker(standing.post):
        need *= BYSTANDER_SHARE
    return urgency(talk.thread, need, me_too, waited_hours)
