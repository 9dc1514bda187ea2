"""Cut text into rows and cells, at whichever separator it was saved with."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.files import headers, limits
from evenhand.files.decoding import text_of
from evenhand.files.sources import Source

SEPARATORS = ",;\t|"
_ROWS_COMPARED = 200
_MOST = 0.7


def delimited_rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    csv.field_size_limit(limits.RECORD_BYTES)
    with text_of(source) as text:
        start = text.read(limits.MEGABYTE // 4)
        text.seek(0)
        stated = re.match(r"sep=(.)\r?\n", start)
        if stated:
            text.readline()
        separator = stated[1] if stated else _separator(start, source.suffix)
        if separator is None:
            # One column: a quoted cell is unquoted, and a comma in a bare line is just a comma.
            separator = "\x1f"
        lines = iter(lambda: text.readline(limits.RECORD_BYTES + 1), "")
        quoting: Any = csv.QUOTE_NONE if _quotes_are_text(start, separator) else csv.QUOTE_MINIMAL
        spaced = separator != "\t"
        reader = csv.reader(
            lines, delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True
        )
        line = 1
        try:
            for cells in reader:
                yield line + bool(stated), cells
                line = reader.line_num + 1
        except csv.Error as error:
            fault = "a cell's quotes do not pair up"
            if "limit" in str(error):
                fault = f"a cell is over {limits.RECORD_BYTES >> 20} MB, or its quote is left open"
            raise InputError(
                f'{source.name}, line {line}: {fault}. Close the quote, and double any " inside it.'
            ) from error


def _quotes_are_text(start: str, separator: str) -> bool:
    """Tab-separated files from databases, and plain lists, are often written with no quoting."""
    if separator not in "\t\x1f":
        return False
    try:
        for _ in csv.reader(io.StringIO(start, newline=""), delimiter=separator, strict=True):
            pass
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def is_unsplit(lines: Sequence[str]) -> bool:
    """Whether one column holds a whole table, as when a spreadsheet opened it the wrong way."""
    splits = ([line.split(separator) for line in lines] for separator in SEPARATORS)
    return len(lines) > 1 and any(_is_tight(rows[:1]) and _is_tight(rows) for rows in splits)


def _separator(start: str, suffix: str) -> str | None:
    """The separator under which the first rows, a header among them, agree best in width."""
    ordered = sorted(SEPARATORS, key=lambda each: (each == "\t") != (suffix in (".tsv", ".tab")))
    scores = {separator: _agreement(start, separator) for separator in ordered}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best][0] else None


def _agreement(start: str, separator: str) -> tuple[float, int]:
    parsed = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
    rows = list(itertools.islice(filter(headers.filled, parsed), _ROWS_COMPARED))
    top = headers.header_index(rows)
    if not rows or len(header := rows[top]) < 2:
        return 0, 0
    even = sum(len(row) == len(header) for row in rows[top:])
    uneven = even < _MOST * len(rows[top:])
    usual = headers.usual_names(header)
    typed = not uneven and (usual or headers.value_places(rows[top + 1 :]))
    shaped = typed or _is_tight(rows[top:])
    named = headers.could_be_header(header)
    # Lines of prose are one column, whatever their commas make of them.
    prose = not _is_tight([header]) and (top or uneven or header[-1].endswith((".", "!")))
    stray = uneven and (len(rows[0]) == 1 or sum(len(row) == 1 for row in rows) * 2 > len(rows))
    if not shaped and (not named or ((prose or stray) and not usual)):
        return 0, 0
    return even / len(rows) * (1 if named else 0.9), len(header)


def _is_tight(rows: Sequence[headers.Cells]) -> bool:
    """People put a space after a comma, and programs do not."""
    tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
    return tight >= _MOST * len(rows)
