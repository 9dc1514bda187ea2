"""The audit of any fitted estimator, on a table of its features."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from evenhand.audit import edits
from evenhand.audit.engine import Audit, run_audit
from evenhand.audit.estimators import Estimator, Row, parse_label
from evenhand.audit.models import by_name
from evenhand.audit.ores import injected
from evenhand.audit.personas import Personas, check_names, load_personas
from evenhand.audit.subject import Case, Persona, Subject, plain_item
from evenhand.edits.authors import ACCOUNT_AGE, AUTHOR_FEATURES, IS_ANONYMOUS
from evenhand.errors import InputError
from evenhand.evidence import Block, Item, Span, shorten
from evenhand.files.log import ReadLog
from evenhand.files.sources import sources
from evenhand.files.tables import cell_text, read_table

USER_TYPE = "user.type"
"""In the study's own table: 0 for anonymous, 1 for a newcomer and 2 for an older account."""
_USER_TYPES = {"0": "anonymous", "1": "newcomer", "2": "established"}
MAX_GROUPS = 50
_FEW_VALUES = 20
_SHOWN_COLUMNS = 12

TERMS = replace(
    edits.TERMS,
    cases="rows",
    good="good rows",
    bad="damaging rows",
    clusters="clusters",
    swapped="the personas' columns",
)


class ColumnPersona(Persona, frozen=True, kw_only=True):
    values: dict[str, Any]

    def apply(self, record: Row) -> Row:
        return record._replace(cells=record.cells | self.values)


def audit_table(
    table: Any,
    models: Any,
    *,
    personas: Personas = None,
    label: str | None = None,
    positive: Any = None,
    group: str | None = None,
    cluster: str | None = None,
    id: str | None = None,
    features: Sequence[str] | None = None,
    threshold: float | None = None,
    seed: int = 0,
) -> Audit:
    """Audit fitted estimators, with each persona given as the values of some columns.

    ``table`` is a pandas or polars frame, a mapping of columns, or a file. ``models`` is one
    estimator, a list or a mapping from names. With ORES's author columns, ``personas`` defaults to
    the study's four, and ``group`` to ``user.type``.

    ``label``, ``group``, ``cluster`` (the page) and ``id`` name columns. ``positive`` is the class
    to flag, if that is not true or 1. ``features`` are the columns that an estimator takes, in
    order: by default those that it remembers, or else all but the label, cluster and id. A row is
    flagged from ``threshold`` up: by default a probability of 0.5, or a decision function's 0.
    """
    log = ReadLog()
    rows = _rows(table, log)
    if (first := next(rows, None)) is None:
        raise InputError("The table has no rows.")
    columns = list(first.cells)
    try:
        check_names(filter(None, [label, group, cluster, id, *(features or ())]), columns, "column")
    except ValueError as error:
        raise InputError(f"The call {error}") from error
    roles = _Roles(
        label, positive, group or (USER_TYPE if USER_TYPE in columns else None), cluster, id
    )
    found = _personas(personas, columns)
    seen = _Seen(found, roles.group)
    spare = [name for name in columns if name not in (label, cluster, id)]
    wrap = partial(
        Estimator,
        table=table,
        columns=spare,
        features=features,
        positive=positive,
        threshold=threshold,
    )
    named = by_name(models, wrap)
    for model in named.values():
        assert isinstance(model, Estimator)
        model.trained_on, model.caveats = seen.counts, list(_leaks(found, model.features))
    subject = Subject(
        kind="table",
        terms=edits.TERMS if _study(columns) else TERMS,
        personas=found,
        cases=roles.cases,
        show=_show,
        traits=_traits,
    )
    watched = seen.watch(chain([first], rows))
    return run_audit(subject, watched, named, seed=seed, batch_size=2000, log=log)


def _rows(table: Any, log: ReadLog) -> Iterator[Row]:
    if isinstance(table, str | os.PathLike):
        read = (row for source in sources(table, log) for row in read_table(source, log).rows)
        cells = ({name: _value(cell) for name, cell in row.cells.items()} for row in read)
    elif isinstance(table, Mapping) or hasattr(table, "columns"):
        names = list(table if isinstance(table, Mapping) else table.columns)
        if len({len(table[name]) for name in names}) > 1 or len(set(names)) < len(names):
            raise InputError("The table's columns must have distinct names and the same length.")
        across = zip(*(table[name] for name in names), strict=True)
        cells = (dict(zip(map(str, names), row, strict=True)) for row in across)
    else:
        raise InputError(
            f"A {type(table).__name__} has no column names. Give a data frame, a file, or a "
            "mapping such as dict(zip(names, array.T))."
        )
    return (Row(number, each) for number, each in enumerate(cells, 1))


