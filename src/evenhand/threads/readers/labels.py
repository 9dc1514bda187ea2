"""Branch labels from a table, for threads that carry none."""

import os
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from evenhand.errors import InputError
from evenhand.files.labels import read_labels
from evenhand.files.log import ReadLog
from evenhand.threads.model.branches import shape_of
from evenhand.threads.records import LABELS, BranchLabel, Thread

CODES: dict[str, BranchLabel] = dict(zip(("sa", "pa", "n", "pd", "sd"), LABELS, strict=True))


def parse_label(text: str) -> BranchLabel:
    """A label as people write it: `strong_agreement`, `Strong agreement` or `SA`."""
    key = re.sub(r"[\s-]+", "_", text.strip().lower())
    if label := CODES.get(key) or next((label for label in LABELS if label == key), None):
        return label
    raise ValueError(f"Write one of: {', '.join(LABELS)}.")


def with_labels(
    threads: Iterable[Thread], labels: str | os.PathLike[str], *, log: ReadLog | None = None
) -> Iterator[Thread]:
    """An id in the table is an answer's, or `THREAD/ANSWER` where answers' ids repeat."""
    log = log or ReadLog()
    by_id = read_labels(labels, "label", parse=_parse_or_silent, log=log)
    used: set[str] = set()
    for thread in threads:
        found = {}
        for branch in shape_of(thread).branches:
            full = f"{thread.id}/{branch.answer.id}"
            key = full if full in by_id else branch.answer.id
            if key in used:
                raise InputError(
                    f'{labels}: more than one answer has the id "{key}". '
                    f'Put the thread\'s id before it, as in "{full}".'
                )
            if key in by_id:
                used.add(key)
                found[branch.answer.id] = by_id[key]
        posts = (replace(post, label=found.get(post.id, post.label)) for post in thread.posts)
        yield replace(thread, posts=tuple(posts))
    log.count("labels match no answer's id", len(by_id) - len(used))


def _parse_or_silent(text: str) -> BranchLabel | None:
    return None if text == "silent" else parse_label(text)
