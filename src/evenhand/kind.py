"""The whole contract between a kind and the rest of Evenhand, which names no kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

from evenhand.evidence import Item, Panel
from evenhand.files.inputs import Inputs, UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.formats import Formats, formats_of
from evenhand.identity import Identity
from evenhand.learning.modelfile import card_panels
from evenhand.learning.scorer import Scorer
from evenhand.options import File, Options, Verbs, verbs_of
from evenhand.registry import module_of
from evenhand.retraining import Retraining

if TYPE_CHECKING:
    from evenhand.personas import AuditPlan

R = TypeVar("R")
S = TypeVar("S")
R_contra = TypeVar("R_contra", contravariant=True)
S_contra = TypeVar("S_contra", contravariant=True)


class Summary(Protocol[R_contra, S_contra]):
    """Tallies a stream of scored records, in memory that does not grow with the stream."""

    def add(self, record: R_contra, score: S_contra) -> None: ...

    def panels(self) -> list[Panel]:
        """The top of the report."""
        ...

    def briefly(self) -> list[Panel]:
        """What the terminal shows under its ranking."""
        ...


class Figures(Protocol):
    """An evaluation. It is a ``Struct``, whose fields are those of its JSON."""

    def panels(self) -> list[Panel]: ...


First = Callable[[int], list[R]]
"""Gives a look at so many of the first records."""
ScoreAll = Callable[[Any, Iterable[Any]], Iterator[tuple[Any, Any]]]
"""As ``Scorer.stream``, or as ``evenhand.batch.score_all`` on the cores that the user allows."""


class StewardVerdict(Protocol[R, S]):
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


class QueueSettings(Options):
    """What stewards set for a queue, which keeps it. A kind that has any gives a subclass.

    Each is named after an option of ``score``, and stands for it in all that the queue reads and
    scores. The app's Settings tab shows it under its ``label``.
    """

    reading_only: ClassVar[tuple[str, ...]] = ()
    """Those that change no stored record's score."""

    def over(self, options: Options, /) -> Any:
        """The options, with these in the place of their namesakes."""
        own = {name: getattr(self, name) for name in self.fields.keys() & options.fields.keys()}
        return type(options)(**vars(options) | own)

    def with_file(self, name: str, file: File, log: ReadLog, /) -> Any:
        """For a setting whose option is a file: its value once an import has brought this one."""
        raise NotImplementedError

    def applied(self, record: Any, /) -> Any:
        """For a setting that changes records: one that was read under others, as these have it."""
        return record


