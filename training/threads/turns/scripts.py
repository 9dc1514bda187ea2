"""Threads with a code for each post, as `GUIDE.md` describes: labelled, written or put together."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from evenhand.threads.model.branches import in_order, same_author
from evenhand.threads.model.prose import own_sentences
from evenhand.threads.records import Post, Thread
from training.threads import public

HERE = Path(__file__).parent
_WRITTEN = re.compile(r"([\w.-]+)(\*?)(?: >(\d+))? (\w\w)(!?): (.*)")


@dataclass(frozen=True)
class Script:
    source: str
    thread: Thread
    codes: Sequence[str]
    """They may stop before the thread does. `_` is an act that is not known."""

    @property
    def held_out(self) -> bool:
        """One thread in twelve is kept for choosing settings."""
        return self.source != "made" and zlib.crc32(self.thread.id.encode()) % 12 == 0

    def coded(self) -> list[tuple[Post, str]]:
        return list(zip(self.thread.posts, self.codes, strict=False))


def labelled(data: Path) -> Iterator[Script]:
    for name in public.SETS:
        lines = (HERE / f"labels/{name}.txt").read_text("utf-8").splitlines()
        codes = {line.split()[0]: line.split()[1:] for line in lines if not line.startswith("#")}
        for thread in public.threads(data, name):
            if thread.id in codes:
                yield Script(name, replace(thread, posts=in_order(thread.posts)), codes[thread.id])


def written() -> Iterator[Script]:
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
            yield Script("written", thread, codes)


def made(scripts: Sequence[Script]) -> Iterator[Script]:
    """Real posts in the places where our sets, whose sites discourage it, seldom have them."""
    rng = random.Random(0)
    asked = [s for s in scripts if not s.held_out and s.source != "ubuntu" and s.codes[0][0] == "q"]
    real = [each for each in asked if each.source != "written"]
    replies = [(s, post, code) for s in asked for post, code in s.coded()[1:]]
    me_too = [_key(post, code) for _, post, code in replies if code[0] == "m"]

    def some(found: list[Script], count: int) -> list[Script]:
        return rng.sample(found, min(count, len(found)))

    # A stranger turns up with a question of their own.
    for script in some(asked, 1100):
        cut = script.coded()[: rng.choice([1, 1, 2, 3, 4])]
        text, act = rng.choice(real or asked).thread.posts[0].text, "_"
        if me_too and rng.random() < 0.4:
            text, act = f"{rng.choice(me_too)} {text}", "m"
        post = Post(id="made", author="a stranger", text=text)
        yield _script(script, [*cut, (post, act + ("U" if cut[-1][1][1] == "U" else "O"))])
    # It is a stranger, and not the asker, who finds that the answer fails or asks about it.
    doubts = [
        _script(s, [*s.coded()[:2], (replace(post, author="a stranger"), code)])
        for s in asked
        for post, code in s.coded()[2:3]
        if code[:2] in ("xD", "qO") and same_author(post, s.thread.posts[0])
    ]
    yield from some(doubts, 350)
    # The asker adds the solution to the question itself.
    edited = []
    for script in asked:
        opening = script.thread.posts[0]
        for (_, before), (post, code) in pairwise(script.coded()):
            alone = before[1] in "UD" or (post.parent == opening.id and not post.kind)
            fix = post.text if len(post.text) < 300 else _key(post, code)
            if code[:2] == "sR" and same_author(post, opening) and alone and len(fix) > 40:
                lead = rng.choice(["", "", "", "Edit: ", "EDIT: ", "Update: ", "UPDATE - "])
                whole = replace(opening, text=f"{opening.text}\n\n{lead}{fix}")
                edited.append(_script(script, [(whole, "sR")]))
                break
    yield from some(edited, 450)


def _key(post: Post, code: str) -> str:
    offset = int(code[2:].rstrip("!") or 0)
    found = (each for each in own_sentences(post.text) if each.end > offset)
    return next((post.text[each.start : each.end] for each in found), post.text)


def _script(base: Script, coded: Sequence[tuple[Post, str]]) -> Script:
    posts = tuple(replace(post, created=None) for post, _ in coded)
    return Script("made", replace(base.thread, posts=posts), [code for _, code in coded])
