"""Read edits from exports, JSON Lines and live wikis."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain, groupby
from typing import Any

from evenhand.edits.readers.exports import read_export, why_unusable
from evenhand.edits.readers.history import pair_revisions
from evenhand.edits.readers.live import read_wiki
from evenhand.edits.records import Edit, Revision
from evenhand.errors import InputError
from evenhand.files.inputs import Inputs, unpack_all
from evenhand.files.json import read_records, tidied
from evenhand.files.log import ReadLog
from evenhand.files.remote import split_inputs
from evenhand.files.sniffing import is_json, xml_root
from evenhand.formats import kind_of, refuse, some, unusable


def read_edits(
    inputs: Inputs, *, log: ReadLog | None = None, revert_window: timedelta | None = None
) -> Iterator[Edit]:
    """The edits in MediaWiki exports and JSON Lines, loose or packed, or at a wiki's api.php.

    With `revert_window`, an export's edits are labelled by whether they were reverted within it.
    """
    log = log or ReadLog()
    urls, files = split_inputs(inputs)
    live = (read_wiki(url, log=log, revert_window=revert_window) for url in urls)
    return some(chain(*live, _edits(_records(files, log), revert_window, log)), "edits", log)


def edit_fields(value: dict[str, Any]) -> dict[str, Any]:
    """A JSON object as `Edit` takes it. People give an author by name, and a page by number."""
    fields = tidied(value, "page")
    if isinstance(author := fields.get("author"), str):
        fields["author"] = {"name": author}
    return fields


def _records(inputs: Inputs, log: ReadLog) -> Iterator[Edit | Revision]:
    for file in unpack_all(inputs, log):
        if xml_root(file) == "mediawiki":
            if cause := why_unusable(file):
                unusable(InputError(cause), file, log)
            else:
                yield from read_export(file, log)
        elif is_json(file) and _may_hold_edits(kind_of(file), named=file.named):
            yield from read_records(file, Edit, log, prepare=edit_fields)
        else:
            refuse(file, "edits", log)


def _may_hold_edits(kind: str | None, *, named: bool) -> bool:
    """A named file of no known kind is tried, so that its records' own faults are reported."""
    return kind == "edits" or (kind is None and named)


def _edits(
    records: Iterable[Edit | Revision], revert_window: timedelta | None, log: ReadLog
) -> Iterator[Edit]:
    """Revisions are paired across files, since a page can span several."""
    for paired, group in groupby(records, key=lambda record: isinstance(record, Edit)):
        if paired:
            yield from (each for each in group if isinstance(each, Edit))
        else:
            revisions = (each for each in group if isinstance(each, Revision))
            yield from pair_revisions(revisions, revert_window=revert_window, log=log)
