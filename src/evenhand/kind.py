"""What a kind tells the rest of Evenhand, so that outputs, batches and queues are written once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from evenhand.evidence import Item, Panel
from evenhand.files.sources import Source
from evenhand.identity import Identity
from evenhand.learning.scorer import Scorer

R = TypeVar("R")
S = TypeVar("S")
R_contra = TypeVar("R_contra", contravariant=True)
S_contra = TypeVar("S_contra", contravariant=True)


class Summary(Protocol[R_contra, S_contra]):
    """Tallies a stream of scored records, in memory that does not grow with the stream."""

    def add(self, record: R_contra, score: S_contra) -> None: ...

    def panels(self) -> list[Panel]:
        """The top of the report. The first ``Stats`` panel is also the terminal's last line."""
        ...


class Verdict(Protocol[R, S]):
    """A person's word on one record. It outranks the model wherever the record is shown."""

    __struct_fields__: ClassVar[tuple[str, ...]]

    def checked(self, record: R | None, /) -> Self:
        """As it is stored. An ``InputError`` if it does not fit the record, where that is known."""
        ...

    def contradicts(self, other: Self, /) -> bool: ...

    def applied(self, record: R, /) -> R:
        """The record, labelled by this verdict alone."""
        ...

    def over(self, record: R, score: S, /) -> S:
        """The model's score, put right."""
        ...

    def shown(self, record: R, score: S, /) -> Item:
        """How the record is ranked and shown, given the model's own score."""
        ...


@dataclass(frozen=True)
class Kind(Generic[R, S]):
    """Its functions are defined at the top of a module, so that other processes can find them."""

    name: str
    """As in the command: "edits"."""
    title: str
    """The report's heading."""
    record_type: type[R]
    score_type: type[S]
    scorer_type: type[Scorer[R, S]]
    verdict_type: type[Verdict[R, S]]
    identity: Callable[[R], Identity]
    """What makes two records the same item, however they were exported and read."""
    content: Callable[[R], object]
    """What a verdict is about. When it changes, the item has a new version."""
    read: Callable[..., Iterator[R]]
    """``read(inputs, *, log=None)``, with any further options as keywords."""
    item: Callable[[R, S], Item]
    """How one scored record is ranked and shown."""
    rows: Callable[[R, S], Iterable[Mapping[str, Any]]]
    """Its flat rows in CSV and Parquet output."""
    summary: Callable[[], Summary[R, S]]
    active: Callable[[R], datetime | None]
    """The time by which a queue filters it."""
    handled: Callable[[R, S], str | None] | None = None
    """How its own site shows it as dealt with, for a kind whose records can say so."""
    filters: Callable[[R], Iterable[str]] | None = None
    """Tags that a queue can be filtered by, but that the item does not show."""
    ties: Callable[[Source], Iterable[str]] | None = None
    """What a file holds a share of, such as pages. Files with a tie in common are read together."""
    outline: Callable[[R], R] | None = None
    """The record without the bulk that ``rows`` never reads, to be sent between machines."""
