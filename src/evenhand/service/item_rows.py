"""Scored records on their way into the store, and out of it."""

from collections.abc import Iterator
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row

from evenhand.evidence import Item
from evenhand.files.dates import utc
from evenhand.identity import digest
from evenhand.kind import StewardVerdict, kind_named
from evenhand.service import queue_settings
from evenhand.service.models import LoadedModel
from evenhand.service.store import Store, items, queue
from evenhand.service.store.sources import Source


def entry(
    source: Source, record: Any, score: Any, model: LoadedModel, **columns: Any
) -> dict[str, Any]:
    """A scored record as a row for ``judging.put``."""
    kind = kind_named(source.kind)
    if kind.handled:
        columns["closed"] = kind.handled(record, score)
    if kind.private:
        columns["private"] = kind.private(record)
    return items.entry(
        source.id,
        record.id,
        record=record,
        score=score,
        model=model.id,
        settings=model.stamp,
        digest=digest(kind.content(record)),
        **evidence(source, record, kind.item(record, score)),
        **columns,
    )


def evidence(source: Source, record: Any, view: Item) -> dict[str, Any]:
    """The columns that show a record as ``view``."""
    kind = kind_named(source.kind)
    moment, filters = kind.active(record), kind.filters(record)
    return queue.evidence(source.id, view, day=moment and utc(moment).date(), filters=filters)


def out_of_date(db: Connection, source: Source, model: str) -> bool:
    """Whether any item has yet to be scored by this model, under the queue's present settings."""
    return items.scored_by_others(db, source.id, model, queue_settings.get(db, source).stamp)


def unpacked(source: Source, row: Row[Any]) -> tuple[Any, Any]:
    """A stored item's record, and the model's own score."""
    kind = kind_named(source.kind)
    score = msgspec.json.decode(row.score, type=kind.score_type)
    return items.unpack(row.record, kind.record_type), score


def scored(store: Store, source: Source, *where: ColumnElement[bool]) -> Iterator[tuple[Any, Any]]:
    """Every record of a source with its score, put right by the verdict in force."""
    for row in items.scan(store, source.id, *where):
        (record, score), verdict = unpacked(source, row), verdict_on(source, row)
        yield record, verdict.over(record, score) if verdict else score


def judged(
    store: Store, source: Source, *where: ColumnElement[bool]
) -> Iterator[tuple[Any, StewardVerdict[Any, Any]]]:
    """Each record with a verdict in force, labelled by that verdict alone, with the verdict."""
    record_type = kind_named(source.kind).record_type
    for row in items.scan(store, source.id, items.JUDGED, *where):
        if verdict := verdict_on(source, row):
            yield verdict.applied(items.unpack(row.record, record_type)), verdict


def verdict_on(source: Source, row: Row[Any]) -> StewardVerdict[Any, Any] | None:
    """An item's verdict in force."""
    verdict_type = kind_named(source.kind).verdict_type
    return None if row.verdict is None else msgspec.convert(row.verdict, verdict_type)
