"""The audit of any kind's records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from evenhand.audit.engine import Audit, run_audit
from evenhand.audit.models import as_model, by_name
from evenhand.audit.own_personas import Personas, load_personas
from evenhand.audit.rescoring import Rescorer, Run
from evenhand.audit.wording import type_of
from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.kind import kind_named


def audit_records(
    kind: str,
    records: Iterable[Any],
    models: Any = None,
    *,
    personas: Personas = None,
    threshold: float | None = None,
    seed: int = 0,
    run: Run | None = None,
    log: ReadLog | None = None,
) -> Audit:
    """Score the records as they are and under each persona, and compare.

    ``models`` is one model, a list, or a mapping from names; by default, the kind's shipped one. A
    model is a scorer, a saved file, a shipped name, a callable on one record, a ``Function`` or a
    server's model. ``personas`` are added to the built-in ones. The records are read once, and
    their labels are their own. ``threshold`` replaces every model's own. The ``log`` that the
    records' reader fills goes into the audit's notes.

    Pass ``evenhand.batch.score_all`` as ``run`` to use every core.
    """
    of = kind_named(kind)
    plan = of.audit_plan
    plan = replace(plan, personas=load_personas(personas, plan.persona, plan.personas))
    named = by_name(models, partial(as_model, of))
    if threshold is not None:
        named = {name: model.flagging_from(threshold) for name, model in named.items()}
    checked = _checked(records, of.record_type, kind)
    if log and any(model.by_id for model in named.values()):
        checked = _with_own_ids(checked, log, kind)
    rescorer = Rescorer(plan, named, score_type=of.score_type)
    return run_audit(kind, rescorer, plan.prepare(checked), seed=seed, run=run, log=log)


def _checked(records: Iterable[Any], record_type: type, kind: str) -> Iterator[Any]:
    for record in records:
        if not isinstance(record, record_type):
            raise InputError(
                f"An audit of {kind} takes {record_type.__name__} records, and was given "
                f"{type_of(record)}. Read them with evenhand.{kind}.read_{kind}."
            )
        yield record


def _with_own_ids(records: Iterable[Any], log: ReadLog, kind: str) -> Iterator[Any]:
    for record in records:
        if log.numbered:
            raise InputError(f"That server needs the site's own ids, and some {kind} have no id.")
        yield record
