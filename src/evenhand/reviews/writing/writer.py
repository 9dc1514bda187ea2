"""The writer: draws candidates for each verdict, keeps those that pass, and joins them."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Protocol, Self, runtime_checkable

from evenhand.errors import Hint, InputError, ModelError, require
from evenhand.reviews.records import Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing import general
from evenhand.reviews.writing.briefs import Brief, Proposer, first_passing
from evenhand.reviews.writing.completing import Completer
from evenhand.reviews.writing.confidences import OpinionReader, judgements
from evenhand.reviews.writing.drafts import Opinion, check_opinions, check_request, settled
from evenhand.reviews.writing.framing import asides, framed, fresh_clauses, is_formal
from evenhand.reviews.writing.grammar import is_clause, terms
from evenhand.reviews.writing.records import (
    Completion,
    Sentence,
    Verdict,
    Writing,
)
from evenhand.reviews.writing.words import as_sentence, is_finished
from evenhand.text.sentences import sentence_spans

_ALTERNATIVES = 3
_OFFERED = 3
"""Ways to give a bare verdict that the proposer chooses among."""
_CLEAR = 0.85
"""The labeller's confidence at which notes with a word such as "watery" can stand alone."""
_SURE = 0.95
"""Enough for a bare fact too, where one more verdict spelt out would make the review a list."""


@runtime_checkable
class _Sampler(Protocol):
    def sample(self, aspect: str, sentiment: Sentiment, *, seed: int) -> str: ...


