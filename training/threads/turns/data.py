"""The threads that the turn model learns from, with a label on each post. See `GUIDE.md`."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from evenhand.threads.model.branches import in_order, person, shape_of
from evenhand.threads.model.layers import Texts
from evenhand.threads.model.turns import ACTS
from evenhand.threads.model.views import View, excerpt, view_of
from evenhand.threads.records import STATUSES, Post, Thread
from training.threads import public

HERE = Path(__file__).parent
ACT_CODES = dict(zip("qwmbdxafrptscni", range(len(ACTS)), strict=True))
STATUS_CODES = dict(zip("RODCUN", range(len(STATUSES)), strict=True))
NEXT = ("nobody", "asker", "returning", "newcomer")
"""Who really wrote the next post. It costs no labelling, and says much about whose turn it was."""
UNKNOWN = -100
REPLY_CHARACTERS = 700
_CODE = re.compile(r"(\w)(\w)(\d*)(!?)")
_WRITTEN = re.compile(r"([\w.-]+)(\*?)(?: >(\d+))? (\w\w)(!?): (.*)")


@dataclass(frozen=True)
class Lesson:
    source: str
    view: View
    targets: np.ndarray
    """A row a post: its act, status, key sentence, vagueness and who wrote next, or `UNKNOWN`."""
    held_out: bool
    """One thread in twelve is kept for choosing settings."""


def load(data: Path) -> list[Lesson]:
    return [*labelled(data), *written()]


def labelled(data: Path) -> Iterator[Lesson]:
    for name in public.SETS:
        lines = (HERE / f"labels/{name}.txt").read_text("utf-8").splitlines()
        codes = {line.split()[0]: line.split()[1:] for line in lines if not line.startswith("#")}
        for thread in public.threads(data, name):
            if thread.id in codes:
                yield _lesson(name, thread, codes[thread.id])


def written() -> Iterator[Lesson]:
    for path in sorted(HERE.glob("examples/*.txt")):
        for block in re.split(r"\n\s*\n", path.read_text("utf-8").strip()):
            title, *lines = block.split("\n")
            posts, codes = [], []
            for number, line in enumerate(lines, 1):
                found = _WRITTEN.fullmatch(line)
                assert found, f"{path.name}: {line}"
                author, staff, parent, code, vague, text = found.groups()
                text = text.replace("\\n", "\n")
                # A caret that follows a letter or a bracket is a power, not the key's mark.
                key = re.search(r"(?<!\S)\^(?=[^\s^])", text)
                text = text[: key.start()] + text[key.end() :] if key else text
                posts.append(
                    Post(id=str(number), parent=parent, author=author, text=text, staff=bool(staff))
                )
                codes.append(f"{code}{key.start() if key else 0}{vague}")
            title = title.lstrip("# ")
            thread = Thread(id=title + posts[0].text, title=title, posts=tuple(posts))
            yield _lesson("written", thread, codes)


def _lesson(source: str, thread: Thread, codes: Sequence[str]) -> Lesson:
    """The labels may stop before the thread does."""
    posts = in_order(thread.posts)
    view = view_of(thread.title, shape_of(replace(thread, posts=posts[: len(codes)])), Texts())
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
        then = UNKNOWN if source == "written" else _next(posts, places[post.id])
        targets.append(
            [ACT_CODES[act], STATUS_CODES[status], next(keys, UNKNOWN), bool(vague), then]
        )
    view = replace(view, sentences=sentences, utterances=utterances)
    return Lesson(source, view, np.array(targets), zlib.crc32(thread.id.encode()) % 12 == 0)


def _next(posts: Sequence[Post], at: int) -> int:
    writers = [person(post) for post in posts[: at + 2]]
    if at + 1 == len(posts):
        return NEXT.index("nobody")
    if writers[-1] == writers[0]:
        return NEXT.index("asker")
    return NEXT.index("returning" if writers[-1] in writers[:-1] else "newcomer")
