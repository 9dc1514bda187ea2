"""What a sentence must say and may say, and the check that it does no more.

The check is a closed vocabulary. It knows no list of dishes or events: any word that is not in the
notes, the aspect's name, the verdict or plain grammar counts as invented.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Protocol

from evenhand.reviews.records import Sentiment
from evenhand.reviews.writing import general
from evenhand.reviews.writing.grammar import (
    DETERMINERS,
    GRAMMAR,
    JOINS,
    PREPOSITIONS,
    SUBJECTS,
    VERBS,
    new_slip,
    stem,
    terms,
    word_set,
)
from evenhand.reviews.writing.words import BREAK, NOT, tokens, words

_PERSONS = word_set("i we they")
_COMPANY = word_set("we our us together each")
_OURSELVES = word_set("i we my our")
_DEGREES = "very really quite"
_NEVER_LAST = VERBS | JOINS | DETERMINERS | word_set("i they of very really too")


@dataclass(frozen=True)
class Brief:
    """One sentence to write."""

    aspect: str
    sentiment: Sentiment
    notes: str = ""
    wordings: tuple[str, ...] = ()
    """With no notes to say, ways to give the verdict, for a proposer to choose among."""
    opening: str = ""
    """The reviewer's own start of the sentence. A candidate is then only the rest of it."""

    @cached_property
    def owed(self) -> list[str]:
        """The notes' terms that a candidate must hold."""
        return [term for term, _ in self._placed]

    @cached_property
    def _placed(self) -> list[tuple[str, int]]:
        """Each owed term, with the number of the remark in the notes that it belongs to."""
        said, placed, remark = Counter(terms(self.opening)), [], 0
        for word in words(self.notes):
            remark += word in JOINS
            if word not in GRAMMAR:
                said[stem(word)] -= 1
                if said[stem(word)] < 0:
                    placed.append((stem(word), remark))
        return placed

    @cached_property
    def verdict_terms(self) -> frozenset[str]:
        return frozenset(map(stem, general.verdict_words(self.aspect, self.sentiment))) - {"too"}

    @cached_property
    def name_words(self) -> list[str]:
        return " ".join(general.names(self.aspect)).split()

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return frozenset(map(stem, self.name_words)) - GRAMMAR

    @cached_property
    def spare_words(self) -> list[str]:
        """The words that a candidate may use besides those of the notes."""
        noted = set(words(f"{self.opening} {self.notes}"))
        # "We" would invent company, unless the notes speak of some.
        barred = {"i", "my"} if noted & _COMPANY else _COMPANY
        spare = sorted(GRAMMAR - (barred - noted))
        spare += self.name_words
        spare += general.verdict_words(self.aspect, self.sentiment)
        # Beside notes, "very" or "too" would make the reviewer's own remark stronger.
        return (
            [*(w for w in spare if w != "too"), "would"] if self.owed else spare + _DEGREES.split()
        )

    def fault(self, text: str) -> str | None:
        """Why ``text`` will not do, or None if it says all that it must and nothing else."""
        said, found = [word for word in words(text) if word != BREAK], terms(text)
        noted = words(self.notes)
        added = Counter(found) - Counter(self.owed)
        allowed = {*map(stem, self.spare_words), *noted} - {NOT, *self.owed}
        marks = {token for token in tokens(text) if not words(token) or token == "?"}
        # A preposition counts: "cheap for the size" is not "the size was cheap".
        lost = PREPOSITIONS & set(noted) - set(words(f"{self.opening} {text}"))
        if Counter(self.owed) - Counter(found) or (lost and not self.opening):
            return "drops a note"
        if set(added) - allowed or marks - set(self.notes):
            return "adds a fact"
        if set(said) & _OURSELVES - set(self.spare_words):
            return "adds a fact"
        if self.owed and not self.opening and said == [word for word in noted if word != BREAK]:
            return None
        if slip := self.slip(text):
            return slip
        whole = [word for word in words(f"{self.opening} {text}") if word != BREAK]
        if not (whole and text) or (
            whole[-1] in _NEVER_LAST and whole[-1:] != [w for w in noted if w != BREAK][-1:]
        ):
            return "is unfinished"
        if (
            max(added.values(), default=0) > 1
            or len(self.verdict_terms.intersection(added) - self.name_terms) > 1
            or set(added) & set(terms(self.opening))
            or any(a == b and a in GRAMMAR for a, b in pairwise(said))
        ):
            return "repeats itself"
        if self.owed:
            return self._twist(text)
        if self.opening or (self.name_terms & set(added) and self.verdict_terms & set(added)):
            return None
        return "gives no verdict"

    def slip(self, text: str) -> str | None:
        """What its small words get wrong. ``text`` may be only the start of a sentence."""
        opened = words(self.opening)
        return new_slip([*opened, BREAK, *words(self.notes)], opened + words(text))

    def passing(self, candidates: Iterable[str]) -> list[str]:
        """The faultless candidates, less any that give the story other people than the first."""
        kept: dict[tuple[str, ...], str] = {}
        for text in candidates:
            if not self.fault(text):
                kept.setdefault(tuple(words(text)), text)
        first = set(next(iter(kept), ()))
        return [text for said, text in kept.items() if _PERSONS.intersection(said) <= first]

    def adds_verdict(self, text: str) -> bool:
        """Whether ``text`` has a word for the verdict that the notes do not."""
        return bool(self.verdict_terms & set(terms(text)) - set(self.owed) - self.name_terms)

    def _twist(self, text: str) -> str | None:
        """Catch the notes' own words put together to mean something else."""
        if _negated(terms(text)) != _negated(self.owed) and self.owed[-1] != NOT:
            return "moves a negation"
        remarks = [remark for _, remark in self._placed]
        edges = {
            0,
            len(remarks),
            *(at + 1 for at, (a, b) in enumerate(pairwise(remarks)) if a != b),
        }
        start = 0
        for clause in _clauses(text):
            parts = [word for word in clause if word in VERBS or stem(word) in self.owed]
            here = [stem(word) for word in parts if word not in GRAMMAR]
            end = start + len(here)
            # One block may move, as in "watery mojito". Two would swap who did what to whom.
            if not _one_move(self.owed[start:end], here):
                return "mixes up the notes"
            # A clause may join whole remarks, but not lend one remark's verdict to another.
            verb = next((start + at for at, word in enumerate(parts) if word in VERBS), start)
            inner = edges.intersection(range(start + 1, end))
            if inner and not edges >= {start, end, verb if verb > min(inner) else end}:
                return "mixes up the notes"
            start = end
        return None


