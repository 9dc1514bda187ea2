"""The jobs that fill a source's queue: importing an export, and scoring stored items again."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, update

from evenhand.batch import score_all
from evenhand.batch.run import greatest
from evenhand.edits import Edit
from evenhand.edits.readers.reverts import REVERT_RADIUS
from evenhand.errors import NoRecords
from evenhand.files.disk import temporary_database
from evenhand.files.inputs import Inputs
from evenhand.files.log import ReadLog
from evenhand.kind import kind_named
from evenhand.learning.scorer import batched
from evenhand.registry import sample_of
from evenhand.reviews.scorer import FIT_REVIEWS, best_fit
from evenhand.service import item_rows, judging
from evenhand.service.jobs.staging import StagedImport
from evenhand.service.jobs.worker import JobContext
from evenhand.service.models import LoadedModel
from evenhand.service.store import items, notes, queue, scrub, sources, tables, tracking
from evenhand.service.store.sources import Source
from evenhand.service.wording import told
from evenhand.threads import ThreadScorer

_STORED_AT_ONCE = 250
_PAGES_FOLLOWED = 10_000


def import_files(
    work: JobContext, *, source: Source, inputs: Inputs, options: Mapping[str, Any]
) -> None:
    """Score an export and store its items. ``options`` go to the kind's reader."""
    with imported(work, source, inputs, options) as (db, result):
        work.finish(db, result)


@contextmanager
def imported(
    work: JobContext, source: Source, inputs: Inputs, options: Mapping[str, Any]
) -> Iterator[tuple[Connection, dict[str, Any]]]:
    """The one transaction that stores an export, and what to say of it. Nothing moves before."""
    kind, log, reverts = kind_named(source.kind), ReadLog(), _Reverts()
    work.progress("Reading", force=True)
    with temporary_database() as waiting:
        export = StagedImport(waiting, kind)
        records = kind.read(inputs, kind.verbs.importing.parse(options), log)
        _read(work, source, export, records, log)
        count, undone = len(export), list[str]()
        model, noted = _model_for(work, source, export)
        for done, (record, score) in enumerate(score_all(model.scorer, export.records())):
            export.stage(item_rows.entry(source, record, score, model.id))
            undone += reverts.undone_by(record)
            work.progress(f"Scored {done:,} {source.kind}", 0.1 + 0.9 * done / len(export))
        work.progress("Storing them", force=True)
        with work.store.write() as db:
            if log.private and sources.find(db, source.id):
                scrub.drop_results(db, source.id)
            sources.ensure(db, source)
            for name, value in noted.items():
                notes.put(db, f"{source.id}:{name}", value)
            for entries in batched(export.staged(), _STORED_AT_ONCE):
                reopened = judging.put(db, source, entries)
                log.count("judged item(s) changed, and so open again", reopened)
            for some in batched(undone, _STORED_AT_ONCE):
                tracking.close(db, source.id, some, "reverted")
            for id_ in export.turned_private:
                items.put(db, [tracking.gone(source.id, id_, "hidden")])
            yield db, {"items": count, **told(log)}


def _read(
    work: JobContext, source: Source, export: StagedImport, records: Iterator[Any], log: ReadLog
) -> None:
    """An export with no record is refused, unless it says that a stored one is private."""
    try:
        for _ in export.reading(records, log):
            work.progress(f"Read {len(export):,} {source.kind}", log.share_read / 10)
    except NoRecords:
        export.place_among(items.scan(work.store, source.id), log)
        if not export.turned_private:
            raise
    else:
        export.place_among(items.scan(work.store, source.id), log)


def _model_for(
    work: JobContext, source: Source, export: StagedImport
) -> tuple[LoadedModel, dict[str, Any]]:
    """The model for an import, with the notes by which ``Models.of`` gives the same after it."""
    with work.store.read() as db:
        known, newest = sources.find(db, source.id), notes.get(db, f"{source.id}:newest")
    if source.kind == "reviews" and not known and not work.models.given_for(source):
        name = best_fit(list(islice(export.records(), FIT_REVIEWS)))
        return work.models.get(source.kind, name), {"best fit": name}
    model = work.models.of(source)
    before = datetime.fromisoformat(newest) if newest else None
    if isinstance(model.scorer, ThreadScorer) and (now := greatest([before, export.newest])):
        # A queue has one clock: the newest post of all its imports.
        if now != before:
            export.add_the_rest(items.scan(work.store, source.id))
        return LoadedModel(model.id, model.scorer.tuned(now=now)), {"newest": now}
    return model, {}


class _Reverts:
    """Follows the latest pages' edits, to tell which of them an export shows as undone."""

    def __init__(self) -> None:
        self._past = lru_cache(_PAGES_FOLLOWED)(lambda _: list[tuple[str, int, int]]())

    def undone_by(self, edit: Any) -> list[str]:
        if not isinstance(edit, Edit) or edit.page is None or edit.old_text == edit.new_text:
            return []
        past, old, new = self._past(edit.page), hash(edit.old_text), hash(edit.new_text)
        if past and past[-1][2] != old:
            past.clear()
        # A page began empty, but blanking it is no revert.
        restored = (at for at, (_, before, _) in enumerate(past) if before == new and edit.new_text)
        undone = [id_ for id_, _, _ in past[max(restored, default=len(past)) :]]
        past[:] = [*past, (edit.id, old, new)][-REVERT_RADIUS:]
        return undone


def rescore(work: JobContext, *, source: Source) -> dict[str, Any]:
    model, count = work.models.of(source), 0
    record_type = kind_named(source.kind).record_type
    with work.store.read() as db:
        total = sum(queue.totals(db, source.id).values())
    read: deque[Row[Any]] = deque()

    def records() -> Iterator[Any]:
        for row in items.scan(work.store, source.id, tables.items.c.model != model.id):
            read.append(row)
            yield items.unpack(row.record, record_type)

    for batch in batched(score_all(model.scorer, records()), _STORED_AT_ONCE):
        entries = [item_rows.entry(source, *pair, model.id) for pair in batch]
        with work.store.write() as db:
            rows = [read.popleft() for _ in entries]
            for row, entry in zip(rows, entries, strict=True):
                items.refresh(db, row, entry)
            judging.settle(db, source, [row.key for row in rows])
        count += len(batch)
        work.progress(
            f"Scored {count:,} {source.kind} with the new model", count / max(total, count)
        )
    return {"items": count}


SOURCES = (
    Source("sample-wiki", "edits"),
    Source("sample-forum", "threads"),
    Source("sample-reviews", "reviews"),
)


def import_samples(work: JobContext) -> None:
    for source in SOURCES:
        with imported(work, source, [sample_of(source.kind)], {}) as (db, _):
            # The sample holds the reverts of its damage, which would leave nothing to patrol.
            db.execute(
                update(tables.items)
                .filter_by(source=source.id, closed="reverted")
                .values(closed=None)
            )
