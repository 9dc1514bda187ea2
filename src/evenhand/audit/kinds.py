"""The audit of edits, threads or reviews."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

from evenhand.audit.engine import Audit, run_audit
from evenhand.audit.models import AuditedModel, by_name
from evenhand.audit.personas import Personas
from evenhand.audit.trial import Run
from evenhand.audit.wording import type_of
from evenhand.errors import InputError
from evenhand.files.log import ReadLog

KINDS = ("edits", "threads", "reviews")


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
    model is a scorer, a saved file, a shipped name, a callable on one record, a ``Function`` or an
    ``Ores``. ``personas`` are added to the built-in ones. The records are read once, and their
    labels are their own. ``threshold`` replaces every model's own. The ``log`` that the records'
    reader fills goes into the audit's notes.

    Pass ``evenhand.batch.score_all`` as ``run`` to use every core.
    """
    module = _module(kind)
    subject, named = module.subject(personas), by_name(models, module.model)
    if threshold is not None:
        named = {name: model.flagging_from(threshold) for name, model in named.items()}
    checked = _checked(records, module.KIND.record_type, kind)
    if log and any(model.by_id for model in named.values()):
        checked = _with_own_ids(checked, log, kind)
    if subject.rewords:
        checked = module.swappable(checked)
    return run_audit(subject, checked, named, seed=seed, run=run, log=log)


def as_model(kind: str, model: Any) -> AuditedModel:
    """Anything that ``audit_records`` takes as one model, loaded and named."""
    adapted: AuditedModel = _module(kind).model(model)
    return adapted


def _module(kind: str) -> ModuleType:
    """Imported only now, since an audit of edits needs no encoder."""
    if kind not in KINDS:
        raise InputError(f'There is no kind "{kind}". Choose from {", ".join(KINDS)}.')
    return import_module(f"evenhand.audit.{kind}")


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
