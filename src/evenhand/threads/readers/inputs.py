"""Read threads from any forum's export. The format is told from the file itself."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evenhand import formats
from evenhand.errors import InputError
from evenhand.files import sniffing
from evenhand.files.disk import temporary_database
from evenhand.files.inputs import Inputs, UnpackedFile, unpack_all
from evenhand.files.json import plainly
from evenhand.files.log import ReadLog
from evenhand.files.remote import split_inputs
from evenhand.threads.readers import discourse, stackexchange
from evenhand.threads.readers.exports import FAULTS, read_file
from evenhand.threads.readers.join import Join
from evenhand.threads.readers.labels import with_labels
from evenhand.threads.readers.live import read_topics
from evenhand.threads.readers.pieces import Piece, assemble
from evenhand.threads.readers.preparation import ready_to_score
from evenhand.threads.readers.rosters import read_roster
from evenhand.threads.readers.staffing import ExportStaff, Roster
from evenhand.threads.records import Thread
from evenhand.threads.staff import names_in


def read_threads(
    inputs: Inputs,
    *,
    log: ReadLog | None = None,
    include_private: bool = False,
    labels: str | os.PathLike[str] | None = None,
    staff: str | os.PathLike[str] | Iterable[str] | None = None,
) -> Iterator[Thread]:
    """Threads from files, archives or a Discourse site. `labels` is a table of labels by id.

    The files of one folder or archive are one forum, so a thread's posts may be spread over them.
    `staff` is a file that lists the staff, or their names, beside those whom the forum marks.
    """
    log = log or ReadLog()
    if isinstance(staff, str | os.PathLike):
        roster = Roster(read_roster(staff, log), Path(staff))
    else:
        roster = Roster([names_in(entry) for entry in staff or ()])
    threads: Iterable[Thread] = (
        finished
        for thread in _joined(inputs, roster, log)
        for finished in ready_to_score(thread, log, include_private=include_private)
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
    staff: Iterable[str] = (),
    log: ReadLog | None = None,
) -> list[Thread]:
    """A Discourse topic, with all its posts in `post_stream.posts`, as it is to be scored.

    A megathread gives several threads and a private message none. Posts keep Discourse's ids.
    `site` is the forum's address, for links.
    """
    log = log or ReadLog()
    placed = {**topic, "category_name": category}
    thread = _topic(placed, site and site.rstrip("/"), Roster(list(map(names_in, staff))), log)
    return list(ready_to_score(thread, log, include_private=include_private)) if thread else []


def ties(file: UnpackedFile) -> list[str]:
    """Our own JSON Lines hold whole threads. Any other file may share some with its neighbours."""
    whole = file.suffix == ".jsonl" and sniffing.has_key(file, "posts")
    if whole and not sniffing.has_key(file, "post_stream"):
        return []
    return [stackexchange.dump_of(file)]


def _topic(
    topic: Mapping[str, Any], site: str | None, roster: Roster, log: ReadLog
) -> Thread | None:
    try:
        pieces = list(discourse.read(topic, log, site=site))
    except FAULTS as error:
        raise InputError(f"This is not a Discourse topic: {plainly(error)}.") from error
    staff = ExportStaff(roster)
    for piece in pieces:
        staff.learn(piece)
    thread = assemble(str(topic.get("id")), pieces, log)
    return staff.marked(thread) if thread else None


def _joined(inputs: Inputs, roster: Roster, log: ReadLog) -> Iterator[Thread]:
    urls, inputs = split_inputs(inputs)
    for site, topic in itertools.chain(*(read_topics(url, log) for url in urls)):
        if thread := _topic(topic, site, roster, log):
            yield thread
    with temporary_database() as database:
        join = Join(database)
        for folder, files in itertools.groupby(unpack_all(inputs, log), stackexchange.dump_of):
            tables, staff = set(), ExportStaff(roster)
            for file in itertools.filterfalse(roster.lies_in, files):
                tables.add(table := stackexchange.table_of(file))
                if table == "users" and roster.people:
                    for writer in stackexchange.writers(file, log):
                        staff.meet(writer)
                for found in read_file(file, log):
                    if isinstance(found, Piece):
                        staff.learn(found)
                        join.add(found)
                    else:
                        yield from join.drain(staff, log)
                        yield staff.marked(found)
            stackexchange.check_tables(set(filter(None, tables)), folder, log)
            yield from join.drain(staff, log)
    roster.report(log)
