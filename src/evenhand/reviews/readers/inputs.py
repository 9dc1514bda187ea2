"""Read reviews from tables of any usual format, and from Google's Takeout export."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice

from evenhand import formats
from evenhand.errors import InputError
from evenhand.files.inputs import Inputs, UnpackedFile, unpack_all
from evenhand.files.log import ReadLog
from evenhand.files.tables import Row, Table, is_table, read_table
from evenhand.reviews.options import one_text_column
from evenhand.reviews.readers import columns, takeout
from evenhand.reviews.readers.clues import VOCABULARY
from evenhand.reviews.readers.labels import holds_seeds
from evenhand.reviews.readers.layout import Layout, LayoutChoices
from evenhand.reviews.records import Review

_ASKS = re.compile(
    r"[?:]$|^(?:please )?tell us|^(?:please|share|any|additional|other)\b.*\b(?:comments|feedback)",
    re.IGNORECASE,
)
_ROWS_WITHOUT_TEXT = 20_000
"""A table that opens with this many is taken to have no text at all."""


def read_reviews(
    inputs: Inputs,
    *,
    log: ReadLog | None = None,
    text_column: str | Sequence[str] | None = None,
    stars_column: str | None = None,
    date_column: str | None = None,
    day_first: bool | None = None,
    now: datetime | None = None,
) -> Iterator[Review]:
    """Every review in the files, archives and folders, in order.

    Columns that are not named are found from their headers and cells. "A month ago" counts back
    from ``now``. Unless one plain file is read, each review gains a ``source`` column.
    """
    log = log or ReadLog()
    text_column = one_text_column(text_column)
    choices = LayoutChoices(
        text_column, stars_column, date_column, day_first, now or datetime.now(UTC)
    )
    return formats.some(_read(inputs, choices, log), "reviews", log)


def _read(inputs: Inputs, choices: LayoutChoices, log: ReadLog) -> Iterator[Review]:
    for file in unpack_all(inputs, log):
        try:
            if not (table := _table(file, log)):
                continue
            layout, rows = _laid_out(file, table, choices, log)
        except columns.SeveralTexts:
            raise
        except InputError as error:
            formats.unusable(error, file, log)
            continue
        log.read_as(str(layout))
        extra = {"source": file.label, "location": takeout.location(file)}
        added = {name: value for name, value in extra.items() if value}
        for row in rows:
            if review := layout.review(row, default_id=file.row_id(row.number), extra=added):
                yield review


def _table(file: UnpackedFile, log: ReadLog) -> Table | None:
    """None for a file that holds no reviews, and lay among those that do."""
    if takeout.matches(file):
        return takeout.read(file, log)
    if takeout.location(file) and not file.named and file.suffix == ".json":
        log.leave_out("file(s) of a Takeout export without reviews")
    elif formats.is_output(file):
        formats.leave_output(file, log)
    elif not is_table(file) or formats.kind_of(file) not in (None, "reviews"):
        formats.refuse(file, "reviews", log)
    elif formats.is_output(file, (table := read_table(file, log, VOCABULARY)).columns):
        formats.leave_output(file, log)
    elif not file.named and holds_seeds(table):
        log.leave_out("table(s) of seeds or labels")
    else:
        return _with_first_line(table, file)
    return None


def _with_first_line(table: Table, file: UnpackedFile) -> Table:
    """A plain list of reviews has no header, and its first line must not be lost as one."""
    [header, *others] = table.columns
    short = header.count(" ") < 2 and not header.endswith((".", "!"))
    named = columns.is_text_header(header) if file.suffix == ".txt" else short
    if others or named or _ASKS.search(header) or table.is_json:
        return table
    first = Row(1, f"{table.name}, line 1", {"text": header})
    rows = (Row(row.number + 1, row.place, {"text": row.cells.get(header)}) for row in table.rows)
    return Table.of(table.name, "a list with a review on each line", chain([first], rows))


def _laid_out(
    file: UnpackedFile, table: Table, choices: LayoutChoices, log: ReadLog
) -> tuple[Layout, Iterator[Row]]:
    texts, asked = columns.text_columns(table), choices.text_column
    lacking = not table.find(asked) if asked else not texts.chosen
    if lacking and any(isinstance(cell, dict) for cell in table.sample[0].cells.values()):
        table = table.flattened()
        texts = columns.text_columns(table)
    layout = Layout(table, texts, choices, log)
    # Takeout cuts its reviews into files of twenty, which can all be bare ratings.
    if table.format == takeout.FORMAT and not file.sole:
        return layout, table.rows
    opening = []
    for row in islice(table.rows, _ROWS_WITHOUT_TEXT):
        opening.append(row)
        if layout.has_text(row):
            return layout, chain(opening, table.rows)
    problem = f'has no text in "{layout.text}". It has'
    raise InputError(*columns.refusal(table, problem, table.columns))
