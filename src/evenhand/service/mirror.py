"""The library's long verbs as jobs, on uploaded files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from evenhand import edits, reviews, threads
from evenhand.files.log import ReadLog
from evenhand.service.importing import share_read, short_names
from evenhand.service.kinds import kind_named
from evenhand.service.worker import Work


@dataclass(frozen=True)
class Given:
    """A request's files, and the options for reading them."""

    kind: str
    inputs: Sequence[Path]
    others: Mapping[str, Path]
    """Its "labels", "seeds" or "personas"."""
    reading: Mapping[str, Any]

    @contextmanager
    def opened(self, work: Work) -> Iterator[tuple[Iterator[Any], ReadLog]]:
        """The records, which report the job's progress as they are read."""
        log = ReadLog()

        def counted() -> Iterator[Any]:
            for count, record in enumerate(self._records(log) if self.inputs else (), 1):
                work.progress(f"Read {count:,} {self.kind}", share_read(log))
                yield record
            work.progress("Working on them", force=True)

        with short_names([*self.inputs, *self.others.values()], log):
            yield counted(), log

    def _records(self, log: ReadLog) -> Iterable[Any]:
        """With their labels, as the commands of the same names read them."""
        labels = self.others.get("labels")
        if self.kind == "threads":
            return threads.read_threads(self.inputs, log=log, labels=labels, **self.reading)
        if self.kind == "reviews":
            read = reviews.read_reviews(self.inputs, log=log, **self.reading)
            return reviews.with_labels(read, labels, log=log) if labels else read
        if labels:
            return edits.with_labels(edits.read_edits(self.inputs, log=log), labels, log=log)
        hours = self.reading.get("revert_hours")
        window = timedelta(hours=hours) if hours else edits.REVERT_WINDOW
        return edits.read_edits(self.inputs, log=log, revert_window=window)


def train(work: Work, *, given: Given, options: dict[str, Any]) -> dict[str, Any]:
    """``options`` go to the scorer's ``train``."""
    scorer_type: Any = kind_named(given.kind).scorer_type
    with given.opened(work) as (records, log):
        if seeds := given.others.get("seeds"):
            options = options | {"seeds": reviews.read_seeds(seeds, log=log)}
        scorer = scorer_type.train(records, **options)
    return {"model": work.models.keep(scorer), "card": scorer.card, "notes": log.lines()}


def evaluate(work: Work, *, given: Given, model: str) -> dict[str, Any]:
    package: Any = {"edits": edits, "threads": threads, "reviews": reviews}[given.kind]
    scorer = work.models.get(given.kind, model).scorer
    with given.opened(work) as (records, log):
        figures = package.evaluate(scorer, records)
    return {"model": model, "evaluation": figures, "notes": log.lines()}


def audit(work: Work, *, given: Given, models: Sequence[str], seed: int) -> dict[str, Any]:
    from evenhand.audit import audit_records

    scorers = [work.models.get(given.kind, model).scorer for model in models]
    personas = given.others.get("personas")
    with given.opened(work) as (records, log):
        found = audit_records(given.kind, records, scorers, personas=personas, seed=seed)
    return {"models": models, "audit": found.to_json(), "notes": log.lines()}
