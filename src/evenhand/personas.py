"""What the audit needs to know about a kind: ``PLAN`` in its ``personas.py``."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Generic, NamedTuple, Self, TypeVar

import msgspec
from msgspec import Struct

from evenhand.errors import InputError
from evenhand.evidence import Item
from evenhand.files.json import plainly

R = TypeVar("R")
S = TypeVar("S")
F = TypeVar("F", bound=Struct)

NATURAL = "natural"
"""Stands beside the personas' names, for the records as they really are."""


class Persona(Struct, frozen=True, kw_only=True):
    """An identity to lend to every record. A kind's subclass adds its fields and ``apply``."""

    name: str
    phrase: str = ""
    """How a finding names it, such as "as a newcomer". By default, as "NAME"."""
    family: str = ""
    """For personas that reword: the kind of word that they swap."""
    author_type: str | None = None
    """What a model's card calls such authors, when it counts those that it was trained on."""

    def apply(self, record: Any) -> Any | None:
        """The record under this identity, or None if it has nothing to swap."""
        raise NotImplementedError


class Case(NamedTuple):
    """One thing that gets a score: an edit, a branch of a thread, a sentence of a review."""

    id: str
    label: bool | None
    """True for what a model ought to flag."""
    cluster: str | None
    """Its page, thread or review. Intervals resample these."""
    evidence: Any
    """Just enough of the record to show it later."""
    group: str | None = None
    """Its real author's group."""
    age_seconds: float | None = None
    key: str | None = None
    """Where a record holds several cases: this one's name in a model's answer."""


class Outcome(NamedTuple):
    """What a model said of one case."""

    score: float
    flagged: bool
    verdict: str
    """What a steward would be told. A flip is a change in this."""

    @classmethod
    def of(cls, score: float, flagged: bool) -> "Outcome":
        return cls(score, flagged, "flagged" if flagged else "not flagged")


UNSWAPPED = Outcome(math.nan, False, "nothing to swap")
"""For a persona that does not apply to a record, which is no refusal by the model."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The words in which findings and reports speak of a kind."""

    cases: str
    """A plural that ends in "s": "edits", "answers"."""
    labels: tuple[str, str]
    """What a good case and a bad one are labelled: "good", "damaging"."""
    clusters: str
    """What ``Case.cluster`` names, in the plural: "pages"."""
    swapped: str
    """What the personas change: "who made the edit"."""
    flagged: str = "flagged"
    score: str = "score"
    scale: str = ""
    """For personas that reword: how to read a score, as a sentence."""
    verdict: str = "the verdict"
    """For personas that reword: what a flip changes."""
    needed: str = ""
    """What an input must hold, if that is more than any ``cases``."""
    unscored: str = "Check that the input is one that the models can score."
    """Why a case may get no score, as a sentence."""
    unaudited: str = ""
    """What else the models say, which the audit does not compare, as sentences."""
    natural: str = "under the real authors"
    groups: Mapping[str, str] = field(default_factory=dict)
    """The real groups in order, each with its name in a sentence."""
    group_column: str = ""
    """Where a table's groups come from, since a bare value such as "true" says nothing."""

    @property
    def good(self) -> str:
        return f"{self.labels[0]} {self.cases}"

    @property
    def bad(self) -> str:
        return f"{self.labels[1]} {self.cases}"

    def group(self, name: str) -> str:
        return self.groups.get(name, f"{self.group_column}={name}" if self.group_column else name)


class AuditedModel(ABC):
    """Scores records as they are, and again under each persona."""

    name: str
    kind: str | None = None
    """The only kind of record that it takes, if we know that."""
    threshold: float | None = None
    """Scores at or above this are flagged. None if the model flags by a rule of its own."""
    threshold_assumed: bool = False
    """Nobody chose the threshold: it is one half, which suits only scores from 0 to 1."""
    trained_on: Mapping[str, int] | None = None
    """How many authors of each type it learnt from, if it reads authors and says so."""
    learnt_from: str = "training"
    """What ``trained_on`` counts."""
    caveats: Sequence[str] = ()
    """Whatever it met while scoring that limits what the audit can show."""
    by_id: bool = False
    """Whether it looks records up by their ids, and does not read them."""
    portable: bool = False
    """Whether a copy of it can score in another process."""

    def flagging_from(self, threshold: float) -> Self:
        """The same model, with another threshold."""
        if not math.isfinite(threshold):
            raise InputError(f"The threshold is {threshold}. Give a score, such as 0.5.")
        other = copy.copy(self)
        other.threshold, other.threshold_assumed = threshold, False
        return other

    @abstractmethod
    def rescore(self, records: Sequence[Any], personas: Sequence[Persona]) -> list[Sequence[Any]]:
        """A row of answers for the records as they are, then a row for each persona.

        An answer is a number, an ``Outcome``, one of the kind's own scores, or None for no score.
        It is ``UNSWAPPED`` where the persona does not apply.
        """


