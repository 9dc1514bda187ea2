"""What the service knows of each kind beyond its ``Kind``: its verdicts, and when it is handled."""

import hashlib
import importlib
from collections.abc import Iterator
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Row

from evenhand.edits.records import Edit
from evenhand.errors import InputError
from evenhand.files.dates import utc
from evenhand.kind import Kind
from evenhand.reviews.records import Review, Sentiment
from evenhand.service.store import Store, items, tables
from evenhand.service.store.sources import Source
from evenhand.threads.branches import newest
from evenhand.threads.prose import is_nudge
from evenhand.threads.records import Label, Stance, Status, Thread, ThreadScore

KindName = Literal["edits", "threads", "reviews"]
KIND_NAMES: tuple[KindName, ...] = get_args(KindName)


def kind_named(name: str) -> Kind[Any, Any]:
    kind: Kind[Any, Any] = importlib.import_module(f"evenhand.{name}").KIND
    return kind


_KIND_OF_OPTION = {
    "text_column": "reviews",
    "day_first": "reviews",
    "exported": "reviews",
    "seeds": "reviews",
    "include_private": "threads",
    "now": "threads",
}


def options_for(kind: str, **options: Any) -> dict[str, Any]:
    """Those of a request's options that it gave. Any that is not listed above is for edits."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if (own := _KIND_OF_OPTION.get(name, "edits")) != kind:
            raise InputError(f"{name} is for {own}, and these are {kind}.")
    return given


class EditVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    damaging: bool

    def applied(self, edit: Edit) -> Edit:
        return replace(edit, damaging=self.damaging)


class ThreadVerdict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The thread's true status, and any labels for its answers and stances for its replies."""

    status: Status | None = None
    branches: dict[str, Label] = {}
    stances: dict[str, Stance] = {}

    def __post_init__(self) -> None:
        if not (self.status or self.branches or self.stances):
            raise ValueError("give a status, branches or stances")

    def applied(self, thread: Thread) -> Thread:
        posts = (
            replace(post, label=self.branches.get(post.id), stance=self.stances.get(post.id))
            for post in thread.posts
        )
        return replace(thread, posts=tuple(posts))


class ReviewVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    """Every (aspect, sentiment) that the review holds."""

    labels: tuple[tuple[str, Sentiment], ...]

    def applied(self, review: Review) -> Review:
        return replace(review, labels=self.labels)


Verdict = EditVerdict | ThreadVerdict | ReviewVerdict
VERDICTS: dict[str, Any] = {
    "edits": EditVerdict,
    "threads": ThreadVerdict,
    "reviews": ReviewVerdict,
}


def checked_verdict(kind: str, value: Any, record: Any) -> dict[str, Any]:
    """A verdict as it is stored."""
    try:
        verdict = msgspec.convert(value, VERDICTS[kind])
    except msgspec.ValidationError as error:
        fields = ", ".join(VERDICTS[kind].__struct_fields__)
        raise InputError(f"Not a verdict on {kind}: {error}. It takes: {fields}.") from error
    if isinstance(record, Thread):
        named = verdict.branches.keys() | verdict.stances.keys()
        if unknown := named - {post.id for post in record.posts}:
            raise InputError(f'The thread has no post "{min(unknown)[:40]}".')
    plain: dict[str, Any] = msgspec.to_builtins(verdict)
    return plain


def entry(source: Source, record: Any, score: Any, model: str, **columns: Any) -> dict[str, Any]:
    """A scored record as a row for ``items.put``."""
    created = None
    if isinstance(record, Thread):
        created = newest(record.posts)
        columns["closed"] = _settled(record, score)
    elif record.created:
        created = utc(record.created)
    if isinstance(record, Review):
        columns["closed"] = "answered" if record.columns.get("owner_reply") else None
    if isinstance(record, Edit) and record.author:
        # Trusting a group is the steward's choice of filter, and no part of the score.
        bot = "bot" in (record.author.groups or ())
        group = "bot" if bot else record.author.type
        columns["filters"] = [f"author: {group}"] if group else []
    view = kind_named(source.kind).item(record, score)
    day = created.date() if created else None
    return items.entry(
        source.id,
        view,
        record=record,
        score=score,
        model=model,
        day=day,
        turn=turn_of(record),
        **columns,
    )


def turn_of(record: Any) -> str:
    """Names what a verdict is about: a text, or a thread's posts by people, however edited."""
    state: Any
    if isinstance(record, Thread):
        state = sorted(post.id for post in record.posts if not is_nudge(post.text))
    else:
        state = record.new_text if isinstance(record, Edit) else record.text
    return hashlib.blake2b(msgspec.json.encode(state), digest_size=8).hexdigest()


def _settled(thread: Thread, score: ThreadScore) -> str | None:
    if score.announcement:
        return "announcement"
    return "resolved" if score.status == "resolved" else "locked" if thread.closed else None


def scored(store: Store, source: Source) -> Iterator[tuple[Any, Any]]:
    """Every record of a source with its score, as ``Scorer.stream`` gives them."""
    kind = kind_named(source.kind)
    for row in items.scan(store, source.id):
        score = msgspec.json.decode(row.score, type=kind.score_type)
        yield items.unpack(row.record, kind.record_type), score


def judged(store: Store, source: Source) -> Iterator[tuple[Any, Verdict]]:
    """Each record that has a verdict, labelled by that verdict alone, with the verdict."""
    record_type = kind_named(source.kind).record_type
    for row in items.scan(store, source.id, tables.items.c.verdict.is_not(None)):
        if verdict := verdict_on(source, row):
            yield verdict.applied(items.unpack(row.record, record_type)), verdict


def verdict_on(source: Source, row: Row[Any]) -> Any:
    """An item's verdict, unless it was given on another text. A thread's names its own posts."""
    if row.verdict is None or (row.judged_turn != row.turn and source.kind != "threads"):
        return None
    return msgspec.convert(row.verdict, VERDICTS[source.kind])
