"""The scorer of reviews: one interface to our labeller and to the published one."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import ClassVar, Self

import msgspec
import numpy as np

from evenhand.errors import Hint, InputError
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import Scorer, chosen_method
from evenhand.registry import assets_of
from evenhand.reviews.baselines import METHODS, WmdLabeller
from evenhand.reviews.model.clauses import ClauseReader, unit
from evenhand.reviews.model.labeller import ClauseLabeller
from evenhand.reviews.model.training import Suggestion, train
from evenhand.reviews.model.words import english_span, readable
from evenhand.reviews.records import Review, ReviewScore, Seed, Segment, too_long
from evenhand.text.encoder import Vectors
from evenhand.text.language import is_english

LABELLERS = ("restaurants", "hotels", "apps", "products")
SUBJECTS = assets_of("reviews") / "reviews-subjects.npz"
"""For each shipped labeller, the ``topic_vector`` of each kind of review that it suits."""
FIT_REVIEWS = 200
_APP_STORE_COLUMN = re.compile(r"developer|(?:app|created).?version", re.IGNORECASE)


class ReviewScorer(Scorer[Review, ReviewScore]):
    """Cuts reviews into segments, and labels each with its aspects and sentiments."""

    kind = "reviews"
    default_model = "restaurants"
    feature_version = 1
    batch_size = 128
    takes = "a list of evenhand.reviews.Review, or read_reviews(path)"
    other_models: ClassVar = {"writer": Hint("To write reviews with it, pass it as {writer}.")}

    def __init__(
        self,
        card: Card,
        seeds: Sequence[Seed],
        labeller: ClauseLabeller | WmdLabeller,
        *,
        english_only: bool = True,
        worth_labelling: Sequence[Suggestion] = (),
    ) -> None:
        self.card, self.labeller, self.english_only = card, labeller, english_only
        self.seeds = tuple(seeds)
        self.aspects = tuple(dict.fromkeys(seed.aspect for seed in seeds))
        self.worth_labelling = worth_labelling
        """From training, the corpus's segments that would make the best seeds. Never saved."""

    @classmethod
    def train(
        cls,
        corpus: Iterable[Review] = (),
        *,
        seeds: Iterable[Seed] | None = None,
        method: str | None = None,
        vectors: str | os.PathLike[str] | None = None,
        reader: ClauseReader | None = None,
        name: str = "reviews",
        seed: int = 0,
    ) -> Self:
        """Learn the seeds' aspects. Any warnings are in ``card.limits``.

        With ``seeds``, the corpus's labels are not read. Without, its labelled reviews are the
        seeds. ``vectors`` is a word2vec or GloVe file, for the ``wmd`` method. ``reader``
        replaces the shipped encoder and heads with others from ``training/``.
        """
        fitted = train(
            corpus,
            seeds,
            method=chosen_method(method, METHODS),
            vectors=vectors,
            reader=reader,
            name=name,
            seed=seed,
        )
        return cls(**fitted._asdict())

    def score_batch(self, records: Sequence[Review]) -> list[ReviewScore]:
        for review in records:
            if reason := too_long(review.text):
                raise InputError(f"Cannot score review {review.id or 'with no id'}: {reason}.")
        sides = [self._side(review.text) for review in records]
        found = self.labeller.segments([text for text, _ in sides])
        return [
            ReviewScore(
                review.id,
                tuple(_placed(segment, review.text, offsets) for segment in segments),
                review.columns,
                english=bool(offsets),
            )
            for review, (_, offsets), segments in zip(records, sides, found, strict=True)
        ]

    def _side(self, given: str) -> tuple[str, Sequence[int]]:
        """What the labeller is to read, and where its offsets lie in the text as given."""
        text, offsets = readable(given)
        span = english_span(text) if self.english_only else (0, len(text))
        return (text[slice(*span)], offsets[span[0] :]) if span else ("", ())

    def to_file(self) -> ModelFile:
        parts = self.labeller.parts()
        own = {"seeds": self.seeds, "english_only": self.english_only}
        parts["settings"] = parts.get("settings", {}) | own
        return ModelFile(card=self.card, feature_version=self.feature_version, **parts)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        seeds = msgspec.convert(file.settings["seeds"], list[Seed])
        method = WmdLabeller if file.card.method == "wmd" else ClauseLabeller
        labeller = method.from_file(file, seeds)
        # Arrays that do not fit together must fail now, as a damaged model, and not mid-file.
        labeller.segments([seeds[0].text])
        return cls(file.card, seeds, labeller, english_only=file.settings["english_only"])


def best_fit(reviews: Sequence[Review]) -> str:
    """The shipped labeller whose subjects lie nearest to that of these reviews.

    A column that only app stores export, such as the developer's response, settles it.
    """
    if any(_APP_STORE_COLUMN.search(name) for each in reviews[:1] for name in each.columns):
        return "apps"
    reader, subjects = _shipped_subjects()
    point = topic_vector(reader, [review.text for review in reviews])
    return max(LABELLERS, key=lambda name: (subjects[name] @ point).max())


@cache
def _shipped_subjects() -> tuple[ClauseReader, dict[str, Vectors]]:
    with np.load(SUBJECTS) as subjects:
        return ClauseReader.shipped(), dict(subjects)


def topic_vector(reader: ClauseReader, texts: Sequence[str]) -> Vectors:
    """What some texts are about, taken together."""
    # A review's opening shows its subject, and reading all of it would double a small job.
    openings = [text[:200] for text in texts if is_english(text)]
    return unit(reader.read(openings).points.sum(axis=0))


def _placed(segment: Segment, given: str, offsets: Sequence[int]) -> Segment:
    start, end = offsets[segment.start], offsets[segment.end]
    return Segment(start, end, given[start:end], segment.labels, segment.unmatched)
