"""The writer: draws candidates for each verdict, keeps those that pass, and joins them."""

from __future__ import annotations

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Protocol, Self, runtime_checkable

import msgspec

from evenhand.errors import InputError, ModelError, require
from evenhand.reviews.records import SENTIMENTS, Review, Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing import general
from evenhand.reviews.writing.briefs import GRAMMAR, Brief, stem, terms
from evenhand.reviews.writing.drafts import Opinion, check_input, check_opinions, sentiment_of
from evenhand.reviews.writing.records import (
    MAX_NOTES,
    MAX_VERDICTS,
    Completion,
    Sentence,
    Verdict,
    Writing,
)
from evenhand.reviews.writing.words import as_sentence, expand, is_finished, words
from evenhand.text.language import is_english
from evenhand.text.sentences import sentence_spans

_ALTERNATIVES = 3
_SURE = 0.8
"""The labeller's confidence at which notes count as saying the opposite of their verdict."""
_TURNS = frozenset(["but", "although", "though", "however", "except", "only", "yet"])
_OPPOSITE: dict[Sentiment, Sentiment] = {"positive": "negative", "negative": "positive"}


class Source(Protocol):
    """Where candidates come from. Nothing that a source says is trusted."""

    def rounds(self, brief: Brief) -> Iterator[list[str]]:
        """Candidates, best first. A later round is drawn only if the earlier ones all fail."""


@runtime_checkable
class _Sampler(Protocol):
    def sample(self, aspect: str, sentiment: Sentiment, *, seed: int) -> str: ...


