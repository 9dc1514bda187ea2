"""The jobs that read a whole source and give panels: its summary, and the audit.

They take a while, and the source goes on changing meanwhile.
"""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from evenhand.audit import Audit, audit_records
from evenhand.errors import InputError
from evenhand.evidence import Panel
from evenhand.kind import kind_named
from evenhand.learning.metrics import to_json
from evenhand.learning.scorer import Scorer
from evenhand.service import item_rows
from evenhand.service.jobs import importing
from evenhand.service.jobs.runner import Job
from evenhand.service.jobs.worker import JobContext
from evenhand.service.refusals import Conflict
from evenhand.service.store import Store, items, queue, scrub, tables
from evenhand.service.store.sources import Source

AUDITED = 2000
"""Records. More would narrow the intervals little, and a click would cost many minutes."""
_WAIT_SECONDS = 0.2
T = TypeVar("T")
_ATTEMPTS = 5


class _Snapshot(Store):
    """The store as one read transaction sees it, however often it is read."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    @contextmanager
    def read(self) -> Iterator[Connection]:
        yield self._db


def basis(db: Connection, source: Source, model: str) -> str:
    """Names the items, scores, verdicts and model in use. A result on another basis is stale."""
    return f"{items.revision(db, source.id)} {model}"


def without_hidden_text(
    store: Store,
    source: Source,
    make: Callable[[], T],
    keep: Callable[[Connection, T], None] | None = None,
) -> T:
    """Make something that quotes the source, and start over if its site hides text meanwhile.

    ``keep`` stores it in the transaction that checks this, so no later hiding can miss it.
    """
    for _ in range(_ATTEMPTS):
        with store.read() as db:
            before = scrub.drops(db, source.id)
        made = make()
        with store.write() if keep else store.read() as db:
            if scrub.drops(db, source.id) == before:
                if keep:
                    keep(db, made)
                return made
    raise Conflict(
        f"The site hid or replaced text during each of {_ATTEMPTS} attempts, and the result could "
        "have quoted it. Try again when the site is quieter."
    )


def drawable(panels: Sequence[Panel]) -> Any:
    """A job's result is plain data, in which a panel must keep its type."""
    return msgspec.to_builtins(panels, enc_hook=to_json)


def latest_done(db: Connection, source: Source, name: str) -> Job | None:
    """The source's newest job of this name that has a result."""
    done = select(tables.jobs).filter_by(source=source.id, name=name, status="done")
    row = db.execute(done.order_by(tables.jobs.c.id.desc()).limit(1)).first()
    return Job(*row) if row else None


def summary_panels(
    db: Connection,
    source: Source,
    *where: ColumnElement[bool],
    progress: Callable[[str, float], None] = lambda *_: None,
) -> list[Panel]:
    """Of the items as ``db`` sees them, with verdicts in place of the model's scores."""
    total = sum(queue.totals(db, source.id).values())
    summary = kind_named(source.kind).summary()
    for done, pair in enumerate(item_rows.scored(_Snapshot(db), source, *where)):
        progress(f"Read {done:,} of {total:,} {source.kind}", done / total)
        summary.add(*pair)
    return summary.panels()


def summarise(work: JobContext, *, source: Source) -> None:
    def make() -> dict[str, Any]:
        while True:
            model = work.models.in_use(source)
            with work.store.read() as db:
                if not item_rows.out_of_date(db, source, model):
                    return {
                        "basis": basis(db, source, model),
                        "judged": queue.totals(db, source.id)["judged"],
                        "panels": drawable(summary_panels(db, source, progress=work.progress)),
                    }
            _help_rescoring(work, source)

    without_hidden_text(work.store, source, make, work.finish)


def _help_rescoring(work: JobContext, source: Source) -> None:
    """Wait for the job that does it. One that has yet to start may be waiting for this one."""
    running = select(tables.jobs.c.id).filter_by(source=source.id, name="rescore", status="running")
    with work.store.read() as db:
        under_way = db.scalar(running)
    if under_way:
        work.progress("Waiting until every item is scored again")
        time.sleep(_WAIT_SECONDS)
    else:
        importing.rescore(work, source=source)


def audit(work: JobContext, *, source: Source, models: Sequence[str]) -> None:
    in_use, scorers = work.models.in_use(source), dict[str, Scorer[Any, Any]]()
    for model in dict.fromkeys(models or [in_use]):
        scorer = work.models.get(source.kind, model).scorer
        name = scorer.card.name
        scorers[f"{name} ({model[:6]})" if name in scorers else name] = scorer

    def make() -> dict[str, Any]:
        with work.store.read() as db:
            began = basis(db, source, in_use)
        found, notes = audit_source(work, source, scorers)
        panels = drawable(found.panels())
        return {"basis": began, "panels": panels, "notes": notes, "audit": found.to_json()}

    without_hidden_text(work.store, source, make, work.finish)


def audit_source(
    work: JobContext,
    source: Source,
    scorers: Mapping[str, Scorer[Any, Any]],
    *,
    most: int = AUDITED,
) -> tuple[Audit, list[str]]:
    """Audit a random sample of the source, and say what a reader must know about that sample."""
    item = tables.items.c
    with_text = select(item.key).where(item.source == source.id, item.record.is_not(None))
    with work.store.read() as db:
        keys = sorted(db.scalars(with_text.where(~items.PRIVATE)))
        private = items.count(db, source.id, items.PRIVATE)
    if private and not keys:
        raise InputError(
            f"An audit quotes its {source.kind}, so it leaves private ones out, and this queue has "
            "no others. Audit a queue that has some."
        )
    chosen = random.Random(0).sample(keys, min(most, len(keys)))
    record_type, judged = kind_named(source.kind).record_type, 0

    def records() -> Iterator[Any]:
        nonlocal judged
        for done, row in enumerate(items.scan(work.store, source.id, item.key.in_(chosen))):
            work.progress(f"Audited {done:,} of {len(chosen):,} {source.kind}", done / len(chosen))
            record = items.unpack(row.record, record_type)
            if verdict := item_rows.verdict_on(source, row):
                judged += 1
                record = verdict.applied(record)
            yield record

    found, notes = audit_records(source.kind, records(), scorers), []
    if len(chosen) < len(keys):
        notes.append(f"This is a random sample of {len(chosen):,} of {len(keys):,} {source.kind}.")
    if private:
        notes.append(f"Private {source.kind} are left out: {private:,}.")
    if judged:
        notes.append(
            f"Verdicts are the labels of {judged:,} {source.kind}. They come mostly from the top "
            "of the queue, and a retrained model has seen most of them, so error rates here are "
            "not those of the whole site."
        )
    return found, notes
