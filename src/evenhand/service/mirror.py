"""The library's long verbs as jobs, on uploaded files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand import edits, reviews, threads
from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.learning.metrics import to_json
from evenhand.service.importing import short_names
from evenhand.service.kinds import kind_named
from evenhand.service.worker import Work


@dataclass(frozen=True)
class Given:
    """A request's files and the options for reading them."""

    kind: str
    inputs: Sequence[Path]
    labels: Path | None = None
    seeds: Path | None = None
    text_column: str | None = None

    def __post_init__(self) -> None:
        if self.kind != "reviews" and (self.seeds or self.text_column):
            raise InputError(f"seeds and text_column are for reviews, and these are {self.kind}.")
        if not self.files:
            raise InputError("Send at least one file, in the form field input.")

    @property
    def files(self) -> list[Path]:
        return [*self.inputs, *filter(None, (self.labels, self.seeds))]

    def records(self, log: ReadLog) -> Iterable[Any]:
        """With their labels, as the commands of the same names read them."""
        if self.kind == "threads":
            return threads.read_threads(self.inputs, log=log, labels=self.labels)
        if self.kind == "edits":
            window = None if self.labels else edits.REVERT_WINDOW
            read = edits.read_edits(self.inputs, log=log, revert_window=window)
            return edits.with_labels(read, self.labels, log=log) if self.labels else read
        if not self.inputs:
            return ()
        texts = reviews.read_reviews(self.inputs, log=log, text_column=self.text_column)
        return reviews.with_labels(texts, self.labels, log=log) if self.labels else texts


def _counted(work: Work, given: Given, log: ReadLog) -> Iterator[Any]:
    for count, record in enumerate(given.records(log), 1):
        work.progress(f"Read {count:,} {given.kind}", log.bytes_read / (log.bytes_total or 1))
        yield record
    work.progress("Working on them", force=True)


def train(work: Work, *, given: Given, options: dict[str, Any]) -> dict[str, Any]:
    """``options`` go to the scorer's ``train``."""
    log = ReadLog()
    scorer_type: Any = kind_named(given.kind).scorer_type
    with short_names(given.files, log):
        if given.seeds:
            options = options | {"seeds": reviews.read_seeds(given.seeds, log=log)}
        scorer = scorer_type.train(_counted(work, given, log), **options)
    return {"model": work.models.keep(scorer), "card": scorer.card, "notes": log.lines()}


def evaluate(work: Work, *, given: Given, model: str) -> dict[str, Any]:
    log = ReadLog()
    package: Any = {"edits": edits, "threads": threads, "reviews": reviews}[given.kind]
    scorer = work.models.get(given.kind, model).scorer
    with short_names(given.files, log):
        figures = package.evaluate(scorer, _counted(work, given, log))
    return {"model": model, "evaluation": to_json(figures), "notes": log.lines()}
