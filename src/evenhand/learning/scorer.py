"""The interface of every model."""

import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import ClassVar, Generic, Self, TypeVar

from msgspec import Struct

from evenhand.errors import Hint, InputError, ModelError
from evenhand.learning.modelfile import Card, ModelFile, damaged, too_new
from evenhand.registry import kind_names

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")


class Scorer(ABC, Generic[R, S]):
    """Gives each record a score that depends on that record alone, and never on its labels.

    A scorer must survive pickling, options and all: that is how it reaches other processes.
    """

    kind: ClassVar[str]
    default_model: ClassVar[str]
    feature_version: ClassVar[int]
    batch_size: ClassVar[int] = 64
    takes: ClassVar[str] = "a list of records"
    """For whoever gives it something else."""
    other_models: ClassVar[Mapping[str, Hint]] = {}
    """What to do with its kind's model files that are no scorers, by their cards' ``kind``."""
    card: Card

    @classmethod
    def load(cls, model: str | os.PathLike[str] | None = None) -> Self:
        """A saved model, or a shipped one by its name. By default, the kind's shipped model."""
        model = cls.default_model if model is None else model
        file = ModelFile.read(model)
        if (actual := file.card.kind) not in kind_names():
            raise ModelError(
                f"{model} is a {actual} model, which scores no {cls.kind}.",
                cls.other_models.get(actual),
            )
        if actual != cls.kind:
            raise ModelError(
                f"{model} is a model for {actual}, not {cls.kind}.",
                Hint("Try: {kind} {model}", {"kind": actual, "model": str(model)}),
            )
        if file.feature_version > cls.feature_version:
            raise too_new(model)
        try:
            return cls.from_file(file)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise damaged(model) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds everything the model needs."""
        self.to_file().write(path)

    def tuned(self) -> Self:
        """The same model under other options. A scorer that has some takes them as keywords."""
        return self

    def score(self, records: Iterable[R]) -> list[S]:
        """The records' scores, in their order."""
        return [score for _, score in self.stream(records)]

    def stream(self, records: Iterable[R]) -> Iterator[tuple[R, S]]:
        """Each record with its score, holding one batch in memory at a time."""
        for batch in batched(records, self.batch_size):
            if not isinstance(batch[0], Struct):
                raise InputError(f"Cannot score a {type(batch[0]).__name__}. Give {self.takes}.")
            yield from zip(batch, self.score_batch(batch), strict=True)

    @abstractmethod
    def score_batch(self, records: Sequence[R]) -> list[S]: ...

    @classmethod
    @abstractmethod
    def from_file(cls, file: ModelFile) -> Self: ...

    @abstractmethod
    def to_file(self) -> ModelFile: ...


class TimedScorer(Scorer[R, S]):
    """Its scores depend on how long a record has waited."""

    now: datetime | None
    """If nobody sets it, the verbs and queues count up to the newest of all their records."""

    @abstractmethod
    def tuned(self, *, now: datetime | None = None) -> Self: ...


def chosen_method(method: str | None, published: Sequence[str]) -> str:
    """The method that ``train`` was asked for, or "default" for our own."""
    if method and method not in ("default", *published):
        listed = " or ".join(filter(None, [", ".join(published[:-1]), published[-1]]))
        advice = f"Give {{method}} {listed}, or leave it out for our own model."
        raise InputError(f'There is no method "{method}".', Hint(advice))
    return method or "default"


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(itertools.islice(iterator, size)):
        yield batch
