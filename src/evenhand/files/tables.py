"""Read a table as people save it: any usual format or separator, with a title or empty rows."""

import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import msgspec

from evenhand.errors import InputError
from evenhand.files import headers, limits
from evenhand.files.archives import is_workbook, seekable
from evenhand.files.delimited import delimited_rows, is_unsplit
from evenhand.files.headers import Vocabulary, column_key, is_totals
from evenhand.files.inputs import UnpackedFile
from evenhand.files.json import json_format, json_objects
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import is_json, xml_root

SAMPLE_ROWS = 200
_ANY_TABLE = Vocabulary()
_ENVELOPES = ("properties", "attributes", "fields", "node")
"""Where GeoJSON, JSON:API, Airtable and GraphQL keep a record's own fields."""

_NumberedCells = Iterator[tuple[int, list[str]]]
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
    questions: dict[str, str] = field(default_factory=dict)
    """What a survey asked, for columns that are named by a code such as Q5."""

    @classmethod
    def of(cls, name: str, form: str, rows: Iterator[Row]) -> "Table":
        sample = list(itertools.islice(rows, SAMPLE_ROWS))
        columns = list(dict.fromkeys(column for row in sample for column in row.cells))
        return cls(name, form, columns, sample, itertools.chain(sample, rows))

    @property
    def is_json(self) -> bool:
        return self.format.startswith("JSON")

    def flattened(self) -> "Table":
        """With a column, such as "review.body", for each field of a cell that is an object."""
        rows = (replace(row, cells=dict(_flat(row.cells))) for row in self.rows)
        return Table.of(self.name, self.format, rows)

    def filled(self, column: str) -> list[str]:
        """The column's first cells that are not empty."""
        cells = (cell_text(row.cells.get(column)).strip() for row in self.sample)
        return [cell for cell in cells if cell]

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


