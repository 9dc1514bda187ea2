"""Write rows as CSV or Parquet, without holding them in memory."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import IO, Any

import msgspec

from evenhand.files.disk import temporary_file, temporary_folder, temporary_room
from evenhand.files.tables import cell_text

Rows = Iterable[Mapping[str, Any]]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def as_text_cell(value: Any) -> str:
    """A cell that a spreadsheet shows and does not run: an apostrophe goes before a formula."""
    text = cell_text(value)
    risky = isinstance(value, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return f"'{text}" if risky else text


def write_csv(file: IO[bytes], rows: Rows) -> None:
    """UTF-8, with the byte-order mark that Excel needs. Rows may differ in their columns."""
    with temporary_file() as held:
        columns = _hold(rows, held)
        text = io.TextIOWrapper(file, "utf_8_sig", newline="")
        writer = csv.writer(text)
        writer.writerow(map(as_text_cell, columns))
        writer.writerows([as_text_cell(row.get(name)) for name in columns] for row in _held(held))
        text.detach()


def write_parquet(file: IO[bytes], rows: Rows) -> None:
    """A column keeps its type if all its values share one, and is text otherwise."""
    import polars

    types: dict[tuple[type, ...], Any] = {
        (bool,): polars.Boolean,
        (int,): polars.Int64,
        (float,): polars.Float64,
        (float, int): polars.Float64,
    }
    with temporary_file() as held, temporary_folder() as folder:
        schema: dict[str, Any] = {
            name: types.get(tuple(sorted(seen, key=str)), polars.String)
            for name, seen in _hold(rows, held).items()
        }
        lines = folder / "rows.jsonl"
        with temporary_room(), lines.open("wb") as typed:
            for row in _held(held):
                for name, value in row.items():
                    if value is not None and schema[name] == polars.String:
                        row[name] = cell_text(value)
                typed.write(msgspec.json.encode(row) + b"\n")
        # Given a real file, polars writes to its descriptor, and words any failure in its own way.
        sink: Any = SimpleNamespace(write=file.write, flush=file.flush)
        polars.scan_ndjson(lines, schema=schema).sink_parquet(sink)


def _hold(rows: Rows, held: IO[bytes]) -> dict[str, set[type]]:
    """Set the rows aside, since a header must name columns that only later rows may bring."""
    columns: dict[str, set[type]] = {}
    for row in rows:
        held.write(msgspec.json.encode(row) + b"\n")
        for name, value in row.items():
            seen = columns.setdefault(name, set())
            if value is not None:
                seen.add(str if type(value) is int and abs(value) >= 2**63 else type(value))
    return columns


def _held(held: IO[bytes]) -> Iterator[dict[str, Any]]:
    held.seek(0)
    return map(msgspec.json.decode, held)
