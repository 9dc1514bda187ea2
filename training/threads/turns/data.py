"""The threads that the turn model learns from, as it sees them, with what it should say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from evenhand.threads.model.branches import person, shape_of
from evenhand.threads.model.layers import Texts
from evenhand.threads.model.turns import ACTS
from evenhand.threads.model.views import View, excerpt, view_of
from evenhand.threads.records import STATUSES, Post
from training.threads.turns.made import made
from training.threads.turns.scripts import Script, labelled, written

ACT_CODES = dict(zip("qwmbdxafrptscni", range(len(ACTS)), strict=True))
STATUS_CODES = dict(zip("RODCUN", range(len(STATUSES)), strict=True))
NEXT = ("nobody", "asker", "returning", "newcomer")
"""Who really wrote the next post. It costs no labelling, and says much about whose turn it was."""
UNKNOWN = -100
REPLY_CHARACTERS = 700
_CODE = re.compile(r"(\w)(\w)(\d*)(!?)")


@dataclass(frozen=True)
class Lesson:
    source: str
    view: View
    targets: np.ndarray
    """A row a post: its act, status, key sentence, vagueness and who wrote next, or `UNKNOWN`."""
    held_out: bool


def load(data: Path) -> list[Lesson]:
    scripts = [*labelled(data), *written()]
    return [lesson_of(script) for script in (*scripts, *made(scripts))]


def lesson_of(script: Script) -> Lesson:
    source, thread, codes, posts = script.source, script.thread, script.codes, script.thread.posts
    view = view_of(thread, shape_of(replace(thread, posts=posts[: len(codes)])), Texts())
    sentences = tuple(excerpt(each, REPLY_CHARACTERS) for each in view.sentences)
    utterances = tuple(
        (role, tuple(sentence.words for sentence in each))
        for (role, _), each in zip(view.utterances, sentences, strict=True)
    )
    places = {post.id: at for at, post in enumerate(posts)}
    targets = []
    for post, own in zip(view.posts, sentences, strict=True):
        found = _CODE.fullmatch(codes[places[post.id]])
        assert found, thread.id
        act, status, offset, vague = found.groups()
        keys = (at for at, each in enumerate(own) if each.start <= int(offset or -1) < each.end)
        then = UNKNOWN if source in ("written", "made") else _next(posts, places[post.id])
        targets.append(
            [
                ACT_CODES.get(act, UNKNOWN),
                STATUS_CODES[status],
                next(keys, UNKNOWN),
                bool(vague),
                then,
            ]
        )
    view = replace(view, sentences=sentences, utterances=utterances)
    return Lesson(source, view, np.array(targets), script.held_out)


def _next(posts: Sequence[Post], at: int) -> int:
    writers = [person(post) for post in posts[: at + 2]]
    if at + 1 == len(posts):
        return NEXT.index("nobody")
    if writers[-1] == writers[0]:
        return NEXT.index("asker")
    return NEXT.index("returning" if writers[-1] in writers[:-1] else "newcomer")