def _flat(cells: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, cell in cells.items():
        if isinstance(cell, dict) and prefix.count(".") < 3:
            yield from _flat(cell, f"{prefix}{name}.")
        else:
            yield prefix + name, cell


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


def is_table(file: UnpackedFile) -> bool:
    """Whether ``read_table`` should try this. Plain text counts only if the user named it."""
    if file.head.startswith(b"PAR1") or is_workbook(file.name, file.head) or is_json(file):
        return True
    utf_16 = file.head.startswith((b"\xff\xfe", b"\xfe\xff"))
    binary = not utf_16 and file.head.count(b"\0") > 1 + len(file.head) // 1000
    if binary or not file.start or (xml_root(file) and file.suffix not in (".csv", ".tsv")):
        return False
    return file.named or file.suffix in (".csv", ".tsv", ".tab")


def read_table(file: UnpackedFile, log: ReadLog, words: Vocabulary = _ANY_TABLE) -> Table:
    """CSV, TSV, a workbook's longest sheet, JSON, JSON Lines or Parquet, streamed."""
    questions: dict[str, str] = {}
    if file.head.startswith(b"PAR1"):
        form, rows = "a Parquet table", _numbered(_parquet(file))
    elif is_workbook(file.name, file.head):
        form = "a workbook"
        rows, questions = _under_header(file.name, "row", _workbook(file, log), words, log)
    elif is_json(file):
        form, rows = json_format(file), _numbered(_json(file, words.plural, log))
    elif is_table(file):
        form = "a CSV table"
        rows, questions = _under_header(file.name, "line", delimited_rows(file, words), words, log)
    else:
        problem = "is not a table" if file.start else "is empty"
        raise InputError(f"{file.name} {problem}. Give CSV, TSV, xlsx, JSON or Parquet.")
    table = Table.of(file.name, form, rows)
    if not table.sample:
        raise InputError("\n".join([f"{file.name} has no rows under a header.", *log.examples]))
    return replace(table, questions=questions)


def read_cells(file: UnpackedFile, log: ReadLog, words: Vocabulary) -> list[list[str]]:
    """A small table's rows that are not empty, for a reader that finds the header itself."""
    if is_workbook(file.name, file.head):
        lines = _workbook(file, log)
    elif is_table(file) and not is_json(file) and not file.head.startswith(b"PAR1"):
        lines = delimited_rows(file, words)
    else:
        table = read_table(file, log, words)
        rows = ([cell_text(row.cells.get(name)) for name in table.columns] for row in table.rows)
        return [table.columns, *rows]
    return [[cell.strip() for cell in cells] for _, cells in lines if headers.filled(cells)]


def _numbered(rows: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[Row]:
    filled = (row for row in rows if any(value not in (None, "") for value in row[1].values()))
    return (Row(number, place, cells) for number, (place, cells) in enumerate(filled, 1))


def _json(file: UnpackedFile, plural: str, log: ReadLog) -> Iterator[tuple[str, dict[str, Any]]]:
    objects = json_objects(file, log)
    first = list(itertools.islice(objects, 2))
    found: Iterable[tuple[str, Any]]
    if len(first) == 1 and (wrapped := _wrapped(first[0][2], plural)):
        found = ((f"{file.name}, item {at}", item) for at, item in enumerate(wrapped, 1))
    else:
        found = ((place, value) for place, _, value in itertools.chain(first, objects))
    for place, value in found:
        if not isinstance(value, dict):
            log.skip(place, "expected a JSON object")
            continue
        for key in () if "text" in value else _ENVELOPES:
            if isinstance(value.get(key), dict):
                value |= value.pop(key)
        yield place, value


def _wrapped(value: dict[str, Any], plural: str) -> list[Any] | None:
    """The records in a lone object, as APIs answer: its one list of them, or its map by id."""
    if "text" in value:
        return None
    inner = [each for each in value.values() if isinstance(each, dict)]
    for level in ([value], inner):
        parts = [[each[plural]] if plural in each else each.values() for each in level]
        if lists := list(filter(None, map(_listed, itertools.chain(*parts)))):
            return lists[0] if len(lists) == 1 else None
    return _listed(value)


def _listed(value: Any) -> list[Any] | None:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return value
    by_id = isinstance(value, dict) and all(
        isinstance(each, dict) and any(map(str.isdigit, key)) for key, each in value.items()
    )
    return [{"id": key} | each for key, each in value.items()] if by_id else None


def _parquet(file: UnpackedFile) -> Iterator[tuple[str, dict[str, Any]]]:
    import polars

    with seekable(file.stream) as opened:
        try:
            batches = polars.scan_parquet(opened).collect_batches(chunk_size=10_000)
            rows = (row for batch in batches for row in batch.iter_rows(named=True))
            for number, row in enumerate(rows, 1):
                yield f"{file.name}, row {number}", msgspec.to_builtins(row, enc_hook=str)
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
            raise InputError(f"{file.name} is a damaged Parquet file. Save it again.") from error


def _workbook(file: UnpackedFile, log: ReadLog) -> _NumberedCells:
    from python_calamine import CalamineError, CalamineWorkbook

    opened = io.BytesIO(file.stream.read(limits.DOCUMENT_BYTES))
    try:
        if file.head.startswith(b"PK"):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(opened).infolist())
            if unpacked > limits.DOCUMENT_BYTES:
                raise InputError(
                    f"{file.name} unpacks to over {limits.DOCUMENT_BYTES >> 20:,} MB. "
                    "Save it as CSV."
                )
        opened.seek(0)
        book = CalamineWorkbook.from_filelike(opened)
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} is not a workbook we can open. Save it again.") from error
    if not sheets:
        return
    # A cover sheet or a sheet of notes is shorter than the data that it describes.
    sheet = max(sheets, key=lambda each: each.height)
    if len(sheets) > 1:
        log.warn(f'{file.name} has several sheets. Only the longest, "{sheet.name}", was read.')
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [cell_text(value) for value in row]


def _under_header(
    name: str, unit: str, lines: _NumberedCells, words: Vocabulary, log: ReadLog
) -> tuple[Iterator[Row], dict[str, str]]:
    """The rows, and any questions that the header gives."""
    filled = (line for line in lines if headers.filled(line[1]))
    first = list(itertools.islice(filled, SAMPLE_ROWS))
    if not first:
        return iter(()), {}
    header = headers.find_header([cells for _, cells in first], words)
    if len(header.places) == 1 and is_unsplit([cells[0] for _, cells in first[header.titles :]]):
        raise InputError(
            f"{name} holds each whole row in one cell. Split its text into columns, or give the "
            "file as it was exported."
        )
    log.leave_out("title line(s)", header.titles)
    log.leave_out("further header row(s)", len(header.rows[1:]))
    first = first[header.titles + len(header.rows) :]
    sample = [cells for _, cells in first]

    def rows() -> Iterator[Row]:
        number = 0
        # In a plain list, the first line may be a remark such as "good", which others repeat.
        repeats = [row for row in header.rows if header.width > 1 or words.usual_names(row)]
        body = (line for line in itertools.chain(first, filled) if line[1] not in repeats)
        following = next(body, None)
        while following:
            (line, cells), following = following, next(body, None)
            if header.width > 1 and is_totals(cells, sample, words, last=following is None):
                log.leave_out("row(s) of totals")
                continue
            number, place = number + 1, f"{name}, {unit} {line}"
            if headers.filled(cells[header.width :]):
                log.skip(
                    place,
                    f"{len(cells)} cells under a header of {header.width}; "
                    "put quotes around text that holds the separator",
                )
            else:
                yield Row(number, place, header.cells(cells))

    return rows(), header.questions
