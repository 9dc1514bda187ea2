"""Tell which kind a file belongs to, so that the wrong command can name the right one."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from evenhand.errors import InputError, NoRecords
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source

T = TypeVar("T")

_DESCRIPTIONS = {"edits": "wiki edits", "threads": "forum threads", "reviews": "reviews"}
_XML_ROOT = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!DOCTYPE\s+)?(?:\w+:)?(\w+)", re.DOTALL)
_THREAD_KEYS = (
    "posts|post_stream|conversation_id|comment_thread_id|commentable_id|thread_id|privatereplyto"
    "|subreddit|answers"
)


def xml_root(source: Source) -> str | None:
    """The name of the root element in lower case, or None if this is not XML."""
    found = _XML_ROOT.match(source.start)
    return found[1].lower() if found else None


def is_json(source: Source) -> bool:
    """Whether this looks like JSON or JSON Lines."""
    return bool(re.match(r'(?:\[\s*)*(?:\{\s*["}]|\])', source.start)) or (
        source.suffix in (".json", ".jsonl", ".ndjson") and bool(source.start)
    )


def has_key(source: Source, names: str) -> bool:
    """Whether the head of a JSON file holds a key that matches the pattern ``names``."""
    return bool(re.search(rf'(?<!\\)"(?:{names})"\s*:', source.start))


def kind_of(source: Source) -> str | None:
    """The kind that a file's head shows it to be, if it shows one."""
    if root := xml_root(source):
        return {"mediawiki": "edits", "posts": "threads", "comments": "threads"}.get(root)
    if is_json(source):
        if has_key(source, "old_text|new_text"):
            return "edits"
        if has_key(source, _THREAD_KEYS) or (
            has_key(source, "history") and has_key(source, "children|subject")
        ):
            return "threads"
        return "reviews" if has_key(source, r"(?i:text|starRating|review\w*)") else None
    header = set(re.findall(r"\w+", source.start.partition("\n")[0].lower()))
    if {"discussion", "parent", "message"} <= header:
        return "threads"
    if {"old_text", "new_text"} <= header:
        return "edits"
    tabular = source.suffix in (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
    return "reviews" if tabular else None


def refuse(source: Source, kind: str, log: ReadLog) -> None:
    """Deal with a file that the reader for ``kind`` cannot use.

    A file that the user named is an error. One that only lay in a folder or an archive is passed
    over with a warning, and ``some`` raises that as the error if nothing else was readable.
    """
    actual = kind_of(source)
    if not source.start:
        message = f"{source.name} is empty."
    elif actual and actual != kind:
        message = (
            f"{source.name} seems to hold {_DESCRIPTIONS[actual]}, not {_DESCRIPTIONS[kind]}. "
            f"Try: evenhand {actual} score"
        )
    else:
        message = (
            f"{source.name} is in no format that we read {_DESCRIPTIONS[kind]} from. "
            f"See: evenhand {kind} --help"
        )
    if source.named:
        raise InputError(message)
    log.warn(f"Passed over: {message}")


def some(records: Iterable[T], kind: str, log: ReadLog) -> Iterator[T]:
    """Pass ``records`` through, and raise an error that gives the causes if there were none."""
    empty = True
    for record in records:
        empty = False
        yield record
    if empty:
        raise NoRecords("\n".join([f"Found no {_DESCRIPTIONS[kind]} to read.", *log.lines()]))
