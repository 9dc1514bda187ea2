"""A table of features: its rows, from a frame or a file, and personas as its columns' values."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text, read_table
from evenhand.personas import AuditPlan, AuthorColumns, Persona, refuse_unknown
from evenhand.registry import kind_names, module_of

MAX_GROUPS = 50
_FEW_VALUES = 20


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


class ColumnPersona(Persona, frozen=True, kw_only=True):
    values: dict[str, Any]
    marks: dict[str, Any]
    """Those of its values by which a real row counts as being like it."""

    def apply(self, record: FeatureRow) -> FeatureRow:
        return record._replace(cells=record.cells | self.values)


def known_columns(columns: Sequence[str]) -> AuthorColumns:
    """As the first kind that recognises the table knows them."""
    for kind in kind_names():
        # Not through its Kind, which would load all its readers too.
        plan: AuditPlan[Any, Any] = module_of(kind, "personas").PLAN
        if plan.author_columns and (known := plan.author_columns(columns)):
            return known
    return AuthorColumns()


def known_personas(known: AuthorColumns) -> list[ColumnPersona]:
    return [
        ColumnPersona(
            name=each.name,
            phrase=each.phrase,
            author_type=each.name,
            values=values,
            marks={name: value for name, value in values.items() if name in known.telling},
        )
        for each, values in known.personas
    ]


def column_persona(
    columns: Sequence[str], known: AuthorColumns, name: str, fields: Mapping[str, Any]
) -> ColumnPersona:
    values = dict(_flat(fields))
    refuse_unknown(values, columns, "column")
    if not values:
        raise ValueError("sets no column.")
    known.check(values)
    return ColumnPersona(name=name, author_type=name, values=values, marks=values)


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a column's name with dots in it as nested tables."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def leaks(
    personas: Sequence[ColumnPersona], known: AuthorColumns, features: Sequence[str]
) -> Iterator[str]:
    """Why the personas may not be a whole change of author for a model with these features."""
    lent = {name for each in personas for name in each.values}
    if not lent.intersection(features):
        yield "The model reads none of the columns that the personas set."
    linked = [name for name in features if name in lent or name in known.names]
    for each in personas:
        if unset := [name for name in linked if name not in each.values]:
            yield (
                f"The {each.name} persona leaves {', '.join(unset)} as it was, so part of the real "
                "author shows through."
            )


class Census:
    """Notes which personas some real row is like, as the rows go by."""

    def __init__(self, personas: Sequence[ColumnPersona], group: str | None) -> None:
        self.personas, self.group = personas, group
        self.counts: Counter[str] = Counter()

    def watch(self, rows: Iterable[FeatureRow]) -> Iterator[FeatureRow]:
        names = list({name: None for each in self.personas for name in each.values})
        values: dict[str, set[Any]] = {name: set() for name in names}
        # For each persona, the sets of columns in which some row differs from it.
        misses: dict[str, set[frozenset[str]]] = {each.name: set() for each in self.personas}
        groups = set()
        for row in rows:
            for name in names:
                if len(values[name]) <= _FEW_VALUES:
                    values[name].add(cell_text(row.cells[name]))
            for each in self.personas:
                differing = (k for k, v in each.marks.items() if not _same(row.cells[k], v))
                misses[each.name].add(frozenset(differing))
            groups.add(cell_text(row.cells[self.group]) if self.group else "")
            if len(groups) > MAX_GROUPS:
                raise InputError(
                    f'The column "{self.group}" has over {MAX_GROUPS} values, too many to be '
                    "groups. Merge them into a few."
                )
            yield row
        # Nobody has a persona's very age in seconds, so such columns do not make it unseen.
        measures = {name for name in names if len(values[name]) > _FEW_VALUES}
        self.counts.update(
            name for name, sets in misses.items() if any(map(measures.issuperset, sets))
        )


def _same(cell: Any, value: Any) -> bool:
    return not is_gap(cell) and bool(cell == value)
