"""Labels as people write them, and from a table: threads' statuses and turns, answers' labels."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from evenhand.errors import InputError
from evenhand.files.labels import label_cells, relabelled
from evenhand.files.log import ReadLog
from evenhand.files.tables import Table
from evenhand.threads.model.branches import shape_of
from evenhand.threads.records import ALL_TURNS, LABELS, STATUSES, TURNS, BranchLabel, Thread

CODES: dict[str, BranchLabel] = dict(zip(("sa", "pa", "n", "pd", "sd"), LABELS, strict=True))
COLUMNS = ("label", "status", "turn")

_Label = tuple[str, Any]
"""What it labels, which is an "answer" or else the field of `Thread`, and its value."""
_SPELLINGS: dict[str, _Label] = {
    **{label: ("answer", label) for label in LABELS},
    **{code: ("answer", label) for code, label in CODES.items()},
    "silent": ("answer", None),
    **{status: ("label", status) for status in STATUSES},
    "announcement": ("label", "no_question"),
    **{turn: ("turn", turn) for turn in ALL_TURNS},
    "needs_staff": ("turn", "staff"),
}


def _spelt(value: object) -> _Label | None:
    """From `strong_agreement`, `Strong agreement`, `SA`, `No question` or `Staff's turn`."""
    if not isinstance(value, str):
        return None
    words = re.sub(r"(?:['\u2019]s)? turn$", "", value.strip().lower())
    return _SPELLINGS.get(re.sub(r"[\s-]+", "_", words))


def parse_label(text: str) -> BranchLabel:
    """An answer's label."""
    what, label = _spelt(text) or ("", None)
    if what != "answer" or label is None:
        raise ValueError(f"Write one of: {', '.join(LABELS)}.")
    return LABELS[LABELS.index(label)]


def own_labels(record: Mapping[str, Any], log: ReadLog) -> dict[str, Any]:
    """A thread's `label` and `turn`. A field so named may hold something else, such as "bug"."""
    fields: dict[str, Any] = {"label": None, "turn": None}
    for name in ("turn", "label"):
        if (found := _spelt(value := record.get(name))) and found[0] in fields:
            fields[found[0]] = found[1]
        elif value:
            log.count(f'thread(s) had a "{name}" that is no status or turn, which was not read')
    return fields


def with_labels(
    threads: Iterable[Thread], labels: str | os.PathLike[str], *, log: ReadLog | None = None
) -> Iterator[Thread]:
    """A status or a turn goes by its thread's id, and replaces the thread's own of both.

    An answer's label goes by its id, or by `THREAD/ANSWER` where answers' ids repeat.
    """
    log = log or ReadLog()
    of_threads, of_answers = _read(labels, log)
    threads_used: set[str] = set()
    answers_used: set[str] = set()
    for thread in threads:
        found = {}
        for branch in shape_of(thread).branches:
            full = f"{thread.id}/{branch.answer.id}"
            key = full if full in of_answers else branch.answer.id
            if key in answers_used:
                raise InputError(
                    f'{labels}: more than one answer has the id "{key}". '
                    f'Put the thread\'s id before it, as in "{full}".'
                )
            if key in of_answers:
                answers_used.add(key)
                found[branch.answer.id] = of_answers[key]
        if thread.id in threads_used:
            raise InputError(
                f'{labels}: more than one thread has the id "{thread.id}". '
                "Give one forum at a time, or put the labels in the records."
            )
        if given := of_threads.get(thread.id):
            threads_used.add(thread.id)
            thread = replace(thread, label=given.get("label"), turn=given.get("turn"))
        posts = (replace(post, label=found.get(post.id, post.label)) for post in thread.posts)
        yield replace(thread, posts=tuple(posts))
    log.count("labels match no answer's id", len(of_answers) - len(answers_used))
    log.count("statuses or turns match no thread's id", len(of_threads) - len(threads_used))


def _read(
    path: str | os.PathLike[str], log: ReadLog
) -> tuple[dict[str, dict[str, Any]], dict[str, BranchLabel | None]]:
    """Threads' fields and answers' labels, kept apart since the two can share an id."""
    of_threads: dict[str, dict[str, Any]] = {}
    of_answers: dict[str, BranchLabel | None] = {}
    cells = label_cells(path, COLUMNS, parse=_parse, log=log, choose=_columns)
    for place, key, (what, value) in cells:
        if what == "answer":
            agrees = of_answers.setdefault(key, value) == value
        else:
            fields = of_threads.setdefault(key, {})
            turn = TURNS.get(value, value)
            agrees = (
                fields.setdefault(what, value) == value and fields.setdefault("turn", turn) == turn
            )
        if not agrees:
            raise relabelled(place, key)
    return of_threads, of_answers


def _columns(table: Table) -> list[str]:
    """Beside a column of labels, one that holds none is the table's own, as a "status" may be."""
    named = [column for column in map(table.find, COLUMNS) if column]
    foreign = {
        column
        for column in named
        if (cells := table.filled(column)) and not any(map(_spelt, cells))
    }
    if all(column in foreign or not table.filled(column) for column in named):
        return named or [table.need(*COLUMNS)]
    return [column for column in named if column not in foreign]


def _parse(text: str) -> _Label:
    if found := _spelt(text):
        return found
    raise ValueError(
        f"For a thread, write a status ({', '.join(STATUSES)}) or a turn "
        f"({', '.join(ALL_TURNS)}). For an answer: {', '.join(LABELS)}."
    )
