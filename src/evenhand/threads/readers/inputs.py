"""Read threads from any forum's export. The format is told from the file itself."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from evenhand import formats
from evenhand.errors import InputError
from evenhand.files import sniffing
from evenhand.files.disk import temporary_database
from evenhand.files.inputs import Inputs, UnpackedFile, unpack_all
from evenhand.files.json import plainly
from evenhand.files.log import ReadLog
from evenhand.files.remote import split_inputs
from evenhand.threads.readers import discourse, piazza, stackexchange
from evenhand.threads.readers.exports import FAULTS, read_file
from evenhand.threads.readers.labels import with_labels
from evenhand.threads.readers.live import read_topics
from evenhand.threads.readers.pieces import Join, Piece, assemble
from evenhand.threads.readers.preparation import ready_to_score
from evenhand.threads.records import Thread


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
        for finished in ready_to_score(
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
    thread = _topic({**topic, "category_name": category}, site and site.rstrip("/"), log)
    return list(ready_to_score(thread, log, include_private=include_private)) if thread else []


def ties(file: UnpackedFile) -> list[str]:
    """Our own JSON Lines hold whole threads. Any other file may share some with its neighbours."""
    whole = file.suffix == ".jsonl" and sniffing.has_key(file, "posts")
    if whole and not sniffing.has_key(file, "post_stream"):
        return []
    return [stackexchange.dump_of(file)]


def _topic(topic: Mapping[str, Any], site: str | None, log: ReadLog) -> Thread | None:
    try:
        pieces = list(discourse.read(topic, log, site=site))
    except FAULTS as error:
        raise InputError(f"This is not a Discourse topic: {plainly(error)}.") from error
    return assemble(str(topic.get("id")), pieces, log)


def _joined(inputs: Inputs, log: ReadLog) -> Iterator[Thread]:
    urls, inputs = split_inputs(inputs)
    for site, topic in itertools.chain(*(read_topics(url, log) for url in urls)):
        if thread := _topic(topic, site, log):
            yield thread
    with temporary_database() as database:
        join = Join(database)
        for folder, files in itertools.groupby(unpack_all(inputs, log), stackexchange.dump_of):
            tables = set()
            for file in files:
                tables.add(stackexchange.table_of(file))
                for found in read_file(file, log):
                    if isinstance(found, Piece):
                        join.add(found)
                    else:
                        yield from join.drain(log)
                        yield found
            stackexchange.check_tables(set(filter(None, tables)), folder, log)
            yield from join.drain(log)