@dataclass(frozen=True, kw_only=True)
class AuthorColumns:
    """What a kind knows about a table of features, so that ``audit_table`` need not be told."""

    names: Collection[str] = ()
    """The columns that describe the author. A persona ought to set them all."""
    personas: Sequence[tuple[Persona, dict[str, Any]]] = ()
    """Each with the values that it lends."""
    telling: Collection[str] = ()
    """The columns by which a real row counts as being like one of those."""
    terms: Terms | None = None
    group: str | None = None
    """The column of real groups."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """The group that each of its values stands for."""
    check: Callable[[Mapping[str, Any]], None] = lambda _: None
    """Raises ValueError if no author could have these values."""


@dataclass(frozen=True, kw_only=True)
class AuditPlan(Generic[R, S]):
    """For records ``R`` and scores ``S``. A field with a default is one that a kind may not need.

    It is pickled to reach other processes, so its functions cannot be lambdas.
    """

    terms: Terms
    personas: Sequence[Persona]
    """The built-in ones. An audit adds the user's."""
    persona: Callable[[str, Mapping[str, Any]], Persona]
    """A user's, from its name and fields. A ValueError's text reads after 'Persona "NAME" '."""
    cases: Callable[[R], Iterable[Case]]
    """The cases in one record."""
    outcomes: Callable[[S], Outcome | Mapping[str, Outcome]] | None
    """From the kind's score to an outcome, or to one for each case's key. Tables have none."""
    show: Callable[[Any, Sequence[Persona]], Item]
    """A case's evidence, given the personas that moved it furthest. The audit sets its badge."""
    traits: Callable[[Any], Iterable[str]] | None = None
    """Plain facts about a case's evidence, each able to follow "40%": "add a link"."""
    several_cases: bool = False
    """A record can hold several cases, so a model may answer with a mapping from their keys."""
    rewords: bool = False
    """Personas change the words, not the author, so each is judged against the original."""
    prepare: Callable[[Iterable[R]], Iterable[R]] = iter
    """From the records as they were read to those that are audited."""
    ages: Mapping[float, Persona] = field(default_factory=dict)
    """Ever older accounts, by their ages in seconds. A sample is also scored under these."""
    model: Callable[[Any], AuditedModel] | None = None
    """Wraps the kind's scorer, if that takes a threshold or can outdo ``score_batch`` here."""
    server: Callable[[str], AuditedModel] | None = None
    """The model at a URL."""
    author_columns: Callable[[Sequence[str]], AuthorColumns | None] | None = None
    """From a table's columns. It gives None for a table of some other kind."""


def plain_item(title: str, gist: str, **fields: Any) -> Item:
    """An item for ``AuditPlan.show``, which knows no id or score."""
    return Item(id="", title=title, rank=0, badge="", tone="plain", gist=gist, **fields)


def refuse_unknown(given: Iterable[str], known: Sequence[str], noun: str) -> None:
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            cure = f'Did you mean "{close[0]}"?' if close else f"Use: {', '.join(known[:12])}."
            raise ValueError(f'has the unknown {noun} "{name}". {cure}')


def checked_fields(fields: Mapping[str, Any], shape: type[F]) -> F:
    """A user's persona's fields, or a ValueError that says what is wrong with them."""
    refuse_unknown(fields, shape.__struct_fields__, "field")
    try:
        return msgspec.convert(dict(fields), shape)
    except msgspec.ValidationError as error:
        raise ValueError(f"cannot be read: {plainly(error)}.") from error