def _value(cell: Any) -> Any:
    """A text file's cell as a data frame would type it."""
    if not isinstance(cell, str):
        return cell
    for number in (int, float):
        try:
            return number(cell)
        except ValueError:
            continue
    return {"true": True, "false": False, "": math.nan}.get(cell.strip().lower(), cell)


def _study(columns: Sequence[str]) -> list[Persona]:
    """The study's personas, if the table has the columns that tell them apart."""
    if USER_TYPE not in columns and not {IS_ANONYMOUS, ACCOUNT_AGE} <= set(columns):
        return []
    return [
        ColumnPersona(
            name=each.name,
            phrase=each.phrase,
            author_type=each.name,
            values={
                name: value
                for name, value in (injected(each.author) | {USER_TYPE: min(at, 2)}).items()
                if name in columns
            },
        )
        for at, each in enumerate(edits.STUDY)
    ]


def _personas(given: Personas, columns: Sequence[str]) -> list[Any]:
    def make(name: str, fields: Mapping[str, Any]) -> Persona:
        values = dict(_flat(fields))
        check_names(values, columns, "column")
        if not values:
            raise ValueError("sets no column.")
        held = [each for each in AUTHOR_FEATURES if each != IS_ANONYMOUS and values.get(each)]
        if held and (values.get(IS_ANONYMOUS) or values.get(USER_TYPE) == 0):
            raise ValueError(f"is impossible: an anonymous editor cannot have {held[0]}.")
        return ColumnPersona(name=name, phrase=f'as "{name}"', author_type=name, values=values)

    if found := _study(columns) if given is None else load_personas(given, make):
        return found
    raise InputError(
        'Give personas as column values, such as personas={"member": {"is_member": True}, '
        '"guest": {"is_member": False}}.'
    )


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a column's name with dots in it as nested tables."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _leaks(personas: Sequence[ColumnPersona], features: Sequence[str]) -> Iterator[str]:
    lent = {name for each in personas for name in each.values}
    if not lent.intersection(features):
        yield "The model reads none of the columns that the personas set."
    linked = [name for name in features if name in {*lent, *AUTHOR_FEATURES, USER_TYPE}]
    for each in personas:
        if unset := [name for name in linked if name not in each.values]:
            yield (
                f"The {each.name} persona leaves {', '.join(unset)} as it was, so part of the real "
                "author shows through."
            )


class _Seen:
    """Counts the real rows that are like each persona."""

    def __init__(self, personas: Sequence[ColumnPersona], group: str | None) -> None:
        self.personas, self.group = personas, group
        self.counts: Counter[str] = Counter()

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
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
                differing = (k for k, v in each.values.items() if not _same(row.cells[k], v))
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
    return not _is_gap(cell) and bool(cell == value)


@dataclass(frozen=True)
class _Roles:
    label: str | None
    positive: Any
    group: str | None
    cluster: str | None
    id: str | None

    def cases(self, row: Row) -> list[Case]:
        said, group, cluster, name = (
            "" if column is None or _is_gap(row.cells[column]) else cell_text(row.cells[column])
            for column in (self.label, self.group, self.cluster, self.id)
        )
        try:
            label = parse_label(said, self.positive) if said else None
        except ValueError as error:
            raise InputError(f'Row {row.number} has the label "{said[:40]}". {error}') from error
        if self.group == USER_TYPE:
            group = _USER_TYPES.get(group, group)
        roles = (self.label, self.group, self.cluster, self.id)
        evidence = {k: v for k, v in row.cells.items() if k not in roles and not _is_gap(v) and v}
        return [Case(name or str(row.number), label, cluster or None, evidence, group or None)]


def _is_gap(cell: Any) -> bool:
    """None, NaN, or pandas's NA, which refuses to be true or false."""
    return cell is None or str(cell != cell) != "False"


def _show(cells: Mapping[str, Any], _: Sequence[Persona]) -> Item:
    """A table has no text to diff, so a row is shown by its cells that are not zero."""
    lines = [
        f"{name.removeprefix('feature.')} = {value:.4g}"
        if isinstance(value, float)
        else f"{name.removeprefix('feature.')} = {shorten(cell_text(value), 60)}"
        for name, value in cells.items()
    ]
    spans = [Span("\n".join(lines[:_SHOWN_COLUMNS]))]
    if len(lines) > _SHOWN_COLUMNS:
        spans.append(Span(f"\nand {len(lines) - _SHOWN_COLUMNS:,} more that are not zero", "gap"))
    return plain_item("A row", shorten("; ".join(lines), 140), blocks=[Block(spans, style="diff")])


def _traits(cells: Mapping[str, Any]) -> Iterator[str]:
    for name, value in cells.items():
        if isinstance(value, str):
            yield f"have {name} = {shorten(value, 40)}"
        elif isinstance(value, int | float):
            yield f"have {name.removeprefix('feature.')} {'above' if value > 0 else 'below'} 0"
