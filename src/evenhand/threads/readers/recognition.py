"""Which forum a file comes from, told only by what is particular to that forum's format."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import msgspec

from evenhand.errors import InputError
from evenhand.files import formats
from evenhand.files.json import json_document, json_objects
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source
from evenhand.files.tables import is_table, read_table
from evenhand.files.validation import plainly
from evenhand.threads.readers import (
    contract,
    convokit,
    discourse,
    ed,
    moodle,
    openedx,
    piazza,
    reddit,
    stackexchange,
)
from evenhand.threads.readers.pieces import Piece
from evenhand.threads.records import Thread

FAULTS = (InputError, ValueError, msgspec.ValidationError, RecursionError)
_FORUMS = (contract, discourse, openedx, reddit, convokit, piazza, ed, moodle)
_OBJECTS_TRIED = 20
_MOST_HELD = 10_000
"""How many records may pass before one has text."""

_Object = tuple[str, int, Mapping[str, Any]]
_Found = Iterator[Thread | Piece]


def read_file(source: Source, log: ReadLog) -> _Found:
    """A file's whole threads, or its pieces of threads. A file of no forum is refused."""
    name = PurePosixPath(source.name).name
    if table := stackexchange.table_of(source):
        if table not in stackexchange.UNUSED_TABLES:
            yield from _with_text(stackexchange.read(source, log), stackexchange.NAME, source, log)
    elif name == "conversations.json" and formats.kind_of(source) != "threads":
        yield from convokit.titles(json_document(source))
    elif source.named or name not in convokit.UNUSED_FILES or formats.kind_of(source):
        yield from _from_objects(source, log)


def _from_objects(source: Source, log: ReadLog) -> _Found:
    skipped = log.skipped
    try:
        objects = _objects(source, log)
        first = list(itertools.islice(objects, _OBJECTS_TRIED))
    except InputError as error:
        _refuse(error, source, log)
        return
    if forum := next(filter(None, (_forum(value) for _, _, value in first)), None):
        found = _read(itertools.chain(first, objects), source, log)
        yield from _with_text(found, forum.NAME, source, log)
    # If no line could be parsed, the log has the cause, and the format is not it.
    elif first or log.skipped == skipped:
        formats.refuse(source, "threads", log)


def _objects(source: Source, log: ReadLog) -> Iterator[_Object]:
    if formats.is_json(source):
        return json_objects(source, log)
    if is_table(source) and (source.suffix not in ("", ".txt") or formats.kind_of(source)):
        return ((row.place, row.number, row.cells) for row in read_table(source, log).rows)
    return iter(())


def _forum(value: Mapping[str, Any]) -> Any:
    return next((forum for forum in _FORUMS if forum.matches(value)), None)


def _read(objects: Iterator[_Object], source: Source, log: ReadLog) -> _Found:
    for place, row, value in objects:
        try:
            if (forum := _forum(value)) is contract:
                log.numbered += value.get("id") is None
                yield contract.read(value, source.row_id(row))
            elif forum:
                yield from list(forum.read(value, log))
            else:
                log.skip(place, "it lacks the fields that the file's other records have")
        except FAULTS as error:
            log.skip(place, plainly(error))


def _with_text(found: _Found, name: str, source: Source, log: ReadLog) -> _Found:
    """Holds posts back until one has text. If none has, we mistook the file, or it lost them."""
    held, empty = [], 0
    for each in found:
        held.append(each)
        posts = each.posts if isinstance(each, Thread) else [each.post] if each.post else []
        if any(post.text.strip() for post in posts):
            empty = 0
            break
        empty += sum(post.kind != "deleted" for post in posts)
        if len(held) > _MOST_HELD:
            break
    if empty:
        message = f"{source.name} looks like {name}, but none of its posts has any text."
        _refuse(InputError(f"{message} Export it again, with the posts' bodies."), source, log)
    else:
        log.read_as(name)
        yield from itertools.chain(held, found)


def _refuse(error: InputError, source: Source, log: ReadLog) -> None:
    if source.named:
        raise error
    log.pass_over(str(error))
