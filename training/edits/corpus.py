"""The shipped model's training edits, with each source's weight."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evenhand.edits import REVERT_WINDOW, Edit, read_edits
from evenhand.files.labels import parse_bool, read_labels
from evenhand.files.log import ReadLog
from training.edits import synthetic
from training.edits.written import written_edits

# A source's weight. People's labels on many pages count most. Anarchism's reverts are often
# disputes, and not repairs.
WEIGHTS = {"history": 1.0, "disputed": 0.3, "pan": 4.0, "written": 3.0, "made": 1.0}
_GOOD_SHARE_KEPT = 0.55
_SUBTLE = ("reverse", "number", "swap", "name", "infobox")


class Row(NamedTuple):
    source: str
    edit: Edit


def development_labels(data: Path) -> dict[str, bool]:
    return read_labels(data / "edits/dev-labels.csv", "damaging", parse=parse_bool, log=ReadLog())


def corpus(data: Path, seed: int) -> Iterator[Row]:
    """Every edit keeps the page that it was made from, so that folds by page do not leak."""
    rng = random.Random(seed)
    yield from _histories(data, rng)
    for edit in read_edits(data / "edits/pan-train.jsonl.gz"):
        yield Row("pan", edit)
        # What a damaging edit started from is clean text, on a page that we know no other way.
        if edit.damaging:
            yield from (Row("made", each) for each in synthetic.rewritten(edit, rng))
    yield from _written(rng)


def _histories(data: Path, rng: random.Random) -> Iterator[Row]:
    folder, development = data / "edits/histories", development_labels(data)
    # Nothing that repeats or mirrors a development edit is kept: none that leads to or from the
    # text of a damaging one, and none between the two texts of a good one.
    texts, pairs = set(), set()
    for edit in read_edits([*folder.glob("Abraham*"), *folder.glob("Microsoft*")]):
        if edit.id in development:
            pairs.add(frozenset(map(hash, (edit.old_text, edit.new_text))))
            if development[edit.id]:
                texts.add(hash(edit.new_text))
    for edit in read_edits(folder, revert_window=REVERT_WINDOW):
        pair = frozenset(map(hash, (edit.old_text, edit.new_text)))
        if edit.damaging is None or pair in pairs or pair & texts:
            continue
        disputed = edit.page == "Anarchism"
        if not edit.damaging and rng.random() > _GOOD_SHARE_KEPT / (1 + disputed):
            continue
        if rng.random() < 0.25:
            edit = synthetic.cropped(edit, rng)
        yield Row("disputed" if disputed else "history", edit)
        if edit.damaging and not disputed and not edit.comment and rng.random() < 0.15:
            yield Row("made", synthetic.undone(edit, rng))


def _written(rng: random.Random) -> Iterator[Row]:
    written = list(written_edits())
    kinds = [synthetic.kind_of(edit) for edit in written]
    junk = [
        edit.new_text.removeprefix(edit.old_text).strip()
        for edit, kind in zip(written, kinds, strict=True)
        if kind in ("chat", "mash", "insult", "washere") and edit.new_text.startswith(edit.old_text)
    ]
    for edit, kind in zip(written, kinds, strict=True):
        # Half are shown as a history's reader gives them.
        restores = rng.choice((None, "kept" if kind == "revert" else "nothing"))
        yield Row("written", replace(synthetic.signed(edit, rng), restores=restores))
        if edit.damaging and edit.old_text and kind not in _SUBTLE:
            yield Row("made", synthetic.undone(edit, rng))
        if kind == "stub":
            yield from (Row("written", each) for each in synthetic.page_events(edit, junk, rng))
        elif not edit.damaging and edit.comment and kind in ("fact", "lookalike", "howto", "typo"):
            yield Row("made", replace(edit, comment=""))
    comments = [edit for edit, kind in zip(written, kinds, strict=True) if kind == "talk"]
    for _ in range(60):
        yield from (Row("made", each) for each in synthetic.talk_events(comments, rng))
