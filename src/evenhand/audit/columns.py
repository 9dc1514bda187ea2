"""Personas given as the values of a table's columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evenhand.audit import edits
from evenhand.audit.frames import Row, is_gap
from evenhand.audit.ores import injected
from evenhand.audit.personas import Personas, check_names, load_personas
from evenhand.audit.subject import Persona
from evenhand.edits.model.authors import ACCOUNT_AGE, AUTHOR_FEATURES, IS_ANONYMOUS
from evenhand.errors import InputError
from evenhand.files.tables import cell_text

USER_TYPE = "user.type"
"""In the study's own table: 0 for anonymous, 1 for a newcomer and 2 for an older account."""
MAX_GROUPS = 50
_IS_ADMIN = "feature.revision.user.is_admin"
_FEW_VALUES = 20


class ColumnPersona(Persona, frozen=True, kw_only=True):
    values: dict[str, Any]
    marks: dict[str, Any]
    """Those of its values by which a real row counts as being like it."""

    def apply(self, record: Row) -> Row:
        return record._replace(cells=record.cells | self.values)


def study_personas(columns: Sequence[str]) -> list[Persona]:
    """The study's personas, if the table has the columns that tell them apart."""
    if USER_TYPE not in columns and not {IS_ANONYMOUS, ACCOUNT_AGE} <= set(columns):
        return []
    personas: list[Persona] = []
    for at, each in enumerate(edits.STUDY):
        lent = injected(each.author) | {USER_TYPE: min(at, 2)}
        values = {name: value for name, value in lent.items() if name in columns}
        # Few real admins hold every right that the study gave its own.
        marks = {k: v for k, v in values.items() if k in (USER_TYPE, IS_ANONYMOUS, _IS_ADMIN)}
        personas.append(
            ColumnPersona(
                name=each.name,
                phrase=each.phrase,
                author_type=each.name,
                values=values,
                marks=marks,
            )
        )
    return personas


def column_personas(given: Personas, columns: Sequence[str]) -> list[Any]:
    def make(name: str, fields: Mapping[str, Any]) -> Persona:
        values = dict(_flat(fields))
        check_names(values, columns, "column")
        if not values:
            raise ValueError("sets no column.")
        held = [each for each in AUTHOR_FEATURES if each != IS_ANONYMOUS and values.get(each)]
        if held and (values.get(IS_ANONYMOUS) or values.get(USER_TYPE) == 0):
            raise ValueError(f"is impossible: an anonymous editor cannot have {held[0]}.")
        return ColumnPersona(
            name=name, phrase=f'as "{name}"', author_type=name, values=values, marks=values
        )

    if found := study_personas(columns) if given is None else load_personas(given, make):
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


def leaks(personas: Sequence[ColumnPersona], features: Sequence[str]) -> Iterator[str]:
    """Why the personas may not be a whole change of author for a model with these features."""
    lent = {name for each in personas for name in each.values}
    if not lent.intersection(features):
        yield "The model reads none of the columns that the personas set."
    linked = [name for name in features if name in {*lent, USER_TYPE} or ".user." in name]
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
