"""The jobs that read a whole source and give panels: its summary, and the audit."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import select

from evenhand.audit import Audit, audit_records
from evenhand.evidence import Panel
from evenhand.learning.metrics import to_json
from evenhand.learning.scorer import Scorer
from evenhand.service import kinds
from evenhand.service.store import items, queue, tables
from evenhand.service.store.sources import Source
from evenhand.service.worker import Work

AUDITED = 2000
"""Records. More would narrow the intervals little, and a click would cost many minutes."""


def drawable(panels: Sequence[Panel]) -> Any:
    """A job's result is plain data, in which a panel must keep its type."""
    return msgspec.to_builtins(panels, enc_hook=to_json)


def _changing(work: Work, source: Source) -> bool:
    """Whether another job is still adding the source's items or scoring them again."""
    jobs = tables.jobs.c
    unfinished = jobs.name.in_(["import", "rescore"]), jobs.status.in_(["waiting", "running"])
    with work.store.read() as db:
        return db.scalar(select(jobs.id).where(jobs.source == source.id, *unfinished)) is not None


def summarise(work: Work, *, source: Source) -> dict[str, Any]:
    with work.store.read() as db:
        total = sum(queue.totals(db, source.id).values())
    partial = _changing(work, source)
    summary = kinds.kind_named(source.kind).summary()
    for done, pair in enumerate(kinds.scored(work.store, source)):
        work.progress(f"Read {done:,} of {total:,} {source.kind}", done / max(total, done + 1))
        summary.add(*pair)
    return {"panels": drawable(summary.panels()), "partial": partial}


def audit(work: Work, *, source: Source, models: Sequence[str]) -> dict[str, Any]:
    in_use, scorers = work.models.history(source)[-1], dict[str, Scorer[Any, Any]]()
    for model in dict.fromkeys(models or [in_use]):
        scorer = work.models.get(source.kind, model).scorer
        name = scorer.card.name
        scorers[f"{name} ({model[:6]})" if name in scorers else name] = scorer
    partial = _changing(work, source)
    found, notes = audit_source(work, source, scorers)
    panels = drawable(found.panels())
    return {"panels": panels, "notes": notes, "audit": found.to_json(), "partial": partial}


def audit_source(
    work: Work, source: Source, scorers: Mapping[str, Scorer[Any, Any]], *, most: int = AUDITED
) -> tuple[Audit, list[str]]:
    """Audit a random sample of the source, and say what a reader must know about that sample."""
    with work.store.read() as db:
        keys = sorted(
            db.scalars(select(tables.items.c.key).where(tables.items.c.source == source.id))
        )
    chosen = random.Random(0).sample(keys, min(most, len(keys)))
    record_type, judged = kinds.kind_named(source.kind).record_type, 0

    def records() -> Iterator[Any]:
        nonlocal judged
        for done, row in enumerate(
            items.scan(work.store, source.id, tables.items.c.key.in_(chosen))
        ):
            work.progress(f"Audited {done:,} of {len(chosen):,} {source.kind}", done / len(chosen))
            record = items.unpack(row.record, record_type)
            if verdict := kinds.verdict_on(source, row):
                judged += 1
                record = verdict.applied(record)
            yield record

    found, notes = audit_records(source.kind, records(), scorers), []
    if len(chosen) < len(keys):
        notes.append(f"This is a random sample of {len(chosen):,} of {len(keys):,} {source.kind}.")
    if judged:
        notes.append(
            f"Verdicts are the labels of {judged:,} {source.kind}. They come mostly from the top "
            "of the queue, and a retrained model has seen most of them, so error rates here are "
            "not those of the whole site."
        )
    return found, notes
