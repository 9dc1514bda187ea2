"""What a kind tells the rest of Evenhand, so that outputs, batches and queues are written once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from evenhand.evidence import Item, Panel
from evenhand.files.sources import Source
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
    read: Callable[..., Iterator[R]]
    """``read(inputs, *, log=None)``, with any further options as keywords."""
    item: Callable[[R, S], Item]
    """How one scored record is ranked and shown."""
    rows: Callable[[R, S], Iterable[Mapping[str, Any]]]
    """Its flat rows in CSV and Parquet output."""
    summary: Callable[[], Summary[R, S]]
    ties: Callable[[Source], Iterable[str]] | None = None
    """What a file holds a share of, such as pages. Files with a tie in common are read together."""
    outline: Callable[[R], R] | None = None
    """The record without the bulk that ``rows`` never reads, to be sent between machines."""
