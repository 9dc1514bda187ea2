"""Tell which kind a file belongs to, so that the wrong command can name the right one."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from evenhand.errors import InputError, NoRecords
from evenhand.files.archives import is_model
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source

T = TypeVar("T")

_DESCRIPTIONS = {"edits": "wiki edits", "threads": "forum threads", "reviews": "reviews"}
_XML_ROOT = re.compile(
    r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!(?i:DOCTYPE)\s+)?(?:\w+:)?(\w+)", re.DOTALL
)
_POSTS = re.compile(r'(?<!\\)"posts"\s*:\s*\[')
_JSON_PART = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*:)?|[{}]')
_FORUM_KEYS = (
    ("post_stream|latest_posts|comment_thread_id|commentable_id|privatereplyto",),
    ("conversation_id|root", "reply[_-]to|speaker"),
    ("history", "children|subject", "nr|uid|anon|folders"),
    ("thread_id", "parent_id|subject", "type"),
    ("discussion", "parent", "message"),
    ("kind", "children", "subreddit"),
    ("number", "answers|comments", "document|private|is_private|endorsed|staff_only"),
)
"""For each forum's JSON, patterns of the keys that it has together."""
_REVIEW_KEYS = r"(?i:stars?|(?:star ?)?rating|review[\w ]*)"
_OUTPUT_FIELDS = (
    {"id", "probability", "flagged", "reasons"},
    {"id", "status", "clarity", "priority"},
    {"id", "segments", "columns"},
    {"id", "aspect", "sentiment", "confidence", "segment"},
    {"id", "model", "persona", "score", "verdict"},
    {"model", "micro_f1", "macro_f1"},
)
"""What the scores of each kind, an audit's and an evaluation have as their keys or columns."""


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
        if _POSTS.search(source.start) or any(
            all(has_key(source, names) for names in keys) for keys in _FORUM_KEYS
        ):
            return "threads"
        own_text = "text" in _first_fields(source)
        return "reviews" if own_text or has_key(source, _REVIEW_KEYS) else None
    header = _first_fields(source)
    if {"discussion", "parent", "message"} <= header:
        return "threads"
    if {"old_text", "new_text"} <= header:
        return "edits"
    tabular = source.suffix in (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
    return "reviews" if tabular else None


def is_output(source: Source, columns: Iterable[str] = ()) -> bool:
    """Whether Evenhand wrote this. Parquet shows that only by its ``columns``."""
    if xml_root(source) == "html":
        return " · Evenhand</title>" in source.start
    fields = set(columns) or _first_fields(source)
    audit = "models" in fields and has_key(source, "most_moved|personas")
    return audit or is_model(source.head) or any(each <= fields for each in _OUTPUT_FIELDS)


def _first_fields(source: Source) -> set[str]:
    """The keys of the first JSON object itself, or else the first line's words."""
    if not is_json(source):
        return set(re.findall(r"\w+", source.start.partition("\n")[0].lower()))
    fields, depth = set(), 0
    for part in _JSON_PART.finditer(source.start):
        depth += (part[0] == "{") - (part[0] == "}")
        if part[2] and depth == 1:
            fields.add(part[1])
        elif not depth:
            break
    return fields


def leave_output(source: Source, log: ReadLog) -> None:
    """Our own output is no input, though it often lies beside one."""
    if source.named:
        raise InputError(
            f"{source.name} is an output of Evenhand. Give the file that it came from."
        )
    log.leave_out("earlier output(s) of Evenhand")


def refuse(source: Source, kind: str, log: ReadLog) -> None:
    """Deal with a file that the reader for ``kind`` cannot use.

    A file that the user named is an error. One that only lay in a folder or an archive is passed
    over with a warning, and ``some`` raises that as the error if nothing else was readable.
    """
    if is_output(source):
        leave_output(source, log)
        return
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
    log.pass_over(message)


def some(records: Iterable[T], kind: str, log: ReadLog) -> Iterator[T]:
    """Pass ``records`` through, and raise an error that gives the causes if there were none."""
    empty = True
    for record in records:
        empty = False
        yield record
    if empty:
        raise NoRecords("\n".join([f"Found no {_DESCRIPTIONS[kind]} to read.", *log.lines()]))
