"""Labels for edits that carry none: a table of them, and pages that were spam."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from evenhand.edits.readers.exports import read_export
from evenhand.edits.records import Edit
from evenhand.errors import InputError
from evenhand.files.inputs import Inputs, unpack_all
from evenhand.files.labels import parse_bool, read_labels
from evenhand.files.limits import RECORD_BYTES
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import text_of, xml_root

_DAMAGING = ("damaging", "damage", "vandalism", "spam", "bad", "reverted")
_GOOD = ("good", "regular", "ok", "constructive")


def with_labels(
    edits: Iterable[Edit], labels: str | os.PathLike[str], *, log: ReadLog | None = None
) -> Iterator[Edit]:
    """The edits, with the labels in a table of `id` and `damaging` in place of their own."""
    log = log or ReadLog()
    by_id = read_labels(
        labels, "damaging", ids=("rev_id", "revision_id"), parse=_parse_label, log=log
    )
    labelled: dict[str, int] = {}
    for edit in edits:
        if edit.id not in by_id:
            yield edit
            continue
        fingerprint = hash((edit.page, edit.new_text))
        if labelled.setdefault(edit.id, fingerprint) != fingerprint:
            raise InputError(
                f"Two different edits have the id {edit.id}, so {labels} cannot tell them apart. "
                "Label one wiki at a time, or give the edits ids with no repeats."
            )
        yield replace(edit, damaging=by_id[edit.id])
    if not labelled:
        raise InputError(f"No id in {labels} is the id of an edit in the input. Check the files.")
    log.leave_out("label(s) whose id matched no edit", len(by_id) - len(labelled))


def _parse_label(text: str) -> bool:
    word = text.removeprefix("not ")
    if word in _DAMAGING or word in _GOOD:
        return (word in _DAMAGING) == (word == text)
    try:
        return parse_bool(text)
    except ValueError:
        raise ValueError("Write damaging or good, or true or false.") from None


def read_spam(inputs: Inputs, *, log: ReadLog | None = None) -> Iterator[Edit]:
    """Spam pages as damaging page creations: one page a text file, or every page of an export."""
    log = log or ReadLog()
    for file in unpack_all(inputs, log):
        if xml_root(file) == "mediawiki":
            pages = {each.page: each.text for each in read_export(file, log) if each.text}
        elif b"\0\0" in file.head or file.head.startswith((b"\x89PNG", b"\xff\xd8", b"%PDF")):
            log.pass_over(InputError(f"{file.name} is not text."))
            continue
        else:
            log.read_as("a spam page's text")
            with text_of(file) as opened:
                pages = {PurePosixPath(file.name).stem.replace("_", " "): opened.read(RECORD_BYTES)}
        for title, text in pages.items():
            if text and not text.isspace():
                # As a history's reader would give it, or the lack of a past would betray the label.
                yield Edit(
                    id=title,
                    page=title,
                    old_text="",
                    new_text=text,
                    restores="nothing",
                    damaging=True,
                )
