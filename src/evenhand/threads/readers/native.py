"""Evenhand's own JSON Lines, with times and labels as people write them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from evenhand.files.json import to_record
from evenhand.threads.readers.labels import parse_label
from evenhand.threads.readers.pieces import moment
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Thread

NAME = "Evenhand's thread records"


def matches(value: Mapping[str, Any]) -> bool:
    return isinstance(value.get("posts"), list)


def read(value: Mapping[str, Any], row: int | str) -> Thread:
    posts = value.get("posts")
    if isinstance(posts, list):
        posts = [
            _tidy(post, n) if isinstance(post, dict) else post for n, post in enumerate(posts, 1)
        ]
    tidied = {**value, "posts": posts, "private": is_private(value) or None}
    return to_record(tidied, Thread, default_id=str(row))


def _tidy(post: Mapping[str, Any], number: int) -> dict[str, Any]:
    """What cannot be tidied is left as it is, for the type check to name."""
    tidied = {"id": str(number)} | {key: item for key, item in post.items() if item != ""}
    if "text" in post:
        tidied["text"] = "" if post["text"] is None else post["text"]
    tidied["private"] = is_private(post) or None
    for key in ("created", "accepted_at"):
        if when := moment(post.get(key)):
            tidied[key] = when
    if isinstance(label := tidied.get("label"), str):
        with suppress(ValueError):
            tidied["label"] = parse_label(label)
    if isinstance(stance := tidied.get("stance"), str):
        tidied["stance"] = stance.strip().lower()
    return tidied
