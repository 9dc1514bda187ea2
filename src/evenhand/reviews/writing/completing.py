"""Finish the sentence that a reviewer has begun."""

import re
from dataclasses import replace

from evenhand.reviews.records import Sentiment
from evenhand.reviews.writing import general
from evenhand.reviews.writing.briefs import Brief, Proposer, first_passing
from evenhand.reviews.writing.confidences import OPPOSITE, OpinionReader, judgements
from evenhand.reviews.writing.drafts import last_clause, sentiment_of
from evenhand.reviews.writing.grammar import (
    DEGREES,
    DETERMINERS,
    GRAMMAR,
    JOINS,
    LINKING,
    SUBJECTS,
    WANTING,
    is_verb,
    stem,
    terms,
    word_set,
)
from evenhand.reviews.writing.records import MAX_NOTES, Completion, Verdict
from evenhand.reviews.writing.words import is_finished, words
from evenhand.text.sentences import sentence_spans

_TURNS = word_set("but although though however except only yet")
_FOR_EACH = 2
_LONGEST_SUBJECT = 4


class Completer:
    def __init__(self, proposer: Proposer, reader: OpinionReader) -> None:
        self._proposer, self._reader = proposer, reader

    def complete(
        self, draft: str, verdicts: list[Verdict], stars: float | None
    ) -> tuple[list[Completion], Verdict | None]:
        """Ways to finish the last sentence, and the first's verdict if it is the reviewer's."""
        if not (sentences := sentence_spans(draft)) or is_finished(draft):
            return [], None
        opening = draft[sentences[-1][0] :].strip()
        if len(opening) > MAX_NOTES:
            return [], None
        spaced, clause = draft[-1].isspace(), last_clause(opening)
        aspect = self._aspect_of(clause or opening.rstrip(",") * opening.endswith(" and"))
        for verdict in self._fitting(verdicts, clause, aspect):
            if found := self._endings(verdict, opening, clause, spaced):
                return found, verdict
        if _is_whole(clause) and (opinions := self._reader.opinions(opening)):
            return [Completion(*opinions[-1], ".", f"{opening}.")], Verdict(*opinions[-1])
        # The stars say nothing of an aspect not yet named, or of what follows a "but".
        turned = not _TURNS.isdisjoint(words(opening))
        rated = sentiment_of(stars) if aspect and not turned else None
        guesses = self._guesses(draft, aspect, None if turned else sentiment_of(stars))
        found = [c for guess in guesses for c in self._endings(guess, opening, clause, spaced)]
        taken = found and found[0].sentiment == rated
        return list({c.text: c for c in found}.values()), guesses[0] if taken else None

    def _aspect_of(self, clause: str) -> str | None:
        """A clause with no opinion yet has no label, so we lend it one to learn its aspect."""
        if not set(terms(clause)) - set(map(stem, DEGREES)):
            return None
        found = self._reader.opinions(clause) or self._reader.opinions(f"{clause} good")
        return found[-1][0] if found and words(clause)[-1] not in DETERMINERS else None

    def _fitting(self, verdicts: list[Verdict], clause: str, aspect: str | None) -> list[Verdict]:
        """The one verdict that the clause is the start of, or its label alone, or both."""
        begun = terms(" ".join(word for word in words(clause) if word not in DEGREES))
        if words(clause)[-1:] in (["to"], ["would"], ["will"]):
            # The notes' words are never changed, and "waited" cannot follow these.
            verdicts = [v for v in verdicts if not re.match(r"\w+ed\b", v.notes)]
        for verdict in verdicts:
            if any(
                noted.startswith(word) and len(word) > 2
                for word in begun
                for noted in terms(verdict.notes)
            ):
                return [verdict]
        for verdict in verdicts:
            if verdict.aspect == aspect or not (aspect or _is_whole(clause)):
                # "The pasta was" goes on with the notes "overcooked", but not with "soup cold".
                other_subject = begun and self._has_subject(verdict)
                return [verdict, Verdict(verdict.aspect, verdict.sentiment)][bool(other_subject) :]
        return []

    def _has_subject(self, verdict: Verdict) -> bool:
        brief = Brief(verdict.aspect, verdict.sentiment, verdict.notes)
        texts = first_passing(self._proposer, brief) if verdict.notes else []
        return any(
            words(text)[0] in DETERMINERS | SUBJECTS - {"it"} and terms(text)[0] in brief.owed
            for text in texts[:1]
        )

    def _guesses(self, draft: str, aspect: str | None, likely: Sentiment | None) -> list[Verdict]:
        """Both verdicts, on an aspect that the draft lacks if the sentence has none yet."""
        opinions = self._reader.opinions(draft.rstrip().removesuffix(last_clause(draft)))
        covered = {aspect for aspect, _ in opinions}
        if opinions and not _TURNS.isdisjoint(words(draft)[-6:]):
            likely = OPPOSITE.get(opinions[-1][1])
        aspect = aspect or min(self._reader.labeller.aspects, key=covered.__contains__)
        return [Verdict(aspect, each) for each in sorted(OPPOSITE, key=lambda s: s != likely)]

    def _endings(
        self, verdict: Verdict, opening: str, clause: str, spaced: bool
    ) -> list[Completion]:
        brief = Brief(verdict.aspect, verdict.sentiment, verdict.notes, opening=opening)
        rest = "" if spaced else _rest_of_word(brief)
        brief = replace(brief, opening=opening + rest)
        if not brief.owed:
            whole = _is_whole(clause + rest)
            brief = replace(brief, wordings=(".",) if whole else _wordings(brief, clause + rest))
            if not brief.wordings:
                return []
        endings = [
            rest + " " * (t[0] not in ",.") + t for t in first_passing(self._proposer, brief)
        ]
        space = " " * spaced
        sentences = [opening + ending for ending in endings]
        # Notes that finish the reviewer's own sentence need not spell its verdict out.
        if verdict.notes:
            confidences = self._reader.confidences(brief, sentences)
            sentences = [
                s for s, r in zip(sentences, confidences, strict=True) if not r.contradicts(brief)
            ]
        else:
            sentences = self._reader.labelled(brief, sentences)
        return [
            Completion(
                brief.aspect, brief.sentiment, sentence[len(opening) :].lstrip(space), sentence
            )
            for sentence in sentences[:_FOR_EACH]
        ]


