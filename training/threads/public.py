"""The public threads that we may train on, each shaped as its forum shows it."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evenhand.threads.model.branches import Branch, in_order, same_author, shape_of
from evenhand.threads.records import Thread

SETS = {
    "stackexchange": ("train", "unlabelled"),
    "thunderbird": ("support/thunderbird",),
    "openstreetmap": ("support/openstreetmap",),
    "ubuntu": ("support/ubuntu-chat",),
}


def threads(data: Path, name: str) -> Iterator[Thread]:
    """`data` is the folder that holds `threads/train.jsonl.gz`."""
    for stem in SETS[name]:
        with gzip.open(data / f"threads/{stem}.jsonl.gz") as lines:
            for line in lines:
                thread = msgspec.json.decode(line, type=Thread)
                yield _as_answers(thread) if name == "openstreetmap" else thread


def _as_answers(thread: Thread) -> Thread:
    """On that site only comments name a parent. Every other post answers the question."""
    opening, *rest = in_order(thread.posts)
    placed = (
        replace(post, kind="comment")
        if post.parent == opening.id
        else replace(post, parent=post.parent or opening.id)
        for post in rest
    )
    return replace(thread, posts=(opening, *placed))


def branches(thread: Thread) -> tuple[Branch, ...]:
    """A topic in which no post names a parent is one branch, from its first answer on."""
    opening, *rest = in_order(thread.posts)
    if not any(post.parent for post in rest):
        while rest and same_author(rest[0], opening):
            del rest[0]
        chain = [opening, *rest]
        rest = [replace(post, parent=chain[at].id) for at, post in enumerate(rest)]
    return shape_of(replace(thread, posts=(opening, *rest))).branches
