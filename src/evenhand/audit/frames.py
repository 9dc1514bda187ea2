"""The rows of a data frame, a mapping of columns or a file, all alike."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from evenhand.files.tables import read_table


class FeatureRow(NamedTuple):
    number: int
    cells: dict[str, Any]
    """Every row has the same columns."""


def read_rows(table: Any, log: ReadLog) -> Iterator[FeatureRow]:
    found = _of_file(table, log) if isinstance(table, str | os.PathLike) else _of_frame(table)
    return (FeatureRow(number, cells) for number, cells in enumerate(found, 1))


def is_gap(cell: Any) -> bool:
    """None, NaN, or pandas's NA, which is neither equal nor unequal to itself."""
    return cell is None or (cell != cell) is not False


def _of_frame(table: Any) -> Iterator[dict[str, Any]]:
    if not isinstance(table, Mapping) and not hasattr(table, "columns"):
        raise InputError(
            f"A {type(table).__name__} has no column names. Give a data frame, a file, or a "
            "mapping such as dict(zip(names, array.T))."
        )
    names = list(table if isinstance(table, Mapping) else table.columns)
    if len({len(table[name]) for name in names}) > 1 or len(set(names)) < len(names):
        raise InputError("The table's columns must have distinct names and the same length.")
    for row in zip(*(table[name] for name in names), strict=True):
        cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in row)
        yield dict(zip(map(str, names), cells, strict=True))


def _of_file(path: str | os.PathLike[str], log: ReadLog) -> Iterator[dict[str, Any]]:
    columns: list[str] = []
    for file in unpack_all(path, log):
        table = read_table(file, log)
        if columns and set(columns) != set(table.columns):
            raise InputError(f"{file.name} has other columns than the table before it. Give one.")
        columns = table.columns
        log.read_as(f"{table.format} of features")
        yield from ({name: _typed(row.cells.get(name)) for name in columns} for row in table.rows)


def _typed(cell: Any) -> Any:
    """A text file's cell, as a data frame would hold it."""
    if not isinstance(cell, str):
        return math.nan if cell is None else cell
    for number in (int, float):
        try:
            return number(cell)
        except ValueError:
            continue
    return {"true": True, "false": False, "": math.nan}.get(cell.strip().lower(), cell)