class Writer:
    """Helps one person write one review. It keeps no text, and threads may share it."""

    def __init__(self, proposer: Proposer, labeller: ReviewScorer) -> None:
        self._proposer, self.labeller, self._reader = proposer, labeller, OpinionReader(labeller)

    @classmethod
    def load(
        cls,
        labeller: ReviewScorer | str | os.PathLike[str] | None = None,
        *,
        base: str | None = None,
        generator: str | os.PathLike[str] | None = None,
    ) -> Self:
        """The default writer, which downloads its model on first use, or a trained ``generator``.

        ``base`` is another instruction model's name or folder. Without a ``labeller``, a generator
        uses the one that it learnt from, and the default writer uses "restaurants".
        """
        if base is not None and generator is not None:
            raise InputError("Two writers were given.", Hint("Give {base} or {writer}, not both."))
        if labeller is not None and not isinstance(labeller, ReviewScorer):
            labeller = ReviewScorer.load(labeller)
        require("snowballstemmer", extra="write")
        if generator is None:
            from evenhand.reviews.writing.instruct import InstructionModel

            return cls(InstructionModel(base), labeller or ReviewScorer.load("restaurants"))
        require("torch", extra="write")
        from evenhand.reviews.writing.generator import Generator

        trained = Generator.load(generator)
        labeller = labeller or trained.labeller
        if unknown := [a for a in labeller.aspects if a not in trained.labeller.aspects]:
            raise ModelError(
                f"{generator} never learnt the aspects {', '.join(unknown)}.",
                Hint("Leave out {model}, or train a writer with that labeller."),
            )
        return cls(trained, labeller)

    def using(self, labeller: ReviewScorer) -> Writer:
        """The same language model, for another labeller's aspects."""
        return Writer(self._proposer, labeller)

    @property
    def aspects(self) -> Sequence[str]:
        return self.labeller.aspects

    def write(
        self,
        verdicts: Iterable[Verdict] = (),
        *,
        draft: str = "",
        stars: float | None = None,
        seed: int = 0,
    ) -> Writing:
        """Finish the ``draft``'s last sentence, then add one for each verdict not yet given.

        Another ``seed`` gives the verdicts other words.
        """
        pending = check_request(self.labeller, verdicts, draft, stars)
        rng = random.Random(ascii((seed, pending)))
        completions, chosen = Completer(self._proposer, self._reader).complete(
            draft, pending, stars
        )
        text = _finished(draft, completions[0]) if chosen else draft
        pending = [verdict for verdict in pending if verdict != chosen]
        opinions, sentences = self._reader.opinions(settled(text)), list[Sentence]()
        said = text
        for verdict in pending:
            if self._already_says(said, opinions, verdict):
                continue
            others = [v.aspect for v in pending if v != verdict] + [a for a, _ in opinions]
            sentences.append(self._sentence(verdict, said, verdict.aspect in others, rng))
            opinions.append((verdict.aspect, verdict.sentiment))
            said += f" {sentences[-1].text}"
        check = check_opinions(self.labeller, opinions, stars)
        vague = [general.ask_for_detail(v.aspect, v.sentiment) for v in pending if not v.notes]
        return Writing(
            covered=check.covered,
            missing=check.missing,
            questions=(*vague, *check.questions),
            mismatch=check.mismatch,
            text=_continued(text, " ".join(sentence.text for sentence in sentences)),
            sentences=tuple(sentences),
            completions=tuple(completions),
        )

    def passage(self, aspect: str, sentiment: Sentiment, *, seed: int = 0) -> str:
        """One passage for a label study. A trained generator's is a free, unchecked sample."""
        [verdict] = check_request(self.labeller, [Verdict(aspect, sentiment)])
        if isinstance(self._proposer, _Sampler):
            return self._proposer.sample(verdict.aspect, sentiment, seed=seed)
        return self._sentence(verdict, "", False, random.Random(seed)).text

    def _sentence(self, verdict: Verdict, said: str, shared: bool, rng: random.Random) -> Sentence:
        """``shared`` says that the review speaks of this aspect elsewhere too."""
        brief = Brief(verdict.aspect, verdict.sentiment, verdict.notes)
        if verdict.notes:
            texts = self._detailed(brief, said, shared, rng)
        else:
            texts = self._general(brief, said, rng)
        texts = [text for text in dict.fromkeys(texts) if text not in said]
        word = general.adjectives(brief.aspect, brief.sentiment)[0]
        tidied = as_sentence(verdict.notes or f"{general.subject(brief.aspect)}: {word}")
        return Sentence(
            verdict.aspect,
            verdict.sentiment,
            texts[0] if texts else tidied,
            fallback=not texts,
            alternatives=tuple(texts[1 : 1 + _ALTERNATIVES]),
        )

    def _general(self, brief: Brief, said: str, rng: random.Random) -> list[str]:
        """Ways to give the verdict alone, in words that the review has not used if possible."""
        clauses = map(as_sentence, fresh_clauses(brief, said, rng))
        plain = self._reader.labelled(brief, list(clauses))
        own = first_passing(self._proposer, replace(brief, wordings=tuple(plain[:_OFFERED])))
        used = brief.verdict_terms & set(terms(said)) - brief.name_terms
        texts = self._reader.labelled(brief, own) + plain
        return sorted(texts, key=lambda text: not used.isdisjoint(terms(text)))

    def _detailed(self, brief: Brief, said: str, shared: bool, rng: random.Random) -> list[str]:
        """The notes as a sentence, with the verdict spelt out unless a reader is sure to see it."""
        details = first_passing(self._proposer, brief)
        if not details:
            return []
        [confidences] = self._reader.confidences(brief, details[:1])
        # A verdict in front would get any notes past the labeller, so it reads them alone.
        if confidences.contradicts(brief):
            return []
        plain = self._reader.labelled(brief, details)
        soft = self._reader.labelled(brief, asides(brief, details[0]))
        full = self._reader.labelled(brief, framed(brief, details[0], said, rng))
        named = not brief.name_terms.isdisjoint(terms(details[0]))
        needed = _CLEAR if judgements(brief.notes) == {brief.sentiment} else math.inf
        needed = min(needed, _SURE) if is_formal(said, self.aspects) else needed
        stands = confidences.clarity >= needed and is_clause(details[0])
        # "The food was great" is not what somebody thinks who also complains of it.
        if stands or (confidences.holds and (shared or confidences.is_mixed)):
            order = plain, full, soft
        else:
            order = (soft, full, plain) if shared or named else (full, plain, soft)
        return [text for texts in zip_longest(*order) for text in texts if text]

    def _already_says(self, text: str, opinions: list[Opinion], verdict: Verdict) -> bool:
        noted = set(terms(verdict.notes))
        return (verdict.aspect, verdict.sentiment) in opinions and any(
            noted <= set(terms(text[start:end])) for start, end in sentence_spans(text)
        )


def _finished(draft: str, completion: Completion) -> str:
    return (draft.rstrip() if completion.text[0] in ",." else draft) + completion.text


def _continued(draft: str, new: str) -> str:
    """A sentence that was left open is not run into the next."""
    if not new or draft.endswith("\n"):
        return draft + new
    return (draft.rstrip() + (" " if is_finished(draft) else "\n") if draft.strip() else "") + new
