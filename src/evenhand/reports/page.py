"""The self-contained HTML report.

Items travel as gzipped JSON, in chunks that the page unpacks only when it shows or searches them.
That keeps a report of 100,000 items small, and as quick to open as one of ten. After each chunk
come its items' search terms.
"""

import base64
import gzip
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from evenhand import __version__
from evenhand.evidence import Item, Panel, grouping, groups_in
from evenhand.files.disk import temporary_database
from evenhand.learning.scorer import batched
from evenhand.reports import search
from evenhand.text.stems import stems

STATIC = Path(__file__).parent / "static"
CHUNK_ITEMS = 500
MAX_TAGS = 200
_SCRIPTS = ("dom", "evidence", "panels", "stem", "search", "report")


@dataclass(frozen=True)
class Ranking:
    count: int
    tags: Counter[str]
    items: Iterator[bytes]
    """Each item as JSON, highest rank first, and in input order among equals."""


@contextmanager
def ranked(items: Iterable[Item]) -> Iterator[Ranking]:
    """Sort the items on disk."""
    tags: Counter[str] = Counter()

    def rows() -> Iterator[tuple[float, bytes]]:
        for item in items:
            tags.update({tag.text: 1 for tag in item.tags})
            yield item.rank, msgspec.json.encode(item)

    with temporary_database() as database:
        database.execute("CREATE TABLE items (rank REAL, json BLOB)")
        count = database.executemany("INSERT INTO items VALUES (?, ?)", rows()).rowcount
        database.execute("CREATE INDEX by_rank ON items (rank DESC)")
        found = database.execute("SELECT json FROM items ORDER BY rank DESC, rowid")
        yield Ranking(count, tags, (row[0] for row in found))


def write_page(
    file: IO[bytes],
    *,
    title: str,
    subtitle: str = "",
    panels: Sequence[Panel],
    ranking: Ranking | None = None,
    noun: str = "items",
    notes: Sequence[str] = (),
    about: Sequence[Panel] = (),
) -> None:
    """Write a summary of ``panels``, then any ranked items, then ``about``, folded away."""
    from jinja2 import Environment, FileSystemLoader

    style = joined(STATIC / f"{name}.css" for name in ("base", "evidence", "panels", "report"))
    script = joined(STATIC / f"{name}.js" for name in _SCRIPTS)
    groups = groups_in(panels)
    tags = ranking.tags + Counter({g.tag: len(g.members) for g in groups}) if ranking else Counter()
    grouped = grouping(groups)
    page = {
        "panels": panels,
        "about": about,
        "noun": noun,
        "count": ranking.count if ranking else 0,
        "tags": tags.most_common(MAX_TAGS),
        "chunk_items": CHUNK_ITEMS,
        "unspaced": search.UNSPACED.pattern,
    }
    chunks = batched(ranking.items if ranking else (), CHUNK_ITEMS)
    template = Environment(loader=FileSystemLoader(STATIC), autoescape=True)
    for piece in template.get_template("report.html").generate(
        title=title,
        subtitle=subtitle,
        notes=notes,
        version=__version__,
        style=style,
        script=script,
        style_hash=_base64(hashlib.sha256(style.encode()).digest()),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        page=msgspec.json.decode(msgspec.json.encode(page, enc_hook=lambda x: x.tolist())),
        chunks=(_packed(chunk, grouped) for chunk in chunks),
    ):
        file.write(piece.encode(errors="replace"))


def _packed(chunk: Sequence[bytes], grouped: Callable[[Item], Item]) -> list[str]:
    """Some items, and their search terms."""
    items = msgspec.json.decode(b"[%b]" % b",".join(chunk), type=list[Item])
    parts = list(map(grouped, items)), stems(map(search.searched_text, items))
    return [_base64(gzip.compress(msgspec.json.encode(each), 4, mtime=0)) for each in parts]


def joined(files: Iterable[Path]) -> str:
    """Style sheets as one, or modules as one script: each must follow those that it imports."""
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return re.sub(r"^(?:import .*;\n|export )", "", text, flags=re.MULTILINE)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