class Writer:
    """Helps one person write one review. It keeps no text, and threads may share it."""

    def __init__(self, source: Source, labeller: ReviewScorer) -> None:
        self._source, self.labeller = source, labeller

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
            raise InputError("Give --base or --writer, not both: each is a whole writer.")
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
                f"{generator} never learnt the aspects {', '.join(unknown)}. Leave out --model, "
                "or train a writer with that labeller."
            )
        return cls(trained, labeller)

    def using(self, labeller: ReviewScorer) -> Writer:
        """The same language model, for another labeller's aspects."""
        return Writer(self._source, labeller)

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
        rng = random.Random(seed)
        completions, chosen = self._complete(draft, pending, stars, rng)
        text = draft.rstrip() + completions[0].text if chosen else draft
        pending = [verdict for verdict in pending if verdict is not chosen]
        opinions, sentences = self._opinions(text), list[Sentence]()
        said = text
        for verdict in pending:
            if self._already_says(said, opinions, verdict):
                continue
            others = [aspect for aspect, _ in opinions] + [
                v.aspect for v in pending if v != verdict
            ]
            sentences.append(self._sentence(verdict, said, verdict.aspect in others, rng))
            opinions.append((verdict.aspect, verdict.sentiment))
            said += f" {sentences[-1].text}"
        if sentences:
            gap = "" if not text.strip() else " " if is_finished(text) else "\n"
            text = (text if text.endswith("\n") else text.rstrip() + gap) + " ".join(
                sentence.text for sentence in sentences
            )
        check = check_opinions(self.labeller, opinions, stars)
        vague = [general.ask_for_detail(v.aspect, v.sentiment) for v in pending if not v.notes]
        return Writing(
            **msgspec.structs.asdict(check) | {"questions": (*vague, *check.questions)},
            text=text,
            sentences=tuple(sentences),
            completions=tuple(completions),
        )

    def passage(self, aspect: str, sentiment: Sentiment, *, seed: int = 0) -> str:
        """One passage for a label study. A trained generator's is a free, unchecked sample."""
        [verdict] = check_request(self.labeller, [Verdict(aspect, sentiment)])
        if isinstance(self._source, _Sampler):
            return self._source.sample(verdict.aspect, sentiment, seed=seed)
        return self._sentence(verdict, "", False, random.Random(seed)).text

    def _sentence(self, verdict: Verdict, said: str, shared: bool, rng: random.Random) -> Sentence:
        """``shared`` says that the review speaks of this aspect elsewhere too."""
        brief = Brief(verdict.aspect, verdict.sentiment, verdict.notes)
        if verdict.notes:
            texts = self._detailed(brief, said, shared, rng)
        else:
            texts = self._general(brief, said, rng)
        texts = [text for text in texts if text not in said]
        bare = f"{general.subject(brief.aspect)}: {general.cues(brief.aspect, brief.sentiment)[0]}"
        return Sentence(
            verdict.aspect,
            verdict.sentiment,
            texts[0] if texts else as_sentence(verdict.notes or bare),
            fallback=not texts,
            alternatives=tuple(texts[1 : 1 + _ALTERNATIVES]),
        )

    def _general(self, brief: Brief, said: str, rng: random.Random) -> list[str]:
        """Ways to give the verdict alone, in words that the review has not used if possible."""
        cues, used = general.cues(brief.aspect, brief.sentiment), set(terms(said))
        rng.shuffle(cues)
        cues.sort(key=lambda cue: terms(cue)[-1] in used)
        for cue in cues[:2]:
            for candidates in self._source.rounds(replace(brief, cue=cue)):
                if texts := self._labelled(brief, brief.best(candidates)):
                    return sorted(
                        texts, key=lambda t: bool(brief.verdict_terms & used & set(terms(t)))
                    )
        return []

    def _detailed(self, brief: Brief, said: str, shared: bool, rng: random.Random) -> list[str]:
        """The notes as a sentence, after the verdict itself unless that would repeat something."""
        plain = next(filter(None, map(brief.best, self._source.rounds(brief))), [])
        plain = [as_sentence(text) for text in plain]
        if not plain or self._contradicts(brief, plain[0]):
            return []
        clear = self._labelled(brief, plain)
        named = not brief.name_terms.isdisjoint(terms(plain[0]))
        if clear[:1] == plain[:1] and (named or shared):
            return clear
        leads = self._general(replace(brief, notes=""), f"{said} {plain[0]}", rng)
        colon = said.count(":") <= len(sentence_spans(said)) // 3
        led = [_joined(lead, plain[0], brief, colon) for lead in leads]
        mixed = (text for pair in zip_longest(self._labelled(brief, led), clear) for text in pair)
        return list(filter(None, mixed))

    def _complete(
        self, draft: str, pending: list[Verdict], stars: float | None, rng: random.Random
    ) -> tuple[list[Completion], Verdict | None]:
        """Ways to finish the draft's last sentence, and the verdict of the first if it is known."""
        if not draft.strip() or is_finished(draft):
            return [], None
        opening = draft[sentence_spans(draft)[-1][0] :].strip()
        if len(opening) > MAX_NOTES:
            return [], None
        # A sentence with no opinion yet has no label, so lend it one to learn its aspect.
        aspects = [a for text in (opening, f"{opening} good") for a, _ in self._opinions(text)[-1:]]
        begun = set(terms(opening))
        fitting = [v for v in pending if begun & set(terms(v.notes))]
        fitting += [v for v in pending if v.aspect in aspects or not aspects]
        guesses = [Verdict(aspect, sentiment) for aspect in aspects[-1:] for sentiment in _OPPOSITE]
        # After a "but", the stars no longer say which way the sentence is going.
        rated = sentiment_of(stars) if _TURNS.isdisjoint(words(opening)) else None
        guesses.sort(key=lambda guess: guess.sentiment != rated)
        found: list[Completion] = []
        chosen = None
        for verdict in fitting[:1] or guesses:
            endings = self._endings(verdict, opening, draft[-1].isspace(), rng)
            if endings and not found:
                adds_nothing = not terms(endings[0].text)
                if fitting or adds_nothing or verdict.sentiment == rated:
                    chosen = verdict
            found += [e for e in endings if e.text not in (other.text for other in found)][:2]
        return found, chosen

    def _endings(
        self, verdict: Verdict, opening: str, spaced: bool, rng: random.Random
    ) -> list[Completion]:
        cue = rng.choice(general.cues(verdict.aspect, verdict.sentiment))
        brief = Brief(verdict.aspect, verdict.sentiment, verdict.notes, cue, opening)
        rest = "" if spaced else _rest_of_word(brief)
        brief = replace(brief, opening=opening + rest)
        for candidates in self._source.rounds(brief):
            endings = [rest + " " * (t[:1] not in ",;:.!") + t for t in brief.best(candidates)]
            if whole := self._labelled(brief, [opening + ending for ending in endings]):
                return [
                    Completion(brief.aspect, brief.sentiment, s[len(opening) :], s) for s in whole
                ]
        return []

    def _already_says(self, text: str, opinions: list[Opinion], verdict: Verdict) -> bool:
        noted = set(terms(verdict.notes))
        return (verdict.aspect, verdict.sentiment) in opinions and any(
            noted <= set(terms(text[start:end])) for start, end in sentence_spans(text)
        )

    def _labelled(self, brief: Brief, texts: list[str]) -> list[str]:
        """The texts that the labeller reads as the asked aspect and sentiment."""
        scores = self.labeller.score(Review(text=text) for text in texts)
        wanted = brief.aspect, brief.sentiment
        return [text for text, score in zip(texts, scores, strict=True) if wanted in score.opinions]

    def _contradicts(self, brief: Brief, text: str) -> bool:
        """A verdict in front would get any notes past the labeller, so it reads them alone."""
        [score] = self.labeller.score([Review(text=text)])
        labels = [label for segment in score.segments for label in segment.labels]
        return all(label.sentiment != brief.sentiment for label in labels) and any(
            label.sentiment == _OPPOSITE.get(brief.sentiment) and label.confidence >= _SURE
            for label in labels
        )

    def _opinions(self, text: str) -> list[Opinion]:
        [score] = self.labeller.score([Review(text=text)])
        return [(x.aspect, x.sentiment) for segment in score.segments for x in segment.labels]


