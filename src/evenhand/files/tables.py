"""Read a table as people save it: any usual format or separator, with a title or empty rows."""

import csv
import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec

from evenhand.errors import InputError
from evenhand.files import limits
from evenhand.files.archives import is_workbook, seekable
from evenhand.files.decoding import text_of
from evenhand.files.formats import is_json, xml_root
from evenhand.files.json import json_format, json_objects
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source

SAMPLE_ROWS = 200
SEPARATORS = ",;\t|"
_USUAL_NAME = re.compile(
    r"(?:review)?(?:id|text|body|content|title|date|rating|)|comments?|stars|score|name|author"
    r"|aspect|sentiment|labels?|damaging|message"
)

Cells = Iterator[tuple[int, list[str]]]
"""Each row's line number and cells."""


@dataclass(frozen=True)
class Row:
    number: int
    """From 1, counting neither the header nor empty rows."""
    place: str
    """The file and line, for messages."""
    cells: dict[str, Any]
    """By column. Text, but for JSON and Parquet, which keep their types; a gap is "" or None."""


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    """As in "a CSV table"."""
    columns: list[str]
    sample: list[Row]
    """The first rows, for telling what each column holds. They are in ``rows`` too."""
    rows: Iterator[Row]

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spaces or underscores."""
        by_key = {column_key(column): column for column in reversed(self.columns)}
        exact = (name for name in names[:1] if name in self.columns)
        loose = (by_key[key] for key in map(column_key, names) if key in by_key)
        return next(itertools.chain(exact, loose), None)

    def need(self, *names: str) -> str:
        """As ``find``, but a missing column is an error."""
        if (column := self.find(*names)) is None:
            raise InputError(
                f'{self.name} has no column "{names[0]}". It has: {", ".join(self.columns)}. '
                "Rename the right one."
            )
        return column


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def cell_text(value: Any) -> str:
    """Any cell as text, as a spreadsheet would show it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | list | tuple | dict):
        return msgspec.json.encode(value).decode()
    return str(value)


def is_table(source: Source) -> bool:
    """Whether ``read_table`` should try this. Plain text counts only if the user named it."""
    if source.head.startswith(b"PAR1") or is_workbook(source.name, source.head) or is_json(source):
        return True
    utf_16 = source.head.startswith((b"\xff\xfe", b"\xfe\xff"))
    binary = not utf_16 and source.head.count(b"\0") > 1 + len(source.head) // 1000
    if binary or not source.start or (xml_root(source) and source.suffix not in (".csv", ".tsv")):
        return False
    return source.named or source.suffix in (".csv", ".tsv", ".tab")


def read_table(source: Source, log: ReadLog) -> Table:
    """CSV, TSV, a workbook's longest sheet, JSON, JSON Lines or Parquet, streamed."""
    if source.head.startswith(b"PAR1"):
        form, rows = "a Parquet table", _numbered(_parquet(source))
    elif is_workbook(source.name, source.head):
        form, rows = "a workbook", _under_header(source.name, "row", _workbook(source, log), log)
    elif is_json(source):
        form, rows = json_format(source), _numbered(_json(source, log))
    elif is_table(source):
        form, rows = "a CSV table", _under_header(source.name, "line", _delimited(source), log)
    else:
        problem = "is not a table" if source.start else "is empty"
        raise InputError(f"{source.name} {problem}. Give CSV, TSV, xlsx, JSON or Parquet.")
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    if not sample:
        raise InputError("\n".join([f"{source.name} has no rows under a header.", *log.lines()]))
    columns = list(dict.fromkeys(column for row in sample for column in row.cells))
    return Table(source.name, form, columns, sample, itertools.chain(sample, rows))


