"""The shipped model's training edits, with each source's weight."""

import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evenhand.edits import REVERT_WINDOW, Edit, read_edits
from evenhand.files.labels import parse_bool, read_labels
from evenhand.files.log import ReadLog
from training.edits import synthetic
from training.edits.histories import weighed
from training.edits.talk import replies
from training.edits.written import written_edits

WEIGHTS = {
    "history": 1.0,
    # Anarchism's reverts are often disputes, and not repairs.
    "disputed": 0.3,
    # People's labels, on many pages, count most.
    "pan": 6.0,
    "housed": 2.0,
    "written": 2.0,
    # Spam and honest links: small wikis suffer most from what the histories hold least of.
    "links": 4.0,
    "made": 1.0,
}
_GOOD_SHARE_KEPT = 0.75
_LINKING = ("spam", "newspam", "extlink", "ref")
_SMALL_FIXES = ("typo", "spelling", "fixed typo")
_SUBTLE = ("reverse", "number", "swap", "name", "infobox")


class Row(NamedTuple):
    source: str
    edit: Edit
    trust: float = 1.0
    """How sure its label is, from 0 to 1."""


def development_labels(data: Path) -> dict[str, bool]:
    return read_labels(data / "edits/dev-labels.csv", "damaging", parse=parse_bool, log=ReadLog())


def development_histories(data: Path) -> list[Path]:
    folder = data / "edits/histories"
    return sorted([*folder.glob("Abraham*"), *folder.glob("Microsoft*")])


def corpus(data: Path, seed: int) -> Iterator[Row]:
    """Every edit keeps the page that it was made from, so that folds by page do not leak."""
    rng = random.Random(seed)
    yield from _histories(data, rng)
    written = list(written_edits())
    articles = [edit.new_text for edit in written if synthetic.kind_of(edit) == "stub"]
    for row in chain(_pan(data, rng), _written(written, articles, rng)):
        yield row
        # PAN's empty sides are lines within a page. Ours are new and blanked pages.
        if row.source == "pan":
            yield Row("housed", synthetic.housed(row.edit, articles, rng))
        elif row.edit.old_text and row.edit.new_text and synthetic.can_be_housed(row.edit):
            yield row._replace(edit=synthetic.housed(row.edit, articles, rng))


def _pan(data: Path, rng: random.Random) -> Iterator[Row]:
    for edit in read_edits(data / "edits/pan-train.jsonl.gz"):
        yield Row("pan", edit)
        # What a damaging edit started from is clean text, on a page that we know no other way.
        if edit.damaging:
            yield from (Row("made", each) for each in synthetic.rewritten(edit, rng))
        elif rng.random() < 0.3:
            yield from (Row("made", each) for each in synthetic.shuffled(edit, rng))


def _histories(data: Path, rng: random.Random) -> Iterator[Row]:
    folder, development = data / "edits/histories", development_labels(data)
    # Nothing that repeats or mirrors a development edit is kept: none that leads to or from the
    # text of a damaging one, and none between the two texts of a good one.
    texts, pairs = set(), set()
    for edit in read_edits(development_histories(data)):
        if edit.id in development:
            pairs.add(frozenset(map(hash, (edit.old_text, edit.new_text))))
            if development[edit.id]:
                texts.add(hash(edit.new_text))
    for edit, trust in weighed(read_edits(folder, revert_window=REVERT_WINDOW)):
        pair = frozenset(map(hash, (edit.old_text, edit.new_text)))
        if pair in pairs or pair & texts:
            continue
        disputed = edit.page == "Anarchism"
        if not edit.damaging and rng.random() > _GOOD_SHARE_KEPT / (1 + 2 * disputed):
            continue
        if rng.random() < 0.25:
            edit = synthetic.cropped(edit, rng)
        yield Row("disputed" if disputed else "history", edit, trust)
        if edit.damaging and not disputed and not edit.comment and rng.random() < 0.15:
            yield Row("made", synthetic.undone(edit, rng))


def _written(written: list[Edit], articles: list[str], rng: random.Random) -> Iterator[Row]:
    kinds = [synthetic.kind_of(edit) for edit in written]

    def additions(*wanted: str) -> list[str]:
        return [
            edit.new_text.removeprefix(edit.old_text).strip()
            for edit, kind in zip(written, kinds, strict=True)
            if kind in wanted and edit.new_text.startswith(edit.old_text)
        ]

    junk = additions("chat", "mash", "insult", "washere")
    for edit, kind in zip(written, kinds, strict=True):
        # Half are shown as a history's reader gives them.
        restores = rng.choice((None, "kept" if kind == "revert" else "nothing"))
        source = "links" if kind in _LINKING else "written"
        yield Row(source, replace(synthetic.signed(edit, rng), restores=restores))
        if edit.damaging and edit.old_text and kind not in _SUBTLE:
            yield Row("made", synthetic.undone(edit, rng))
        if kind in ("stub", "foreign") and not edit.damaging:
            flood = synthetic.flooded(edit, rng)
            yield from (Row("written", flood), Row("made", synthetic.undone(flood, rng)))
        if kind == "stub":
            events = chain(
                synthetic.page_events(edit, junk, rng),
                synthetic.section_events(edit, articles, rng),
                synthetic.section_events(edit, articles, rng),
            )
            yield from (Row("written", each) for each in events)
        elif not edit.damaging and edit.comment and kind in ("fact", "lookalike", "howto", "typo"):
            yield Row("made", replace(edit, comment=""))
        if kind in ("extlink", "ref"):
            yield from (Row("links", each) for each in synthetic.hijacked(edit, rng))
        if kind in ("typo", "grammar"):
            yield from (Row("written", replace(edit, comment=each)) for each in _SMALL_FIXES)
    comments = [edit for edit, kind in zip(written, kinds, strict=True) if kind == "talk"]
    for _ in range(60):
        yield from (Row("made", each) for each in synthetic.talk_events(comments, rng))
    abuse = additions("profanity", "leet", "mash", "hate", "talkabuse", "spam")
    for _ in range(300):
        yield from (Row("written", each) for each in replies(comments, abuse, rng))
