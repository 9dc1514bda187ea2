"""Our labeller: ready-trained clauses and sentiment, with aspects learnt from a few seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.learning.modelfile import ModelFile
from evenhand.reviews.advice import Suggestion, overlapping_aspects, worth_labelling
from evenhand.reviews.aspects import Aspects, fit_aspects, seed_points
from evenhand.reviews.clauses import NO_OPINION, ClauseReader
from evenhand.reviews.records import SENTIMENTS, Label, Seed, Segment, Sentiment

THRESHOLD = 0.4
"""The confidence that a label needs. Under a half, so that one phrase can hold two."""
UNMATCHED_THRESHOLD = 0.5


@dataclass(frozen=True)
class _Run:
    """Clauses side by side that say the same."""

    start: int
    end: int
    confidences: dict[tuple[str, Sentiment], float]
    unmatched: Sentiment | None

    def takes(self, following: "_Run") -> bool:
        same_labels = self.confidences.keys() == following.confidences.keys()
        return same_labels and not (self.unmatched or following.unmatched)

    def joined(self, following: "_Run") -> "_Run":
        best = {
            key: max(each, following.confidences[key]) for key, each in self.confidences.items()
        }
        return _Run(self.start, following.end, best, None)

    def segment(self, text: str) -> Segment:
        labels = [Label(*key, round(each, 4)) for key, each in self.confidences.items()]
        labels.sort(key=lambda label: -label.confidence)
        quoted = text[self.start : self.end]
        return Segment(self.start, self.end, quoted, tuple(labels), self.unmatched)


@dataclass(frozen=True)
class ClauseLabeller:
    reader: ClauseReader
    aspects: Aspects

    @classmethod
    def train(
        cls, reader: ClauseReader, seeds: Sequence[Seed], corpus: Sequence[str]
    ) -> tuple["ClauseLabeller", list[str], list[Suggestion]]:
        """The labeller, any warnings about its aspects, and what to label next."""
        names = list(dict.fromkeys(seed.aspect for seed in seeds))
        classes = np.array([names.index(seed.aspect) for seed in seeds])
        named, read = reader.name_points(names), reader.read(corpus)
        points = seed_points(reader.read([seed.text for seed in seeds]), classes, named)
        aspects = fit_aspects(names, named, points, classes, read)
        suggestions = worth_labelling(aspects, corpus, read, seeds)
        return cls(reader, aspects), overlapping_aspects(aspects), suggestions

    def segments(self, texts: Sequence[str]) -> list[list[Segment]]:
        clauses = self.reader.read(texts)
        shares = self.aspects.shares(clauses.points)
        by_phrase = shares[:, :, None] * clauses.sentiments[:, None, :NO_OPINION]
        by_clause = np.maximum.reduceat(by_phrase, clauses.firsts)
        moods, confidences = by_clause.argmax(axis=2).tolist(), by_clause.max(axis=2).tolist()
        runs: list[list[_Run]] = [[] for _ in texts]
        for owner, span, (*mood, other_mood), (*confidence, other) in zip(
            clauses.owners, clauses.spans, moods, confidences, strict=True
        ):
            found = {
                (name, SENTIMENTS[mood[at]]): confidence[at]
                for at, name in enumerate(self.aspects.names)
                if confidence[at] > THRESHOLD
            }
            unmatched = not found and other > UNMATCHED_THRESHOLD
            run, before = (
                _Run(*span, found, SENTIMENTS[other_mood] if unmatched else None),
                runs[owner],
            )
            before.append(before.pop().joined(run) if before and before[-1].takes(run) else run)
        return [[run.segment(text) for run in each] for text, each in zip(texts, runs, strict=True)]

    def parts(self) -> dict[str, Any]:
        own = {"centres": self.aspects.centres, "biases": self.aspects.biases}
        return {"arrays": {**self.reader.heads, **own}, "encoder": self.reader.encoder}

    @classmethod
    def from_file(cls, file: ModelFile, seeds: Sequence[Seed]) -> "ClauseLabeller":
        if file.encoder is None:
            raise ValueError("no encoder")
        names = tuple(dict.fromkeys(seed.aspect for seed in seeds))
        aspects = Aspects(names, file.arrays["centres"], file.arrays["biases"])
        return cls(ClauseReader(file.encoder, file.arrays), aspects)
