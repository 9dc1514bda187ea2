"""The audit of any fitted estimator, on a table of its features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from evenhand.audit.columns import (
    Census,
    FeatureRow,
    column_persona,
    is_gap,
    known_columns,
    known_personas,
    leaks,
    read_rows,
)
from evenhand.audit.engine import Audit, run_audit
from evenhand.audit.estimators import Estimator, is_positive
from evenhand.audit.models import by_name
from evenhand.audit.own_personas import Personas, load_personas
from evenhand.audit.rescoring import Rescorer
from evenhand.errors import InputError
from evenhand.evidence import Block, Item, Span, shorten
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text
from evenhand.personas import AuditPlan, Case, Persona, Terms, plain_item, refuse_unknown

_SHOWN_COLUMNS = 8

TERMS = Terms(
    cases="rows", labels=("good", "bad"), clusters="clusters", swapped="the personas' columns"
)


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
    estimator, a list or a mapping from names. If a kind knows its columns, ``personas`` and
    ``group`` default to that kind's.

    ``label``, ``group``, ``cluster`` and ``id`` name columns. ``positive`` is the class to flag, if
    that is not true or 1. ``features`` are the columns that an estimator takes, in order: by
    default those that it remembers, or else all but the label, cluster and id. A row is flagged
    from ``threshold`` up: by default a probability of 0.5, or a decision function's 0.
    """
    log = ReadLog()
    rows = read_rows(table, log)
    if (first := next(rows, None)) is None:
        raise InputError("The table has no rows.")
    columns = list(first.cells)
    asked = filter(None, [label, group, cluster, id, *(features or ())])
    try:
        refuse_unknown(asked, columns, "column")
    except ValueError as error:
        raise InputError(f"The call {error}") from error
    known = known_columns(columns)
    group, persona = group or known.group, partial(column_persona, columns, known)
    found = known_personas(known) if personas is None else load_personas(personas, persona)
    if not found:
        raise InputError(
            'Give personas as column values, such as personas={"member": {"is_member": True}, '
            '"guest": {"is_member": False}}.'
        )
    seen = Census(found, group)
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
    read: set[str] = set()
    for model in named.values():
        assert isinstance(model, Estimator)
        read.update(model.features)
        model.trained_on, model.caveats = seen.counts, list(leaks(found, known, model.features))
    read.difference_update(*(each.values for each in found))
    shown = [name for name in columns if name in read]
    group_names = known.groups if group == known.group else {}
    roles = _Roles(label, positive, group, group_names, cluster, id, shown)
    plan = AuditPlan[FeatureRow, float](
        terms=replace(known.terms or TERMS, group_column=group or ""),
        personas=found,
        persona=persona,
        cases=roles.cases,
        outcomes=None,
        show=_show,
        traits=_traits,
    )
    watched = seen.watch(chain([first], rows))
    return run_audit("table", Rescorer(plan, named, batch_size=2000), watched, seed=seed, log=log)


@dataclass(frozen=True)
class _Roles:
    label: str | None
    positive: Any
    group: str | None
    group_names: Mapping[str, str]
    cluster: str | None
    id: str | None
    shown: Sequence[str]
    """The features that no persona sets."""

    def cases(self, row: FeatureRow) -> list[Case]:
        said, group, cluster, name = (
            "" if column is None or is_gap(row.cells[column]) else cell_text(row.cells[column])
            for column in (self.label, self.group, self.cluster, self.id)
        )
        try:
            label = is_positive(said, self.positive) if said else None
        except ValueError as error:
            raise InputError(f'Row {row.number} has the label "{said[:40]}". {error}') from error
        group = self.group_names.get(group, group)
        evidence = {k: cell for k in self.shown if not is_gap(cell := row.cells[k]) and cell}
        return [Case(name or str(row.number), label, cluster or None, evidence, group or None)]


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
    return plain_item(
        "Feature values", shorten("; ".join(lines), 140), blocks=[Block(spans, style="diff")]
    )


def _traits(cells: Mapping[str, Any]) -> Iterator[str]:
    for name, value in cells.items():
        if isinstance(value, str):
            yield f"have {name} = {shorten(value, 40)}"
        elif isinstance(value, int | float):
            yield f"have {name.removeprefix('feature.')} {'above' if value > 0 else 'below'} 0"
