"""Read threads from any forum's export. The format is told from the file itself."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import msgspec

from evenhand.errors import InputError
from evenhand.files import formats
from evenhand.files.json import json_document, json_objects
from evenhand.files.log import ReadLog
from evenhand.files.remote import split_inputs
from evenhand.files.sources import Inputs, Source, sources
from evenhand.files.spill import spill
from evenhand.files.tables import is_table, read_table
from evenhand.threads.labels import with_labels
from evenhand.threads.live import read_topics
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
from evenhand.threads.readers.finishing import finish
from evenhand.threads.readers.pieces import Join, Piece, assemble
from evenhand.threads.records import Thread

_FORUMS = (discourse, openedx, reddit, convokit, piazza, ed, moodle)
_FAULTS = (InputError, ValueError, msgspec.ValidationError, RecursionError)


def read_threads(
    inputs: Inputs,
    *,
    log: ReadLog | None = None,
    include_private: bool = False,
    labels: str | os.PathLike[str] | None = None,
) -> Iterator[Thread]:
    """Threads from files, archives or a Discourse site. `labels` is a table of answers' labels.

    The files of one folder or archive are one forum, so a thread's posts may be spread over them.
    """
    log = log or ReadLog()
    threads: Iterable[Thread] = (
        finished
        for thread in _joined(inputs, log)
        for finished in finish(
            piazza.place_follow_ups(thread), log, include_private=include_private
        )
    )
    if labels:
        threads = with_labels(threads, labels, log=log)
    return formats.some(threads, "threads", log)


def discourse_threads(
    topic: Mapping[str, Any],
    *,
    site: str | None = None,
    category: str | None = None,
    include_private: bool = False,
    log: ReadLog | None = None,
) -> list[Thread]:
    """A Discourse topic, with all its posts in `post_stream.posts`, as it is to be scored.

    A megathread gives several threads and a private message none. Posts keep Discourse's ids.
    `site` is the forum's address, for links.
    """
    log = log or ReadLog()
    try:
        named = {**topic, "category_name": category}
        pieces = list(discourse.read(named, log, site=site.rstrip("/") if site else None))
    except _FAULTS as error:
        raise InputError(f"This is not a Discourse topic: {error}") from error
    thread = assemble(str(topic.get("id")), pieces)
    return list(finish(thread, log, include_private=include_private)) if thread else []


def ties(source: Source) -> list[str]:
    """Our own JSON Lines hold whole threads. Any other file may share some with its neighbours."""
    whole = source.suffix == ".jsonl" and formats.has_key(source, "posts")
    return [] if whole and not formats.has_key(source, "post_stream") else [source.folder]


def _joined(inputs: Inputs, log: ReadLog) -> Iterator[Thread]:
    urls, inputs = split_inputs(inputs)
    for site, topic in itertools.chain(*(read_topics(url, log) for url in urls)):
        if thread := assemble(str(topic["id"]), list(discourse.read(topic, log, site=site))):
            yield thread
    with spill() as database:
        join = Join(database)
        for folder, files in itertools.groupby(sources(inputs, log), lambda source: source.folder):
            tables = set()
            for source in files:
                tables.add(stackexchange.table_of(source))
                for found in _read(source, log):
                    if isinstance(found, Piece):
                        join.add(found)
                    else:
                        yield from join.drain(log)
                        yield found
            stackexchange.check_tables(set(filter(None, tables)), folder, log)
            yield from join.drain(log)


def _read(source: Source, log: ReadLog) -> Iterator[Thread | Piece]:
    name = PurePosixPath(source.name).name
    if stackexchange.table_of(source):
        yield from stackexchange.read(source, log)
    elif name in convokit.UNUSED_FILES and not source.named and not formats.kind_of(source):
        return
    elif name == "conversations.json" and formats.kind_of(source) != "threads":
        yield from convokit.titles(json_document(source))
    else:
        for place, row, value in _objects(source, log):
            try:
                forum = None if "posts" in value else _forum(value)
                log.numbered += not forum and value.get("id") is None
                yield from list(forum.read(value, log)) if forum else [contract.read(value, row)]
            except _FAULTS as error:
                deep = isinstance(error, RecursionError)
                log.skip(place, "nested too deeply" if deep else str(error).replace("`$.", "`"))


def _forum(value: Mapping[str, Any]) -> Any:
    return next((forum for forum in _FORUMS if forum.matches(value)), None)


def _objects(source: Source, log: ReadLog) -> Iterator[tuple[str, int, Mapping[str, Any]]]:
    """The objects or rows of a file that holds threads. Any other file is refused."""
    objects: Iterator[tuple[str, int, Mapping[str, Any]]] = iter(())
    try:
        if formats.is_json(source):
            objects = json_objects(source, log)
        elif is_table(source) and (source.suffix not in ("", ".txt") or formats.kind_of(source)):
            objects = ((row.place, row.number, row.cells) for row in read_table(source, log).rows)
        first = list(itertools.islice(objects, 1))
    except InputError as error:
        if source.named:
            raise
        log.warn(f"Passed over: {error}")
        return
    if formats.kind_of(source) == "threads" or any(_forum(value) for _, _, value in first):
        yield from itertools.chain(first, objects)
    else:
        formats.refuse(source, "threads", log)
