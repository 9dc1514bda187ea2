"""Evenhand's own JSON Lines, with times and labels as people write them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from evenhand.files.json import id_text, tidied, to_record
from evenhand.files.labels import parse_bool
from evenhand.files.log import ReadLog
from evenhand.threads.readers.labels import own_labels, parse_label
from evenhand.threads.readers.pieces import moment
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Thread

NAME = "Evenhand's thread records"


def matches(value: Mapping[str, Any]) -> bool:
    return isinstance(value.get("posts"), list)


def read(value: Mapping[str, Any], row: int | str, log: ReadLog) -> Thread:
    posts = value.get("posts")
    if isinstance(posts, list):
        posts = [
            _tidy(post, n, log) if isinstance(post, dict) else post
            for n, post in enumerate(posts, 1)
        ]
    fields = {
        **value,
        **own_labels(value, log),
        "posts": posts,
        "private": is_private(value) or None,
        "solved": _mark(value, "solved", log),
        "solved_at": moment(value.get("solved_at")),
    }
    if value.get("solved_at") and not fields["solved_at"]:
        log.count('thread(s) had a "solved_at" that is no time, which was not read')
    return to_record(fields, Thread, default_id=str(row))


def _mark(fields: Mapping[str, Any], name: str, log: ReadLog) -> bool | None:
    """A field so named may hold something else, such as the address of a writer's picture."""
    if (given := fields.get(name)) in (None, ""):
        return None
    try:
        return parse_bool(str(given).strip().lower())
    except ValueError:
        log.count(f'"{name}" field(s) held no yes or no, and were not read')
        return None


def _tidy(post: Mapping[str, Any], number: int, log: ReadLog) -> dict[str, Any]:
    """What cannot be tidied is left as it is, for the type check to name."""
    fields = {"id": str(number)} | {key: item for key, item in post.items() if item != ""}
    if "text" in post:
        fields["text"] = "" if post["text"] is None else post["text"]
    fields["private"] = is_private(post) or None
    fields |= {name: _mark(post, name, log) for name in ("solved", "picture")}
    fields["listed"] = None  # Only a list of staff may set it.
    for key in ("created", "accepted_at"):
        if when := moment(post.get(key)):
            fields[key] = when
    if isinstance(label := fields.get("label"), str):
        with suppress(ValueError):
            fields["label"] = parse_label(label)
    if isinstance(stance := fields.get("stance"), str):
        fields["stance"] = stance.strip().lower()
    if isinstance(parent := fields.get("parent"), str):
        fields["parent"] = id_text(parent)
    return tidied(fields, "parent", "author")
