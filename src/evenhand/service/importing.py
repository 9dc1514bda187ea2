"""The jobs that fill a source's queue: importing an export, and scoring stored items again."""

import dataclasses
import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Row

from evenhand.batch import Job, score_all
from evenhand.edits import Edit
from evenhand.edits.reverts import REVERT_RADIUS
from evenhand.errors import EvenhandError
from evenhand.files.log import ReadLog
from evenhand.learning.scorer import batched
from evenhand.reviews import ReviewScorer
from evenhand.reviews.scorer import FIT_REVIEWS
from evenhand.service import kinds
from evenhand.service.store import items, notes, queue, sources, tables, tracking, verdicts
from evenhand.service.store.sources import Source
from evenhand.service.worker import Work
from evenhand.threads import newest_post

_STORED_AT_ONCE = 100
_PAGES_FOLLOWED = 10_000


def import_files(
    work: Work, *, source: Source, inputs: Sequence[Path], options: Mapping[str, Any]
) -> dict[str, Any]:
    """Score an export and store its items. ``options`` go to the kind's reader."""
    kind, count, reverts = kinds.kind_named(source.kind), 0, _Reverts()
    kind = dataclasses.replace(kind, read=partial(_with_lasting_ids, kind.read))
    work.progress("Reading", force=True)
    with Job(kind, inputs, **options) as job, short_names(inputs, job.log):
        _prepare(work, source, job)
        model, log = work.models.of(source), job.log
        for batch in batched(job.score(model.scorer), _STORED_AT_ONCE):
            entries = [kinds.entry(source, *pair, model.id) for pair in batch]
            undone = [id_ for record, _ in batch for id_ in reverts.undone_by(record)]
            with work.store.write() as db:
                sources.ensure(db, source)
                items.put(db, entries)
                tracking.close(db, source.id, undone, "reverted")
            count += len(batch)
            work.progress(f"Scored {count:,} {source.kind}", share_read(log))
    with work.store.read() as db:
        log.count("judged items have changed, and are open again", verdicts.outdated(db, source.id))
    return {"items": count, "notes": log.lines()}


def _prepare(work: Work, source: Source, job: Job[Any, Any]) -> None:
    """Note what ``Models.of`` goes by: an export's own time, or a new source's best labeller."""
    value: Any
    if source.kind == "threads":
        name, value = "newest", job.greatest(newest_post)
    elif source.kind == "reviews" and not work.models.given_for(source):
        with work.store.read() as db:
            if sources.find(db, source.id):
                return
        name, value = "best fit", ReviewScorer.best_fit(job.first(FIT_REVIEWS)).card.name
    else:
        return
    with work.store.write() as db:
        notes.put(db, f"{source.id}:{name}", value)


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


def share_read(log: ReadLog) -> float:
    return log.bytes_read / (log.bytes_total or 1)


@contextmanager
def short_names(inputs: Sequence[Path], log: ReadLog) -> Iterator[None]:
    """Messages name an uploaded file as its sender does, and an option as the request does."""
    folder = f"{inputs[0].parent.as_posix()}/" if inputs else "\0"
    try:
        yield
    except EvenhandError as error:
        message = str(error).replace(folder, "").replace("--text-column", "text_column")
        raise EvenhandError(message) from error
    log.examples = [line.replace(folder, "") for line in log.examples]
    log.warnings = [line.replace(folder, "") for line in log.warnings]


def _with_lasting_ids(
    read: Callable[..., Iterator[Any]], inputs: Any, *, log: ReadLog, **options: Any
) -> Iterator[Any]:
    """A row's number would give its verdict to another record once a newer export shifts the rows.

    So a record without an id gets one from its text, and from how often that text came before.
    Two different records with one id are both kept.
    """
    seen: Counter[str] = Counter()
    given: dict[int, int] = {}
    numbered = 0
    for record in read(inputs, log=log, **options):
        made_up, numbered = log.numbered > numbered, log.numbered
        identity = _identity(record)
        if made_up and record.id.isdecimal():
            seen[digest := _digest(identity)] += 1
            record = replace(record, id=digest + f"-{seen[digest]}" * (seen[digest] > 1))
        elif hash(record.id) not in given:
            given[hash(record.id)] = hash(identity)
        elif given[hash(record.id)] == hash(identity):
            log.count("records came twice, and are stored once")
        else:
            log.count("records had the id of another, so theirs was given an ending")
            record = replace(record, id=f"{record.id}-{_digest(identity)}")
        yield record


def _digest(texts: tuple[str, ...]) -> str:
    return hashlib.blake2b(msgspec.json.encode(texts), digest_size=6).hexdigest()


def _identity(record: Any) -> tuple[str, ...]:
    """What stays the same from one export to the next."""
    if hasattr(record, "posts"):
        return record.title, record.posts[0].text
    return (record.text,) if hasattr(record, "text") else (record.old_text, record.new_text)


def rescore(work: Work, *, source: Source) -> dict[str, Any]:
    model, count = work.models.of(source), 0
    record_type = kinds.kind_named(source.kind).record_type
    with work.store.read() as db:
        total = sum(queue.totals(db, source.id).values())
    read: deque[Row[Any]] = deque()

    def records() -> Iterator[Any]:
        for row in items.scan(work.store, source.id, tables.items.c.model != model.id):
            read.append(row)
            yield items.unpack(row.record, record_type)

    for batch in batched(score_all(model.scorer, records()), _STORED_AT_ONCE):
        entries = [kinds.entry(source, *pair, model.id) for pair in batch]
        with work.store.write() as db:
            for entry in entries:
                items.refresh(db, read.popleft(), entry)
        count += len(batch)
        work.progress(
            f"Scored {count:,} {source.kind} with the new model", count / max(total, count)
        )
    return {"items": count}
