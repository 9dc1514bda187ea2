"""The jobs that fill a source's queue: importing an export, and scoring stored items again."""

from collections import deque
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import Row

from evenhand.batch import score_all
from evenhand.batch.run import greatest
from evenhand.errors import NoRecords
from evenhand.files.disk import temporary_database
from evenhand.files.inputs import Inputs
from evenhand.files.log import ReadLog
from evenhand.kind import kind_named
from evenhand.learning.scorer import TimedScorer, batched
from evenhand.registry import kind_names, sample_of
from evenhand.service import item_rows, judging, queue_settings
from evenhand.service.jobs.staging import StagedImport
from evenhand.service.jobs.worker import JobContext
from evenhand.service.models import LoadedModel
from evenhand.service.store import items, notes, queue, scrub, sources, tracking
from evenhand.service.store.sources import Source
from evenhand.service.wording import told

_STORED_AT_ONCE = 250


def import_samples(work: JobContext) -> None:
    for kind in kind_names():
        source = Source(kind_named(kind).sample_source or f"sample-{kind}", kind)
        import_files(work, source=source, inputs=[sample_of(kind)], options={}, sample=True)


def import_files(
    work: JobContext,
    *,
    source: Source,
    inputs: Inputs,
    options: Mapping[str, Any],
    sample: bool = False,
) -> None:
    """Score an export, and store it in one transaction. ``options`` go to the kind's reader.

    The queue's settings stand for those that are not given, and keep those that are.

    A ``sample`` does not end the job, and closes none of its items, so there is more to judge.
    """
    kind, log = kind_named(source.kind), ReadLog()
    handles, handled = kind.watch_handling(), dict[str, str]()
    work.progress("Reading", force=True)
    with work.store.read() as db:
        kept = queue_settings.get(db, source)
    kept = kept.changed(changes := kept.changes_by_import(options, log))
    with temporary_database() as waiting:
        export = StagedImport(waiting, kind)
        records = kind.read(inputs, kept.values.over(kind.verbs.importing.parse(options)), log)
        _read(work, source, export, records, log)
        count = len(export)
        model, noted = _model_for(work, source, export, log)
        model = model.under(kept)
        records = map(model.prepared, export.records())
        for done, (record, score) in enumerate(score_all(model.scorer, records)):
            export.stage(item_rows.entry(source, record, score, model))
            handled |= {} if sample else handles(record)
            work.progress(f"Scored {done:,} {source.kind}", 0.1 + 0.9 * done / len(export))
        work.progress("Storing them", force=True)
        with work.store.write() as db:
            if log.private and sources.find(db, source.id):
                scrub.drop_results(db, source.id)
            sources.ensure(db, source)
            if changes:
                queue_settings.change(db, source, changes)
            for name, value in noted.items():
                notes.put(db, f"{source.id}:{name}", value)
            for entries in batched(export.staged(), _STORED_AT_ONCE):
                reopened = judging.put(db, source, entries)
                log.count("judged item(s) changed, and so open again", reopened)
            for how in set(handled.values()):
                for some in batched((k for k, v in handled.items() if v == how), _STORED_AT_ONCE):
                    tracking.close(db, source.id, some, how)
            for id_, how in export.gone.items():
                items.put(db, [tracking.gone(source.id, id_, how)])
            if not sample:
                remarks = [note.text for note in log.remarks]
                work.finish(db, {"items": count, "remarks": remarks, **told(log)})


def _read(
    work: JobContext, source: Source, export: StagedImport, records: Iterator[Any], log: ReadLog
) -> None:
    """An export with no record is refused, unless it says that a stored one is private."""
    try:
        for _ in export.reading(records, log):
            work.progress(f"Read {len(export):,} {source.kind}", log.share_read / 10)
    except NoRecords:
        export.place_among(items.scan(work.store, source.id), log)
        if not export.gone:
            raise
    else:
        export.place_among(items.scan(work.store, source.id), log)
        export.find_rejoined(items.scan(work.store, source.id, items.PARTS), log)


def _model_for(
    work: JobContext, source: Source, export: StagedImport, log: ReadLog
) -> tuple[LoadedModel, dict[str, Any]]:
    """The model for an import, with the notes by which ``Models.of`` gives the same after it."""
    with work.store.read() as db:
        known, newest = sources.find(db, source.id), notes.get(db, f"{source.id}:newest")
    noted: dict[str, Any] = {}
    if known or work.models.given_for(source):
        model = work.models.of(source)
    else:
        noted["best fit"] = _best_fit(source, export, log)
        model = work.models.get(source.kind, noted["best fit"])
    before = datetime.fromisoformat(newest) if newest else None
    if isinstance(model.scorer, TimedScorer) and (now := greatest([before, export.newest])):
        # A queue has one clock: the latest change in all its imports.
        if now != before:
            export.add_the_rest(items.scan(work.store, source.id))
        return model.at(now), noted | {"newest": now}
    return model, noted


def _best_fit(source: Source, export: StagedImport, log: ReadLog) -> str:
    """The kind's hint would name an option that an import does not take."""
    said = ReadLog()
    name = kind_named(source.kind).choose_model(lambda n: list(islice(export.records(), n)), said)
    for remark in said.remarks:
        log.remark(f"{remark.text} The source keeps it until it adopts another.")
    return name


def rescore(work: JobContext, *, source: Source) -> dict[str, Any]:
    model, count = work.models.of(source), 0
    record_type = kind_named(source.kind).record_type
    with work.store.read() as db:
        total = sum(queue.totals(db, source.id).values())
    read: deque[Row[Any]] = deque()

    def records() -> Iterator[Any]:
        for row in items.scan(work.store, source.id, ~items.scored_by(model.id, model.stamp)):
            read.append(row)
            yield model.prepared(items.unpack(row.record, record_type))

    for batch in batched(score_all(model.scorer, records()), _STORED_AT_ONCE):
        entries = [item_rows.entry(source, *pair, model) for pair in batch]
        with work.store.write() as db:
            judging.refresh(db, source, [read.popleft() for _ in entries], entries)
        count += len(batch)
        work.progress(f"Scored {count:,} {source.kind} again", count / max(total, count))
    return {"items": count}