class Kind(ABC, Generic[R, S]):
    """``KIND`` in a kind's ``kind.py``, for records ``R`` and scores ``S``.

    ``options`` are those that its ``Verbs`` give for the verb in hand. Whatever the user should
    hear goes into ``log``. A method with a body is one that a kind may have no use for.
    """

    name: ClassVar[str]
    """Its folder's, which is also its command's and the plural of its records: "edits"."""
    title: ClassVar[str]
    """The report's heading."""
    record_type: type[R]
    score_type: type[S]
    scorer_type: type[Scorer[R, S]]
    verdict_type: type[StewardVerdict[R, S]]
    retraining: Retraining[R, S]
    handled: Callable[[R, S], str | None] | None = None
    """How its own site shows an item as dealt with, for a kind whose records can say so."""
    private: Callable[[R], bool] | None = None
    """Whether any of a record is for staff alone, for a kind that has such records."""
    taken_back: Callable[[R, Mapping[str, R]], Iterable[str]] | None = None
    """Which of these stored parts, by their ids `WHOLE/PART`, a record has no longer split off."""
    settings_type: type[QueueSettings] = QueueSettings
    sample_source: ClassVar[str] = ""
    """What the demo calls the queue of its sample, if not "sample-NAME"."""
    bulk: ClassVar[int] = 1
    """How many bytes of its records take as long to score as one byte of prose."""

    def __init__(self) -> None:
        for name in Kind.__annotations__:
            if not hasattr(self, name):
                raise TypeError(f"{type(self).__name__} must set {name}")

    @property
    def verbs(self) -> Verbs:
        return verbs_of(self.name)

    @property
    def formats(self) -> Formats:
        return formats_of(self.name)

    @property
    def audit_plan(self) -> "AuditPlan[R, S]":
        """``PLAN`` in its ``personas.py``, which only an audit loads."""
        return cast("AuditPlan[R, S]", module_of(self.name, "personas").PLAN)

    # Reading

    def records(self, inputs: Inputs, *, log: ReadLog | None = None, **options: Any) -> Iterator[R]:
        """As ``read``, with the options of ``score`` as keywords."""
        return self.read(inputs, self.verbs.score.parse(options), log or ReadLog())

    @abstractmethod
    def read(self, inputs: Inputs, options: Any, log: ReadLog, /) -> Iterator[R]:
        """For ``score`` and imports."""

    @abstractmethod
    def read_labelled(self, inputs: Inputs, options: Any, log: ReadLog, /) -> Iterator[R]:
        """For ``train``, ``evaluate`` and ``audit``: with ``options.labels``, if there are any."""

    @abstractmethod
    def from_json(self, value: dict[str, Any], row: int, options: Any, log: ReadLog, /) -> list[R]:
        """What one object of a ``score`` request holds. An error's text is a clause about it."""

    def ties(self, file: UnpackedFile, /) -> Iterable[str]:
        """What a file holds a share of, such as pages. A cluster reads tied files together."""
        return ()

    # The verbs

    def choose_model(self, first: First[R], log: ReadLog, /) -> str:
        """The shipped model for these records, when nobody has named one."""
        return self.scorer_type.default_model

    def tuned(self, scorer: Any, options: Any, /) -> Scorer[R, S]:
        """The model as the options of ``score`` want it, or those of a verb that extends them."""
        return cast(Scorer[R, S], scorer)

    def remark(self, record: R, score: S, log: ReadLog, /) -> None:
        """Count what a score leaves unsaid, such as text in another language."""
        return

    @abstractmethod
    def train(self, records: Iterable[R], options: Any, name: str, log: ReadLog, /) -> Scorer[R, S]:
        """``name`` is for the model's card."""

    def after_training(self, scorer: Any, log: ReadLog, /) -> list[Panel]:
        """What whoever trained it should see."""
        return card_panels(scorer.card)

    @abstractmethod
    def evaluate(
        self, scorer: Any, records: Iterable[R], /, *, seed: int, run: ScoreAll, log: ReadLog
    ) -> Figures:
        """Score with ``run(scorer, records)``, and compare with their labels."""

    # Showing

    @abstractmethod
    def item(self, record: R, score: S, /) -> Item:
        """How one scored record is ranked and shown."""

    @abstractmethod
    def rows(self, record: R, score: S, /) -> Iterable[Mapping[str, Any]]:
        """Its flat rows in CSV and Parquet output."""

    @abstractmethod
    def summary(self) -> Summary[R, S]: ...

    def summary_for(self, options: Any, first: First[R], /) -> Summary[R, S]:
        """For a kind whose ``score`` has options that shape the summary."""
        return self.summary()

    def slim(self, record: R, /) -> R:
        """The record without the bulk that ``rows`` never reads, to be sent between machines."""
        return record

    # Queues

    @abstractmethod
    def identity(self, record: R, /) -> Identity:
        """What makes two records the same item, however they were exported and read."""

    @abstractmethod
    def content(self, record: R, /) -> object:
        """What a verdict is about. When it changes, the item has a new version."""

    @abstractmethod
    def active(self, record: R, /) -> datetime | None:
        """The time of its latest change."""

    def watch_handling(self) -> Callable[[R], Mapping[str, str]]:
        """For a kind in which one record can deal with earlier ones, as a revert does.

        An import calls the result with each record in turn, for the ids that it closes, and how.
        """
        return lambda _: {}

    def marked(self, item: Item, verdict: Any, /) -> Item:
        """The item of a score that a verdict has put right, if that score does not show it all."""
        return item

    def filters(self, record: R, /) -> Iterable[str]:
        """Tags that a queue can be filtered by, but that the item does not show."""
        return ()


@cache
def kind_named(name: str) -> Kind[Any, Any]:
    kind: Kind[Any, Any] = module_of(name, "kind").KIND
    return kind
