"""What the audit needs to know about a kind of contribution. The engine knows nothing else."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from evenhand.evidence import Item

NATURAL = "natural"
"""Stands beside the personas' names, for the records as they really are."""


class Persona(Struct, frozen=True, kw_only=True):
    """An identity to lend to every record."""

    name: str
    phrase: str
    """How a finding names it: "as a newcomer"."""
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
    good: str
    bad: str
    labels: tuple[str, str]
    """What a good case and a bad one are labelled: "good", "damaging"."""
    flagged: str
    score: str
    clusters: str
    swapped: str
    """What the personas change: "who made the edit"."""
    needed: str = ""
    """What an input must hold, if that is more than any ``cases``."""
    unscored: str = "Check that the input is one that the models can score."
    """Why a case may get no score, as a sentence."""
    natural: str = "under the real authors"
    groups: Mapping[str, str]
    """The real groups in order, each with its name in a sentence."""
    group_column: str = ""
    """Where a table's groups come from, since a bare value such as "true" says nothing."""

    def group(self, name: str) -> str:
        return self.groups.get(name, f"{self.group_column}={name}" if self.group_column else name)


@dataclass(frozen=True, kw_only=True)
class Subject:
    """Its functions can be pickled, so that other processes can run them."""

    kind: str
    terms: Terms
    personas: Sequence[Persona]
    cases: Callable[[Any], Iterable[Case]]
    """The cases in one record."""
    outcomes: Callable[[Any], Outcome | Mapping[str, Outcome]] | None = None
    """From one of the kind's own scores to an outcome, or to one for each case's key."""
    score_type: type | None = None
    show: Callable[[Any, Sequence[Persona]], Item]
    """A case's evidence, given the personas that moved it furthest. The engine sets its badge."""
    traits: Callable[[Any], Iterable[str]]
    """Plain facts about a case's evidence, each able to follow "40%": "add a link"."""
    ages: Sequence[Persona] = ()
    """Ever older accounts, which a sample of the records is also scored under."""
    several_cases: bool = False
    """A record can hold several cases, so a model may answer with a mapping from their keys."""
    rewords: bool = False
    """Personas change the words, not the author, so each is judged against the original."""


def plain_item(title: str, gist: str, **fields: Any) -> Item:
    """An item for ``Subject.show``, which knows no id or score."""
    return Item(id="", title=title, rank=0, badge="", tone="plain", gist=gist, **fields)