def check_request(
    labeller: ReviewScorer, verdicts: Iterable[Verdict], draft: str = "", stars: float | None = None
) -> list[Verdict]:
    """The different verdicts, in the labeller's spelling and with their shorthand written out."""
    check_input(draft, stars)
    known = {_key(aspect): aspect for aspect in labeller.aspects}
    checked = []
    for count, verdict in enumerate(verdicts, 1):
        if count > MAX_VERDICTS:
            raise InputError(f"One review takes at most {MAX_VERDICTS} verdicts. Give fewer.")
        if _key(verdict.aspect) not in known:
            raise InputError(
                f'The labeller has no aspect "{verdict.aspect[:80]}". It has: '
                f"{', '.join(labeller.aspects)}. For other aspects, pass another --model."
            )
        if verdict.sentiment not in SENTIMENTS:
            raise InputError(f"A sentiment is one of: {', '.join(SENTIMENTS)}.")
        if len(verdict.notes) > MAX_NOTES:
            raise InputError(
                f"The notes on {verdict.aspect} are over {MAX_NOTES} characters long. "
                "Split them among several verdicts, or give them as the draft."
            )
        notes = expand(verdict.notes) if terms(verdict.notes) else ""
        checked.append(Verdict(known[_key(verdict.aspect)], verdict.sentiment, notes))
    if not is_english(draft) or not all(is_english(verdict.notes) for verdict in checked):
        raise InputError("The writer works in English only. Give the notes and draft in English.")
    # A verdict with notes says all that the same verdict without them would.
    detailed = {Verdict(v.aspect, v.sentiment) for v in checked if v.notes}
    return [verdict for verdict in dict.fromkeys(checked) if verdict not in detailed]


def _key(aspect: str) -> str:
    return "".join(filter(str.isalnum, aspect.casefold()))


def _joined(lead: str, detail: str, brief: Brief, colon: bool) -> str:
    """The verdict, then the detail. A fragment cannot stand alone, so it always takes the colon."""
    first = detail.split()[0]
    if not colon and words(first)[:1] != words(brief.notes)[:1]:
        return f"{lead} {detail}"
    is_name = first.partition("'")[0] == "I" or (
        first in brief.notes.split() and not GRAMMAR.issuperset(words(first))
    )
    return f"{lead[:-1]}: {detail if is_name else detail[0].lower() + detail[1:]}"


def _rest_of_word(brief: Brief) -> str:
    """The end of a word that the reviewer is halfway through, if it is one that we may use."""
    begun = brief.opening.split()[-1].lower()
    known = [*words(brief.notes), *brief.spare_words]
    if begun in GRAMMAR or stem(begun) in map(stem, known) or len(begun) < 3:
        return ""
    return next((word[len(begun) :] for word in known if word.startswith(begun)), "")
