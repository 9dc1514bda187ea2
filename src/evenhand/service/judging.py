"""Give and undo verdicts, and keep the one in force over the model's score."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Row, select, update

from evenhand.errors import InputError
from evenhand.evidence import Item, Tag
from evenhand.files.json import plainly
from evenhand.kind import kind_named
from evenhand.service import item_rows
from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.store import items, sources, tables, verdicts
from evenhand.service.store.items import Stored
from evenhand.service.store.sources import Source
from evenhand.service.store.verdicts import Given, Person

_item = tables.items.c


def give(db: Connection, key: int, value: Any, by: Person, *, version: int | None) -> Stored:
    """Only an item that never changed needs no ``version``."""
    item = items.get(db, key)
    if version is None and item.version > 1:
        raise Conflict(
            f"Item {key} has had more than one text, so this verdict was not recorded. Read the "
            "item, and send its version with the verdict, as ?version=N."
        )
    _check_version(item, version)
    source = sources.get(db, item.source)
    kind = kind_named(source.kind)
    try:
        verdict = msgspec.convert(value, kind.verdict_type)
    except msgspec.ValidationError as error:
        fields = ", ".join(kind.verdict_type.__struct_fields__)
        raise InputError(
            f"Not a verdict on {kind.name}: {plainly(error)}. It takes: {fields}."
        ) from error
    verdict = verdict.checked(items.record(db, key, kind.record_type))
    verdicts.add(db, key, msgspec.to_builtins(verdict), by)
    return _shown_again(db, source, key)


def undo(
    db: Connection, key: int, by: Person, *, version: int | None, verdict: int | None
) -> Stored:
    """Remove the verdict with this id, or else the person's own latest."""
    item = items.get(db, key)
    _check_version(item, version)
    if verdict is None:
        verdict = _own(item, by).id
    elif all(given.id != verdict for given in item.verdicts):
        raise Conflict("That verdict has been undone or replaced already, so nothing was undone.")
    verdicts.remove(db, verdict)
    return _shown_again(db, sources.get(db, item.source), key)


def _shown_again(db: Connection, source: Source, key: int) -> Stored:
    _show(db, source, key, verdicts.of_items(db, _item.key == key).get(key, []))
    return items.get(db, key)


def _check_version(item: Stored, seen: int | None) -> None:
    if seen not in (None, item.version):
        raise Conflict(
            "The item's text has changed since you read it, so nothing was recorded or undone. "
            "Read it again."
        )


def _own(item: Stored, by: Person) -> Given:
    for given in item.verdicts:
        if given.key == by.key:
            return given
    if by != Person() or not item.verdicts:
        raise NotFound(f"You have no verdict to undo on item {item.key}.")
    if len(item.verdicts) > 1:
        raise Conflict(
            f"Several people have judged item {item.key}. Say whose verdict to undo, with "
            "?steward=NAME or ?verdict=ID."
        )
    return item.verdicts[0]


def put(db: Connection, source: Source, entries: Iterable[dict[str, Any]]) -> int:
    """Store scored items under their verdicts. Gives how many are open again, having changed."""
    return settle(db, source, items.put(db, entries))


def refresh(
    db: Connection, source: Source, rows: Sequence[Row[Any]], entries: Iterable[dict[str, Any]]
) -> None:
    """Store new scores for items that were read as ``rows``, but for any that has changed since."""
    for row, entry in zip(rows, entries, strict=True):
        items.refresh(db, row, entry)
    settle(db, source, [row.key for row in rows])


def settle(db: Connection, source: Source, keys: Sequence[int]) -> int:
    """Call it when items' texts or scores have changed. Gives how many lost a verdict's force."""
    judged = select(_item.key).where(_item.key.in_(keys), _item.verdict.is_not(None))
    reopened = set(db.scalars(judged))
    for key, given in verdicts.of_items(db, _item.key.in_(keys)).items():
        _show(db, source, key, given)
        if given[0].current:
            reopened.discard(key)
    return len(reopened)


def _show(db: Connection, source: Source, key: int, given: Sequence[Given]) -> None:
    row = db.execute(select(tables.items).where(_item.key == key)).one()
    labels = [each.verdict for each in given if each.current]
    db.execute(update(tables.items).where(_item.key == key), overruled(source, row, labels))


def overruled(source: Source, row: Row[Any], labels: Sequence[Any]) -> dict[str, Any]:
    """The columns of a stored item under people's verdicts on its text, newest first."""
    columns = {"verdict": labels[0] if labels else None}
    if row.record is None:
        return columns
    return columns | item_rows.evidence(source, *_viewed(source, row, labels))


def _viewed(source: Source, row: Row[Any], labels: Sequence[Any]) -> tuple[Any, Item]:
    kind, (record, score) = kind_named(source.kind), item_rows.unpacked(source, row)
    modelled = kind.item(record, score)
    if not labels:
        return record, modelled
    newest, *others = (msgspec.convert(label, kind.verdict_type) for label in labels)
    corrected = newest.over(record, score)
    view = kind.marked(modelled if corrected == score else kind.item(record, corrected), newest)
    tags = [*view.tags, Tag("judged", "info")]
    tags += [Tag("disagreement", "warn")] * any(map(newest.contradicts, others))
    overturned = [f"The model said: {modelled.badge}"] * (view.badge != modelled.badge)
    return record, replace(view, tags=tags, facts=[*view.facts, *overturned])
