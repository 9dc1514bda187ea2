"""One scoring of some inputs, from reading them to their scores."""

import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from evenhand.batch.parallel import score_all
from evenhand.files.disk import temporary_file
from evenhand.files.inputs import Inputs, listed
from evenhand.files.log import ReadLog
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer
from evenhand.options import Options

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

Watch = Callable[[Iterable[Any], str, ReadLog], Iterator[Any]]
"""Passes records through, given a word for the stage and the log: a progress bar."""


def unwatched(records: Iterable[R], *_: object) -> Iterator[R]:
    return iter(records)


class Lookahead(Generic[R]):
    def __init__(self, records: Iterator[R]) -> None:
        self._records = records

    def first(self, count: int) -> list[R]:
        first = list(itertools.islice(self._records, count))
        self._records = itertools.chain(first, self._records)
        return first

    def __iter__(self) -> Iterator[R]:
        return self._records


class ScoringRun(ExitStack, Lookahead[R], Generic[R, S]):
    """Scores the inputs on this machine's cores. Use it in a ``with`` block, and score it once."""

    def __init__(
        self,
        kind: Kind[R, S],
        inputs: Inputs,
        options: Options,
        *,
        jobs: int | None = None,
        log: ReadLog | None = None,
        watch: Watch = unwatched,
    ) -> None:
        self.kind, self.inputs, self.options = kind, listed(inputs), options
        self.log, self._jobs, self._watch = log or ReadLog(), jobs, watch
        ExitStack.__init__(self)
        Lookahead.__init__(self, kind.read(self.inputs, options, self.log))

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
        """Each record with its score, in input order. Unless ``whole``, a slim one will do."""
        return self._watch(self._score(scorer, whole), f"Scoring {self.kind.name}", self.log)

    def _score(self, scorer: Scorer[R, S], whole: bool) -> Iterator[tuple[R, S]]:
        return score_all(scorer, self._records, jobs=self._jobs)


def greatest(values: Iterable[Any]) -> Any:
    return max((value for value in values if value is not None), default=None)