def _is_whole(clause: str) -> bool:
    """Whether it lacks only its full stop."""
    *first, last = words(clause) or [""]
    # "Great food" is a remark as it stands, and "the food" is not.
    remark = bool(first) and (first[0] not in DETERMINERS | SUBJECTS or bool(judgements(clause)))
    return (remark or any(map(is_verb, first))) and last not in WANTING


def _wordings(brief: Brief, clause: str) -> tuple[str, ...]:
    """The endings that give a bare verdict and suit the last word."""
    adjectives = general.adjectives(brief.aspect, brief.sentiment)
    clauses = general.clauses(brief.aspect, brief.sentiment)
    said = [word for word in words(clause) if word not in DEGREES]
    last, has_verb = said[-1] if said else "and", any(map(is_verb, said))
    named = [f"the {name}" for name in general.names(brief.aspect)]
    if last in LINKING:
        found = list(adjectives)
    elif last in JOINS:
        found = clauses
    elif last in ("i", "we"):
        found = [c[2:] for c in clauses if c.startswith("I ")]
        found = [re.sub("^was", "were", c) for c in found] if last == "we" else found
    elif last == "the":
        found = [c[4:] for c in (named if has_verb else clauses) if c.startswith("the ")]
    elif last in brief.spare_words and has_verb and last not in GRAMMAR - {"with"}:
        found = named
    elif not has_verb and last not in WANTING and len(said) <= _LONGEST_SUBJECT:
        found = [f"{link} {word}" for link in ("was", "were") for word in adjectives]
    else:
        found = []
    return tuple(f"{text}." for text in found)


def _rest_of_word(brief: Brief) -> str:
    """The end of a word that the reviewer is halfway through, if it is one that we may use."""
    begun = brief.opening.split()[-1].lower()
    known = [*words(brief.notes), *brief.spare_words]
    if begun in GRAMMAR or stem(begun) in map(stem, known) or len(begun) < 3:
        return ""
    return next((word[len(begun) :] for word in known if word.startswith(begun)), "")
