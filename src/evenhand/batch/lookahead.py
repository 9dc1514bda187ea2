"""Look ahead in a stream of records, and still read them all."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from evenhand.files.log import ReadLog

R = TypeVar("R")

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
