"""Threads with a code for each post, as `GUIDE.md` describes: labelled or written."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from evenhand.threads.model.branches import in_order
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
