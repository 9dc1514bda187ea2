"""What a sentence must say and may say, and the check that it does no more.

The check is a closed vocabulary. It knows no list of dishes or events: any word that is not in the
notes, the aspect's name, the verdict or plain grammar counts as invented.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from evenhand.errors import require
from evenhand.reviews.records import Sentiment
from evenhand.reviews.writing import general
from evenhand.reviews.writing.words import BREAK, NOT, tokens, words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = _set("is are was were am has have had")
_OPENERS = _set("the a an my our i we it they there")
_JOINS = _set("and but so") | {BREAK}
_PREPOSITIONS = _set("of for to with in on at from by")
GRAMMAR = (
    _VERBS
    | _OPENERS
    | _JOINS
    | _set("be been do does did this that which their its also some got get felt tasted took")
    | _PREPOSITIONS
)
"""Words that carry no fact, and so may be added or dropped."""
_PERSONS = _set("i we they")
_COMPANY = _set("we our us")
_OURSELVES = _set("i we my our")
# "I was charged" and "I am not returning" are fine. "I am not worth the hype" is not.
_I_AM = re.compile(
    r"\bi (?:am|was) (?!(?:not |very |really |quite )?(?:\w+(?:ed|ing)|(?:un)?happy)\b)"
)
_DEGREES = "very really quite"
_NEVER_LAST = _VERBS | _JOINS | _set("the a an my our their its i they of very really too")


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    # A stemmer keeps state as it works, so threads cannot share one.
    return str(require("snowballstemmer", extra="write").stemmer("english").stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry a fact, in order."""
    return [stem(word) for word in words(text) if word not in GRAMMAR]


@dataclass(frozen=True)
class Brief:
    """One sentence to write."""

    aspect: str
    sentiment: Sentiment
    notes: str = ""
    cue: str = ""
    """With no notes, a suggested word for the verdict."""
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
            remark += word in _JOINS
            if word not in GRAMMAR:
                said[stem(word)] -= 1
                if said[stem(word)] < 0:
                    placed.append((stem(word), remark))
        return placed

    @cached_property
    def verdict_terms(self) -> frozenset[str]:
        return frozenset(terms(general.verdict_words(self.aspect, self.sentiment))) - {"too"}

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return frozenset(terms(general.names(self.aspect)))

    @cached_property
    def spare_words(self) -> list[str]:
        """The words that a candidate may use besides those of the notes."""
        noted = set(words(f"{self.opening} {self.notes}"))
        # "We" would invent company. And in "lost our booking", it was not we who lost it.
        barred = _OURSELVES if noted & {*_COMPANY, "my", "me"} else _COMPANY
        spare = sorted(GRAMMAR - (barred - noted))
        spare += general.names(self.aspect).split()
        spare += general.verdict_words(self.aspect, self.sentiment).split()
        # Beside notes, "very" or "too" would make the reviewer's own remark stronger.
        return (
            [*(w for w in spare if w != "too"), "would"] if self.owed else spare + _DEGREES.split()
        )

    def fault(self, text: str) -> str | None:
        """Why ``text`` will not do, or None if it says all that it must and nothing else."""
        said, found = [word for word in words(text) if word != BREAK], terms(text)
        added = Counter(found) - Counter(self.owed)
        allowed = {*map(stem, self.spare_words), *words(self.notes)} - {NOT, *self.owed}
        marks = {token for token in tokens(text) if not words(token) or token == "?"}
        if Counter(self.owed) - Counter(found):
            return "drops a note"
        if set(added) - allowed or marks - set(self.notes):
            return "adds a fact"
        if set(said) & _OURSELVES - set(self.spare_words):
            return "adds a fact"
        if "i" not in words(self.notes) and _I_AM.search(" ".join(said)):
            return "makes the reviewer the subject"
        whole = [word for word in words(f"{self.opening} {text}") if word != BREAK]
        if not (whole and text) or (whole[-1] in _NEVER_LAST and whole[-1:] != words(self.notes)[-1:]):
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

    def best(self, candidates: Iterable[str]) -> list[str]:
        """The faultless candidates, best first, less any that tell the story another way."""
        kept: dict[tuple[str, ...], str] = {}
        for text in candidates:
            if not self.fault(text):
                kept.setdefault(tuple(words(text)), text)
        ranked = sorted(kept.values(), key=self._rank)
        return [
            text
            for text in ranked
            if self._rank(text)[0] == self._rank(ranked[0])[0]
            and _PERSONS.intersection(words(text)) <= set(words(ranked[0]))
        ]

    def _rank(self, text: str) -> tuple[bool, bool]:
        """Dropping a preposition is worst: "cheap for the size" is not "the size was cheap"."""
        said, noted = words(f"{self.opening} {text}"), words(self.notes)
        padded = not self.verdict_terms.isdisjoint(set(terms(text)) - set(self.owed))
        return bool(_PREPOSITIONS & set(noted) - set(said)), padded or said[:-1] == noted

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
            parts = [word for word in clause if word in _VERBS or stem(word) in self.owed]
            here = [stem(word) for word in parts if word not in GRAMMAR]
            end = start + len(here)
            # One block may move, as in "watery mojito". Two would swap who did what to whom.
            if not _one_move(self.owed[start:end], here):
                return "mixes up the notes"
            # A clause may join whole remarks, but not lend one remark's verdict to another.
            verb = next((start + at for at, word in enumerate(parts) if word in _VERBS), start)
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
    for is_join, run in groupby(words(text), _JOINS.__contains__):
        if not is_join:
            part = list(run)
            shares_verb = "were" in part[1:] and _VERBS.isdisjoint(clauses[-1])
            if part[0] in _OPENERS or (_VERBS.intersection(part) and not shares_verb):
                clauses.append([])
            clauses[-1] += part
    return clauses
