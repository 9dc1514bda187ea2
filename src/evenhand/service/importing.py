"""The jobs that fill a source's queue: importing an export, and scoring stored items again."""

import hashlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Row

from evenhand.batch import score_all
from evenhand.errors import EvenhandError
from evenhand.files.log import ReadLog
from evenhand.learning.scorer import batched
from evenhand.reviews import Review, ReviewScorer
from evenhand.reviews.scorer import FIT_REVIEWS
from evenhand.service import kinds
from evenhand.service.store import items, notes, queue, sources, tables
from evenhand.service.store.sources import Source
from evenhand.service.worker import Work
from evenhand.threads import with_newest

_STORED_AT_ONCE = 100


def import_files(
    work: Work, *, source: Source, inputs: Sequence[Path], options: Mapping[str, Any]
) -> dict[str, Any]:
    """Score an export and store its items. ``options`` go to the kind's reader."""
    log, count = ReadLog(), 0
    work.progress("Reading", force=True)
    with short_names(inputs, log), ExitStack() as stack:
        read = kinds.kind_named(source.kind).read(inputs, log=log, **options)
        records = _with_lasting_ids(read, log)
        if source.kind == "threads":
            newest, records = stack.enter_context(with_newest(records))
            with work.store.write() as db:
                notes.put(db, f"{source.id}:newest", newest)
        if source.kind == "reviews":
            records = _choose_labeller(work, source, records)
        model = work.models.of(source)
        for batch in batched(score_all(model.scorer, records), _STORED_AT_ONCE):
            entries = [kinds.entry(source, *pair, model.id) for pair in batch]
            with work.store.write() as db:
                sources.ensure(db, source)
                items.put(db, entries)
            count += len(batch)
            work.progress(
                f"Scored {count:,} {source.kind}", log.bytes_read / (log.bytes_total or 1)
            )
    return {"items": count, "notes": log.lines()}


def _choose_labeller(work: Work, source: Source, reviews: Iterator[Review]) -> Iterator[Review]:
    """A new source gets the shipped labeller that fits it best, and keeps it for later imports."""
    first = list(islice(reviews, FIT_REVIEWS))
    with work.store.read() as db:
        new = sources.find(db, source.id) is None
    if new and not work.models.given_for(source):
        name = ReviewScorer.best_fit(first).card.name
        with work.store.write() as db:
            notes.put(db, f"{source.id}:best fit", name)
    return chain(first, reviews)


@contextmanager
def short_names(inputs: Sequence[Path], log: ReadLog) -> Iterator[None]:
    """Messages name an uploaded file as its sender does, without our folder."""
    folder = f"{inputs[0].parent.as_posix()}/" if inputs else "\0"
    try:
        yield
    except EvenhandError as error:
        raise EvenhandError(str(error).replace(folder, "")) from error
    log.examples = [line.replace(folder, "") for line in log.examples]
    log.warnings = [line.replace(folder, "") for line in log.warnings]


def _with_lasting_ids(records: Iterable[Any], log: ReadLog) -> Iterator[Any]:
    """A row's number would give its verdict to another record once a newer export shifts the rows.

    So a record without an id gets one from its text, and from how often that text came before.
    """
    seen: Counter[bytes] = Counter()
    numbered = 0
    for record in records:
        made_up, numbered = log.numbered > numbered, log.numbered
        if made_up and record.id.isdecimal():
            digest = hashlib.blake2b(msgspec.json.encode(_identity(record)), digest_size=6).digest()
            seen[digest] += 1
            record = replace(record, id=digest.hex() + f"-{seen[digest]}" * (seen[digest] > 1))
        yield record


def _identity(record: Any) -> list[str]:
    """What stays the same from one export to the next."""
    if hasattr(record, "posts"):
        return [record.title, record.posts[0].text]
    return [record.text] if hasattr(record, "text") else [record.old_text, record.new_text]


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
