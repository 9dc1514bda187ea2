"""The words that may come next in a sentence: the notes in their order, with grammar between.

A model only chooses among these, so it has no word to invent a fact with.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.grammar import (
    DETERMINERS,
    GRAMMAR,
    JOINS,
    LINKS,
    PREPOSITIONS,
    VERBS,
    is_verb,
    terms,
    word_set,
)
from evenhand.reviews.writing.words import BREAK, NOT, words

STOP = "."
_IN_A_ROW = 4
"""Words that may be added between two of the notes'."""
_WITHOUT_NOTES = 8
_MOST_HELD = 3
_REMARK_END = re.compile(r"(?:[,;:.!?…]+|^[-–—|]+)$")
_MARKS = {".": STOP, "!": STOP, "?": STOP, ";": ";"}
_ABBREVIATION = re.compile(r"(?:St|Dr|Mr|Mrs|Ms|Mt|vs|\w(?:\.\w)+)\.")
_UNMOVABLE = GRAMMAR | word_set(
    f"{NOT} never only than half few many more lots twenty thirty forty fifty minute hour day week"
)


@dataclass(frozen=True)
class _Note:
    word: str
    after: str
    """The mark in front, if this word starts a new remark."""


@dataclass(frozen=True)
class SentenceStart:
    """The start of a sentence."""

    said: tuple[str, ...] = ()
    noted: int = 0
    """How many of the notes' words it has passed."""
    added: int = 0
    """How many words it has added since the last of them."""
    held: tuple[str, ...] = ()
    """Words put off until after the verb, as "watery" is in "the mojito was watery"."""
    linked: bool = False
    """Whether the verb that they wait for has come."""
    finished: bool = False

    @property
    def text(self) -> str:
        return "".join(map(spaced, self.said)).lstrip()


def spaced(word: str) -> str:
    """As it is appended to a sentence."""
    return word if word in (BREAK, STOP, ";") else f" {word}"


