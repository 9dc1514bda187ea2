"""Which forum a file comes from, told only by what is particular to that forum's format."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import msgspec

from evenhand import formats
from evenhand.errors import InputError
from evenhand.files import sniffing
from evenhand.files.inputs import UnpackedFile
from evenhand.files.json import json_document, json_objects, plainly
from evenhand.files.log import ReadLog
from evenhand.files.tables import is_table, read_table
from evenhand.threads.readers import (
    convokit,
    discourse,
    ed,
    github,
    moodle,
    native,
    openedx,
    piazza,
    reddit,
    stackexchange,
)
from evenhand.threads.readers.pieces import Piece
from evenhand.threads.records import Thread

FAULTS = (InputError, ValueError, msgspec.ValidationError, RecursionError)
_FORUMS = (native, discourse, openedx, reddit, convokit, piazza, ed, moodle, github)
_OBJECTS_TRIED = 20
_MOST_HELD = 10_000
"""How many records may pass before one has text."""

_Object = tuple[str, int, Mapping[str, Any]]
_Found = Iterator[Thread | Piece]


def read_file(file: UnpackedFile, log: ReadLog) -> _Found:
    """A file's whole threads, or its pieces of threads. A file of no forum is refused."""
    name = PurePosixPath(file.name).name
    if table := stackexchange.table_of(file):
        if table not in stackexchange.UNUSED_TABLES:
            yield from _with_text(stackexchange.read(file, log), stackexchange.NAME, file, log)
    elif name == "conversations.json" and formats.kind_of(file) != "threads":
        yield from convokit.titles(json_document(file))
    elif file.named or name not in convokit.UNUSED_FILES or formats.kind_of(file):
        yield from _from_objects(file, log)


def _from_objects(file: UnpackedFile, log: ReadLog) -> _Found:
    skipped = log.skipped
    try:
        objects = _objects(file, log)
        first = list(itertools.islice(objects, _OBJECTS_TRIED))
    except InputError as error:
        formats.unusable(error, file, log)
        return
    if forum := next(filter(None, (_forum(value) for _, _, value in first)), None):
        found = _read(itertools.chain(first, objects), forum, file, log)
        yield from _with_text(found, forum.NAME, file, log)
    elif file.start.strip() == "[]" and not file.named:
        log.leave_out("empty list(s)")
    # If no line could be parsed, the log has the cause, and the format is not it.
    elif first or log.skipped == skipped:
        formats.refuse(file, "threads", log)


def _objects(file: UnpackedFile, log: ReadLog) -> Iterator[_Object]:
    if sniffing.is_json(file):
        return json_objects(file, log)
    if is_table(file) and (file.suffix not in ("", ".txt") or formats.kind_of(file)):
        return ((row.place, row.number, row.cells) for row in read_table(file, log).rows)
    return iter(())


def _forum(value: Mapping[str, Any]) -> Any:
    return next((forum for forum in _FORUMS if forum.matches(value)), None)


def _read(objects: Iterator[_Object], first: Any, file: UnpackedFile, log: ReadLog) -> _Found:
    for place, row, value in objects:
        try:
            # GitHub saves only the fields that were asked for, so few records need show its mark.
            if (forum := first if first is github else _forum(value)) is github:
                yield from list(github.read(value, log, file, row))
            elif forum is native:
                log.numbered += value.get("id") is None
                yield native.read(value, file.row_id(row), log)
            elif forum:
                yield from list(forum.read(value, log))
            else:
                log.skip(place, "it lacks the fields that the file's other records have")
        except FAULTS as error:
            log.skip(place, plainly(error))


def _with_text(found: _Found, name: str, file: UnpackedFile, log: ReadLog) -> _Found:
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
        message = f"{file.name} looks like {name}, but none of its posts has any text."
        formats.unusable(
            InputError(f"{message} Export it again, with the posts' bodies."), file, log
        )
    else:
        log.read_as(name)
        yield from itertools.chain(held, found)