def _numbered(rows: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[Row]:
    filled = (row for row in rows if any(value not in (None, "") for value in row[1].values()))
    return (Row(number, place, cells) for number, (place, cells) in enumerate(filled, 1))


def _json(source: Source, log: ReadLog) -> Iterator[tuple[str, dict[str, Any]]]:
    objects = json_objects(source, log)
    first = list(itertools.islice(objects, 2))
    if len(first) == 1:
        # A lone object that wraps one list of objects, as APIs answer: the list is the table.
        value = first[0][2]
        inner = [each for each in value.values() if isinstance(each, dict)]
        lists = _lists(value) or [found for each in inner for found in _lists(each)]
        if len(lists) == 1 and "text" not in value:
            for number, item in enumerate(lists[0], 1):
                if isinstance(item, dict):
                    yield f"{source.name}, item {number}", item
                else:
                    log.skip(f"{source.name}, item {number}", "expected a JSON object")
            return
    yield from ((place, value) for place, _, value in itertools.chain(first, objects))


def _lists(value: dict[str, Any]) -> list[list[Any]]:
    among = [value["reviews"]] if "reviews" in value else value.values()
    return [each for each in among if isinstance(each, list) and each and isinstance(each[0], dict)]


def _parquet(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    import polars

    with seekable(source.stream) as file:
        try:
            batches = polars.scan_parquet(file).collect_batches(chunk_size=10_000)
            rows = (row for batch in batches for row in batch.iter_rows(named=True))
            for number, row in enumerate(rows, 1):
                yield f"{source.name}, row {number}", msgspec.to_builtins(row, enc_hook=str)
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
            raise InputError(f"{source.name} is a damaged Parquet file. Save it again.") from error


def _workbook(source: Source, log: ReadLog) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    file = io.BytesIO(source.stream.read(limits.DOCUMENT_BYTES))
    try:
        if source.head.startswith(b"PK"):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if unpacked > limits.DOCUMENT_BYTES:
                raise InputError(
                    f"{source.name} unpacks to over {limits.DOCUMENT_BYTES >> 20:,} MB. "
                    "Save it as CSV."
                )
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source.name} is not a workbook we can open. Save it again.") from error
    if not sheets:
        return
    # A cover sheet or a sheet of notes is shorter than the data that it describes.
    sheet = max(sheets, key=lambda each: each.height)
    if len(sheets) > 1:
        log.warn(f'{source.name} has several sheets. Only the longest, "{sheet.name}", was read.')
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [cell_text(value) for value in row]


def _delimited(source: Source) -> Cells:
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


def _separator(start: str, suffix: str) -> str | None:
    """The separator under which the first rows, a header among them, agree best in width."""

    def agreement(separator: str) -> tuple[float, int]:
        parsed = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
        rows = list(itertools.islice(filter(_filled, parsed), SAMPLE_ROWS))
        top = _header_index(rows)
        width = len(rows[top]) if rows else 0
        if width < 2 or not _could_be_header(rows[top]):
            return 0, 0
        even = sum(len(row) == width for row in rows[top:])
        # Lines of prose are one column, whatever their commas make of them.
        spaced = all(cell.startswith(" ") for cell in rows[top][1:])
        uneven = even < 0.7 * len(rows[top:])
        under_name = top and len(rows[0]) == 1
        prose = spaced and (top or uneven or rows[top][-1].endswith((".", "!")))
        if (prose or (under_name and uneven)) and not _usual_names(rows[top]):
            return 0, 0
        return even / len(rows), width

    ordered = sorted(SEPARATORS, key=lambda each: (each == "\t") != (suffix in (".tsv", ".tab")))
    scores = {separator: agreement(separator) for separator in ordered}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best][0] else None


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _could_be_header(cells: Sequence[str]) -> bool:
    """Headers are short names, where a sentence cut at its commas has long or closing parts."""
    names = [cell.strip() for cell in cells if cell.strip()]
    return sum(len(name) > 60 or name.endswith((".", "!")) for name in names) * 2 < len(names)


def _usual_names(cells: Sequence[str]) -> int:
    return sum(bool(key and _USUAL_NAME.fullmatch(key)) for key in map(column_key, cells))


def _header_index(rows: Sequence[Sequence[str]]) -> int:
    """Those above the header are titles. A stray separator must not make a row of data one."""
    full = _first_full(rows)
    if rows and not _usual_names(rows[full]):
        below = set(map(_filled, rows[full:]))
        for index, row in enumerate(rows[:full]):
            if _filled(row) > 1 and _usual_names(row) + (_filled(row) in below) > 1:
                return index
    return full


def _first_full(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as full as the rows below it."""
    widths = Counter(map(len, rows))
    usual_width = max(widths, key=lambda width: (widths[width], width), default=0)
    usual_filled = sorted(map(_filled, rows))[len(rows) // 2] if rows else 0
    for index, row in enumerate(rows[: min(20, len(rows) - 1)]):
        # A data frame's index column has no name, and a row of data may have gaps.
        unnamed_index = len(row) > 1 and not row[0].strip()
        if len(row) >= usual_width - 1 and _filled(row) + unnamed_index >= max(
            min(2, usual_filled), 0.75 * usual_filled
        ):
            following = rows[index + 1]
            narrower = _filled(row) < _filled(following) and len(row) < len(following)
            if not (narrower and _could_be_header(following)) and not row[0].startswith("# "):
                return index
    return 0


def _under_header(name: str, unit: str, cells: Cells, log: ReadLog) -> Iterator[Row]:
    filled = (row for row in cells if _filled(row[1]))
    sample = list(itertools.islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    top = _header_index([row for _, row in sample])
    header = sample[top][1]
    log.count("line(s) above a table's header passed over as a title", top)
    used = {at for _, row in sample[top:] for at, cell in enumerate(row) if cell.strip()}
    columns: dict[str, int] = {}
    for at, title in enumerate(header):
        if at in used:
            column = " ".join(title.split()) or f"column {at + 1}"
            columns[f"{column} {at + 1}" if column in columns else column] = at
    body = (row for row in itertools.chain(sample[top + 1 :], filled) if row[1] != header)
    for number, (line, row) in enumerate(body, 1):
        place = f"{name}, {unit} {line}"
        if _filled(row[len(header) :]):
            log.skip(
                place,
                f"{len(row)} cells under a header of {len(header)}; "
                "put quotes around text that holds the separator",
            )
        else:
            row += [""] * (len(header) - len(row))
            yield Row(number, place, {column: row[at] for column, at in columns.items()})
