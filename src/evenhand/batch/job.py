"""One scoring of some inputs, from reading them to their scores."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from evenhand.batch.parallel import score_all
from evenhand.files.log import ReadLog
from evenhand.files.sources import Inputs, listed
from evenhand.files.spill import temporary_file
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

Watch = Callable[[Iterable[Any], str, ReadLog], Iterator[Any]]
"""Passes records through, given a word for the stage and the log: a progress bar."""


class Job(ExitStack, Generic[R, S]):
    """Scores the inputs on this machine's cores. Use it in a ``with`` block, and score it once.

    ``reading`` holds the options of the kind's reader.
    """

    def __init__(
        self,
        kind: Kind[R, S],
        inputs: Inputs,
        *,
        jobs: int | None = None,
        watch: Watch = lambda records, *_: iter(records),
        **reading: Any,
    ) -> None:
        super().__init__()
        self.kind, self.reading = kind, reading
        self.inputs = listed(inputs)
        self.log = ReadLog()
        self.resumed = 0
        """Scored parts that an earlier run had left."""
        self._jobs, self._watch = jobs, watch
        self._records = kind.read(self.inputs, log=self.log, **reading)

    def first(self, count: int) -> list[R]:
        """A look at the first records, which are still scored."""
        first = list(itertools.islice(self._records, count))
        self._records = itertools.chain(first, self._records)
        return first

    def greatest(self, key: Callable[[R], T | None]) -> T | None:
        """The greatest ``key`` of any record. They then wait on disk, so a pipe works too."""
        spool, count = self.enter_context(temporary_file()), 0

        def spooled() -> Iterator[R]:
            nonlocal count
            for record in self._watch(self._records, "Reading", self.log):
                pickle.dump(record, spool)
                count += 1
                yield record

        found: T | None = greatest(map(key, spooled()))
        self.log.bytes_total = spool.tell()
        spool.seek(0)

        def again() -> Iterator[R]:
            for _ in range(count):
                self.log.bytes_read = spool.tell()
                yield pickle.load(spool)

        self._records = again()
        return found

    def score(self, scorer: Scorer[R, S], *, whole: bool = True) -> Iterator[tuple[R, S]]:
        """Each record with its score, in input order. Unless ``whole``, an outline will do."""
        return self._watch(self._score(scorer, whole), f"Scoring {self.kind.name}", self.log)

    def _score(self, scorer: Scorer[R, S], whole: bool) -> Iterator[tuple[R, S]]:
        return score_all(scorer, self._records, jobs=self._jobs)


def greatest(values: Iterable[Any]) -> Any:
    return max((value for value in values if value is not None), default=None)
