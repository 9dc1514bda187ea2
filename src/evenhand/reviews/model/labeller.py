"""Our labeller: ready-trained clauses and sentiment, with aspects learnt from a few seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.learning.modelfile import ModelFile
from evenhand.reviews.model.aspects import Aspects
from evenhand.reviews.model.clauses import NO_OPINION, ClauseReader
from evenhand.reviews.records import SENTIMENTS, Label, Seed, Segment, Sentiment
from evenhand.text.encoder import Vectors

THRESHOLD = 0.4
"""The confidence that a label needs. Under a half, so that one phrase can hold two."""
SOLE_THRESHOLD = 0.25
"""What a review's surest label needs, since few reviews hold no opinion."""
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
    moods: Vectors
    """Scales the odds of each column of ``Clauses.sentiments``, to suit the corpus."""

    def segments(self, texts: Sequence[str]) -> list[list[Segment]]:
        clauses = self.reader.read(texts)
        sentiments = clauses.sentiments * self.moods
        sentiments /= sentiments.sum(axis=1, keepdims=True)
        by_phrase = self.aspects.shares(clauses)[:, :, None] * sentiments[:, None, :NO_OPINION]
        by_clause = np.maximum.reduceat(by_phrase, clauses.firsts)
        surest = np.zeros(len(texts), dtype=np.float32)
        np.maximum.at(surest, clauses.owners, by_clause.max(axis=(1, 2)))
        needed = surest.clip(SOLE_THRESHOLD, THRESHOLD).tolist()
        moods, confidences = by_clause.argmax(axis=2).tolist(), by_clause.max(axis=2).tolist()
        runs: list[list[_Run]] = [[] for _ in texts]
        for owner, span, (*mood, other_mood), (*confidence, other) in zip(
            clauses.owners, clauses.spans, moods, confidences, strict=True
        ):
            found = {
                (name, SENTIMENTS[mood[at]]): confidence[at]
                for at, name in enumerate(self.aspects.names)
                if confidence[at] >= needed[owner]
            }
            unmatched = not found and other > UNMATCHED_THRESHOLD
            run, before = (
                _Run(*span, found, SENTIMENTS[other_mood] if unmatched else None),
                runs[owner],
            )
            before.append(before.pop().joined(run) if before and before[-1].takes(run) else run)
        return [[run.segment(text) for run in each] for text, each in zip(texts, runs, strict=True)]

    def parts(self) -> dict[str, Any]:
        own = {name: getattr(self.aspects, name) for name in ("centres", "biases", "leanings")}
        return {
            "settings": {"words": list(self.aspects.words)},
            "arrays": {**self.reader.heads, **own, "moods": self.moods},
            "encoder": self.reader.encoder,
        }

    @classmethod
    def from_file(cls, file: ModelFile, seeds: Sequence[Seed]) -> "ClauseLabeller":
        if file.encoder is None:
            raise ValueError("no encoder")
        names = tuple(dict.fromkeys(seed.aspect for seed in seeds))
        arrays = file.arrays
        leanings = arrays["leanings"].reshape(len(file.settings["words"]), len(names))
        words = {word: row for row, word in enumerate(file.settings["words"])}
        aspects = Aspects(names, arrays["centres"], arrays["biases"], words, leanings)
        return cls(ClauseReader(file.encoder, arrays), aspects, arrays["moods"])
