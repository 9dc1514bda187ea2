"""Cut text into rows and cells, at whichever separator it was saved with."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.files import headers, limits
from evenhand.files.headers import Vocabulary
from evenhand.files.inputs import UnpackedFile
from evenhand.files.sniffing import text_of

SEPARATORS = ",;\t|"
_ROWS_COMPARED = 200
_MOST = 0.7
_NAME = re.compile(r"[^\s.!]+(?: [^\s.!]+){0,2}|.*\?")
"""A column's name as a person types it: a few words, or a question."""


def delimited_rows(file: UnpackedFile, words: Vocabulary) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    csv.field_size_limit(limits.RECORD_BYTES)
    with text_of(file) as text:
        start = text.read(limits.MEGABYTE // 4)
        text.seek(0)
        stated = re.match(r"sep=(.)\r?\n", start)
        if stated:
            text.readline()
        separator = stated[1] if stated else _separator(start, file, words)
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
                f'{file.name}, line {line}: {fault}. Close the quote, and double any " inside it.'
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


def _separator(start: str, file: UnpackedFile, words: Vocabulary) -> str | None:
    """The separator under which the first rows, a header among them, agree best in width."""
    tabbed = file.suffix in (".tsv", ".tab")
    ordered = sorted(SEPARATORS, key=lambda each: (each == "\t") != tabbed)
    splits = {separator: _first_rows(start, separator) for separator in ordered}
    scores = {separator: _agreement(rows, words) for separator, rows in splits.items()}
    best = max(scores, key=lambda separator: scores[separator])
    typed = next((each for each in ordered if _is_typed(splits[each])), None)
    if typed is None or (scores[best][0] == 1 and best != typed):
        return best if scores[best][0] else None
    if not _are_even(rows := _first_rows(start, typed, spaced=True)):
        raise InputError(
            f"{file.name} has {len(rows[0])} names on its first line, and more cells on many "
            f'others. Put quotes around text that holds "{typed}".'
        )
    return typed


def _agreement(rows: Sequence[headers.Cells], words: Vocabulary) -> tuple[float, int]:
    top = headers.header_index(rows, words)
    if not rows or len(header := rows[top]) < 2:
        return 0, 0
    even = sum(len(row) == len(header) for row in rows[top:])
    uneven = not _are_even(rows[top:])
    usual = words.usual_names(header)
    typed = not uneven and (usual or headers.value_places(rows[top + 1 :]))
    shaped = typed or _is_tight(rows[top:])
    named = headers.could_be_header(header)
    # Lines of prose are one column, whatever their commas make of them.
    sentence = header[-1].endswith((".", "!")) or not _NAME.fullmatch(header[0].strip())
    prose = any(cell.startswith(" ") for cell in header) and (top or uneven or sentence)
    stray = uneven and (len(rows[0]) == 1 or sum(len(row) == 1 for row in rows) * 2 > len(rows))
    if not shaped and (not named or ((prose or stray) and not usual)):
        return 0, 0
    return even / len(rows) * (1 if named else 0.9), len(header)


def _is_typed(rows: Sequence[headers.Cells]) -> bool:
    """Whether a person typed these: names, and then as many cells or more on every line.

    A plain list has lines without the separator, and a title has a wider row of names under it.
    """
    if len(rows) < 2 or not 1 < len(rows[0]) == min(map(len, rows)) or _is_tight(rows):
        return False
    first, second = (all(_NAME.fullmatch(cell.strip()) for cell in row) for row in rows[:2])
    return first and not (second and len(rows[1]) > len(rows[0]))


def _are_even(rows: Sequence[headers.Cells]) -> bool:
    return sum(len(row) == len(rows[0]) for row in rows) >= _MOST * len(rows)


def _first_rows(start: str, separator: str, *, spaced: bool = False) -> list[list[str]]:
    rows = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=spaced)
    return list(itertools.islice(filter(headers.filled, rows), _ROWS_COMPARED))


def _is_tight(rows: Sequence[headers.Cells]) -> bool:
    """People put a space after a comma, and programs do not."""
    tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
    return tight >= _MOST * len(rows)
