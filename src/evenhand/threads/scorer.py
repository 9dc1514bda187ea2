"""The thread scorer: a labeller of branches, and all that follows from its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import ClassVar, Self

from evenhand.files.dates import utc
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import TimedScorer, chosen_method
from evenhand.threads.baselines import METHODS, Published
from evenhand.threads.model import ranking
from evenhand.threads.model.conversation import Conversation, conversations, person
from evenhand.threads.model.heads import StanceHeads
from evenhand.threads.model.labeller import StanceLabeller
from evenhand.threads.model.mediator import Rules, nudge
from evenhand.threads.model.status import standing
from evenhand.threads.model.training import train
from evenhand.threads.records import Thread, ThreadScore, newest


@dataclass
class ThreadScorer(TimedScorer[Thread, ThreadScore]):
    kind: ClassVar[str] = "threads"
    default_model: ClassVar[str] = "threads"
    feature_version: ClassVar[int] = 1
    takes: ClassVar[str] = "a list of evenhand.threads.Thread, or read_threads(path)"

    card: Card
    labeller: StanceLabeller | Published
    now: datetime | None = None
    """Waiting counts up to this time. By default, up to each thread's own newest post."""
    rules: Rules = field(default_factory=Rules.load)

    def tuned(self, *, now: datetime | None = None, rules: Rules | None = None) -> Self:
        """The same model, at another time or with other nudge rules."""
        return replace(self, now=now or self.now, rules=rules or self.rules)

    with_options = tuned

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
            return cls(*Published.fit(threads, method=method, name=name, seed=seed))
        shipped = cls.load()
        assert isinstance(shipped.labeller, StanceLabeller)
        return cls(*train(shipped.card, shipped.labeller, threads, name=name, seed=seed))

    def score_batch(self, records: Sequence[Thread]) -> list[ThreadScore]:
        return [self._score(talk) for talk in conversations(records, self.labeller)]

    def _score(self, talk: Conversation) -> ThreadScore:
        stands, last = standing(talk), newest(talk.shape.posts)
        announcement = talk.thread.kind == "announcement"
        me_too = len(set(map(person, talk.me_too.values())))
        now = self.now or last
        waited = None if stands.status == "resolved" else _hours(stands.post.created or last, now)
        return ThreadScore(
            id=talk.thread.id,
            status=stands.status,
            clarity=ranking.clarity(talk, stands),
            priority=ranking.priority(talk, stands, me_too, waited or 0),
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
        if file.card.method in METHODS:
            published = Published(file.settings["terms"], file.arrays)
            published.check()
            return cls(file.card, published)
        if file.encoder is None:
            raise ValueError("no encoder")
        network = StanceHeads(file.arrays)
        network.check(file.encoder.width)
        return cls(file.card, StanceLabeller(file.encoder, network))

    def to_file(self) -> ModelFile:
        file = ModelFile(card=self.card, feature_version=self.feature_version)
        if isinstance(self.labeller, Published):
            settings = {"terms": self.labeller.terms}
            return replace(file, settings=settings, arrays=self.labeller.arrays)
        return replace(file, arrays=self.labeller.network.weights, encoder=self.labeller.encoder)


def _hours(since: datetime | None, until: datetime | None) -> float | None:
    if since is None or until is None:
        return None
    return round(max(0.0, (utc(until) - utc(since)).total_seconds() / 3600), 2)