def _negated(found: list[str]) -> Counter[str]:
    return Counter(after for word, after in pairwise(found) if word in (NOT, "never"))


def _one_move(before: list[str], after: list[str]) -> bool:
    """Whether ``after`` is ``before``, but for two neighbouring runs that may change places."""
    moved = [at for at, (a, b) in enumerate(zip(before, after, strict=True)) if a != b] or [0]
    old, new = before[moved[0] : moved[-1] + 1], after[moved[0] : moved[-1] + 1]
    return any(old[cut:] + old[:cut] == new for cut in range(len(old) + 1))


def _clauses(text: str) -> list[list[str]]:
    """Each clause's words. "Was warm and flat" stays whole, and so does "soup and bread were"."""
    clauses: list[list[str]] = [[]]
    for is_join, run in groupby(words(text), JOINS.__contains__):
        if not is_join:
            part = list(run)
            shares_verb = "were" in part[1:] and VERBS.isdisjoint(clauses[-1])
            if part[0] in DETERMINERS | SUBJECTS or (VERBS.intersection(part) and not shares_verb):
                clauses.append([])
            clauses[-1] += part
    return clauses


class Proposer(Protocol):
    """Where candidates come from. Nothing that a proposer says is trusted."""

    def rounds(self, brief: Brief) -> Iterator[list[str]]:
        """Candidates, best first. A later round is drawn only if the earlier ones all fail."""


def first_passing(proposer: Proposer, brief: Brief) -> list[str]:
    """The faultless candidates of the first round that has any."""
    return next(filter(None, map(brief.passing, proposer.rounds(brief))), [])