class Outline:
    """Every sentence that a brief allows, word by word."""

    def __init__(self, brief: Brief, *, reorder: bool = True) -> None:
        """``reorder`` lets "watery mojito" turn round. It takes a model that knows a "hot dog"."""
        self._reorder = reorder
        self._brief, self._notes = brief, _owed_notes(brief)
        self._spare = [word for word in dict.fromkeys(brief.spare_words) if word != BREAK]
        self._verdicts = [w for w in self._spare if brief.adds_verdict(w)]

    def following(self, path: SentenceStart) -> list[SentenceStart]:
        """``path`` with each word that may come next, in each case that it may be written in."""
        before = [*self._brief.opening.split()[-1:], *path.said]
        last = before[-1].lower() if before else STOP
        found = [
            replace(step, said=(*path.said, spelling))
            for word, step in self._steps(path, last)
            if step.noted == path.noted or not self._brief.slip(f"{path.text} {word}")
            for spelling in _spellings(word, step, first=last == STOP)
        ]
        if path.noted == len(self._notes) and not path.held:
            whole = replace(path, said=(*path.said, STOP), finished=True)
            found += [whole] * (not self._brief.fault(whole.text))
        return found

    def _steps(self, path: SentenceStart, last: str) -> Iterator[tuple[str, SentenceStart]]:
        longer = replace(path, added=path.added + 1)
        if path.held:
            yield from self._moved(path, last)
            return
        if path.noted < len(self._notes):
            note = self._notes[path.noted]
            dangles = path.added and last in DETERMINERS and note.word.lower() in GRAMMAR
            if (path.added or not note.after) and not dangles:
                yield note.word, replace(path, noted=path.noted + 1, added=0)
            elif note.after in (STOP, ";"):
                yield note.after, longer
            if self._reorder and last in DETERMINERS and {*path.said[-2:-1]} <= JOINS | {STOP}:
                yield from self._holds(path)
            if path.noted and not path.added:
                yield BREAK, longer
        yield from ((word, longer) for word in self._spare_words(path, last) if word != last)

    def _spare_words(self, path: SentenceStart, last: str) -> list[str]:
        names = [word for word in self._brief.name_words if word not in path.said]
        if not self._notes:
            unsaid = (word for word in self._spare if word not in path.said)
            return list(unsaid) if path.added < _WITHOUT_NOTES else []
        if path.noted == len(self._notes):
            # Notes that only name something need a verdict: "the peach tart" "was great".
            if path.added:
                return self._verdicts if last in LINKS else []
            said = words(f"{self._brief.opening} {path.text}")
            return ["it"] * is_verb(last) + sorted(LINKS) * VERBS.isdisjoint(said)
        if path.added >= _IN_A_ROW + (not path.noted):
            return []
        coming = self._notes[path.noted]
        if words(coming.word)[:1] in (["i"], ["we"], ["they"]):
            # The reviewer has a sentence of their own here, which needs at most a join.
            joinable = path.noted and {*path.said[len(path.said) - path.added :]} <= {BREAK}
            return ["and", "but", "so"] if joinable else []
        if coming.word.startswith("(") and path.noted and not coming.after:
            return []
        if not (path.added or coming.after or is_verb(coming.word)) and re.fullmatch(
            r"\W?\d[\d.,]*%?", last
        ):
            return ["for", "of"]  # "$35 resort fee" is one thing
        if last in DETERMINERS:
            return names * (len(path.said) == 1)
        if last in self._brief.name_words and path.added and not path.noted:
            return [*names, *sorted(LINKS)]
        # "They have sangria" would pass for a complaint only in front of a "no".
        offers = last == "they" and self._brief.sentiment == "negative"
        offers &= words(coming.word)[:1] not in ([NOT], ["only"], ["to"])
        grammar = [word for word in self._spare if word in GRAMMAR or word == "would"]
        barred = ["have", "had"] * offers + ["so"] * (not coming.after or last in LINKS)
        return [word for word in grammar if word not in barred]

    def _holds(self, path: SentenceStart) -> Iterator[tuple[str, SentenceStart]]:
        """Ways to start on a noun, and put off the words in front of it."""
        for at in range(path.noted + 1, min(path.noted + _MOST_HELD + 1, len(self._notes))):
            if not (_is_plain(self._notes[at - 1].word) and self._continues(at)):
                return
            held = tuple(note.word for note in self._notes[path.noted : at])
            yield self._notes[at].word, replace(path, noted=at + 1, added=0, held=held)

    def _moved(self, path: SentenceStart, last: str) -> Iterator[tuple[str, SentenceStart]]:
        if path.linked:
            rest = path.held[1:]
            yield path.held[0], replace(path, held=rest, linked=bool(rest))
            if last not in GRAMMAR:
                yield "and", path
            return
        if self._continues(path.noted):
            yield self._notes[path.noted].word, replace(path, noted=path.noted + 1)
        # "Live piano on Fridays" is not "the piano was live on Fridays".
        if not any(n.word in PREPOSITIONS and not n.after for n in self._notes[path.noted :][:1]):
            yield from ((link, replace(path, linked=True)) for link in sorted(LINKS))

    def _continues(self, at: int) -> bool:
        return any(not note.after and _is_plain(note.word) for note in self._notes[at : at + 1])


def _owed_notes(brief: Brief) -> list[_Note]:
    """The notes word by word, less what the opening has said."""
    notes, after = list[_Note](), ""
    for chunk in brief.notes.split():
        word = chunk if _ABBREVIATION.fullmatch(chunk) else _REMARK_END.sub("", chunk)
        if word:
            notes.append(_Note(word, after if notes else ""))
        after = "" if word == chunk else _MARKS.get(chunk[-1], BREAK)
    if not brief.opening:
        return notes
    owed, kept = list(brief.owed), list[_Note]()
    for note in reversed(notes):
        found = terms(note.word)
        if owed and (not found or found == owed[-len(found) :]):
            kept.insert(0, note)
            del owed[len(owed) - len(found) :]
    return [_Note(note.word, note.after if at else "") for at, note in enumerate(kept)]


def _is_plain(word: str) -> bool:
    return word.replace("-", "").isalpha() and all(
        each.isalpha() and each not in _UNMOVABLE for each in words(word)
    )


def _spellings(word: str, step: SentenceStart, *, first: bool) -> list[str]:
    """A capital in the notes may only mark their start, and a name may have been typed without."""
    if word == "i" or (first and word.islower()):
        return [word[0].upper() + word[1:]]
    if first or step.added or not word.istitle() or word.partition("'")[0] == "I":
        return [word]
    return [word, word.lower()]
