"""Evenhand's own JSON Lines, with times and labels as people write them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from evenhand.files.json import id_text, tidied, to_record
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
            _tidy(post, n) if isinstance(post, dict) else post for n, post in enumerate(posts, 1)
        ]
    fields = {
        **value,
        **own_labels(value, log),
        "posts": posts,
        "private": is_private(value) or None,
        "solved": None if value.get("solved") == "" else value.get("solved"),
        "solved_at": moment(value.get("solved_at")) or value.get("solved_at") or None,
    }
    return to_record(fields, Thread, default_id=str(row))


def _tidy(post: Mapping[str, Any], number: int) -> dict[str, Any]:
    """What cannot be tidied is left as it is, for the type check to name."""
    fields = {"id": str(number)} | {key: item for key, item in post.items() if item != ""}
    if "text" in post:
        fields["text"] = "" if post["text"] is None else post["text"]
    fields["private"] = is_private(post) or None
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
