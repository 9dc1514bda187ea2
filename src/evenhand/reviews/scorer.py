"""The scorer of reviews: one interface to our labeller and to the published one."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, Self

import msgspec
import numpy as np

from evenhand.errors import InputError
from evenhand.hints import Hint
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import Scorer
from evenhand.registry import assets_of
from evenhand.reviews.baselines import WmdLabeller
from evenhand.reviews.model.advice import Suggestion, thin_aspects
from evenhand.reviews.model.clauses import ClauseReader, unit
from evenhand.reviews.model.labeller import THRESHOLD, ClauseLabeller
from evenhand.reviews.model.naming import aspect_name
from evenhand.reviews.model.quotes import Sample
from evenhand.reviews.model.words import readable
from evenhand.reviews.records import REVIEW_CHARACTERS, Review, ReviewScore, Seed, Segment, too_long
from evenhand.text.encoder import Vectors
from evenhand.text.language import is_english
from evenhand.text.sentences import Offsets

LABELLERS = ("restaurants", "hotels", "apps", "products")
SUBJECTS = assets_of("reviews") / "reviews-subjects.npz"
"""For each shipped labeller, the ``topic_vector`` of each kind of review that it suits."""
METHODS = ("default", "wmd")
CORPUS_REVIEWS = 3000
"""Training reads a random sample of this many reviews. More would change nothing."""
FIT_REVIEWS = 200
MAX_ASPECTS = 200

_WITH_WMD = Hint("Try {method}.", {"method": "wmd"})
_APP_STORE_COLUMN = re.compile(r"developer|(?:app|created).?version", re.IGNORECASE)
_TRANSLATION_MARK = re.compile(r"\((?:Translated by Google|Original)\)")


class _Labeller(Protocol):
    def segments(self, texts: Sequence[str]) -> list[list[Segment]]: ...

    def parts(self) -> dict[str, Any]:
        """Its share of a ``ModelFile``'s fields."""
        ...


class ReviewScorer(Scorer[Review, ReviewScore]):
    """Cuts reviews into segments, and labels each with its aspects and sentiments."""

    kind = "reviews"
    default_model = "restaurants"
    feature_version = 1
    batch_size = 128

    def __init__(
        self, card: Card, seeds: Sequence[Seed], labeller: _Labeller, *, english_only: bool = True
    ) -> None:
        self.card, self.labeller, self.english_only = card, labeller, english_only
        self.seeds = tuple(seeds)
        self.aspects = tuple(dict.fromkeys(seed.aspect for seed in seeds))
        self.worth_labelling: Sequence[Suggestion] = ()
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
        method = method or "default"
        if method not in METHODS:
            raise InputError(f'There is no method "{method}" for reviews.', _WITH_WMD)
        if vectors and method != "wmd":
            raise InputError("Word vectors are only for the published method.", _WITH_WMD)
        own_seeds: list[Seed] = []
        sample = Sample(CORPUS_REVIEWS, seed)
        for review in corpus:
            if review.text.strip():
                sample.add(readable(review.text[:REVIEW_CHARACTERS])[0])
            if seeds is None:
                own_seeds += [Seed(review.text, *label) for label in review.labels or ()]
        texts, seeds = sample.texts, _checked(own_seeds if seeds is None else seeds)
        english = sum(is_english(each.text) for each in seeds) * 2 > len(seeds)
        warnings = thin_aspects(seeds)
        suggestions: Sequence[Suggestion] = ()
        labeller: _Labeller
        if method == "wmd":
            wmd = WmdLabeller.train(seeds, texts, vectors=vectors, seed=seed)
            labeller, thresholds = wmd, {"distance": wmd.threshold}
        else:
            texts = [text[slice(*span)] for text in texts if (span := english_span(text))]
            reader = reader or ClauseReader.shipped()
            labeller, overlaps, suggestions = ClauseLabeller.train(reader, seeds, texts)
            warnings, thresholds = warnings + overlaps, {"confidence": THRESHOLD}
        if not english and not vectors:
            warnings.append(
                "The seeds are not in English, and text that is not gets no label. For another "
                "language, use the method wmd with word vectors in that language."
            )
        aspects = ", ".join(dict.fromkeys(each.aspect for each in seeds))
        card = Card(
            name=name,
            kind=cls.kind,
            method=method,
            description=f"Labels reviews by sentiment and by these aspects: {aspects}.",
            data=[f"{len(seeds):,} seeds, which the model keeps", f"{len(texts):,} reviews"],
            thresholds=thresholds,
            limits=warnings,
        )
        scorer = cls(card, seeds, labeller, english_only=english or not vectors)
        scorer.worth_labelling = suggestions
        return scorer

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
    point = topic_vector(ClauseReader.shipped(), [review.text for review in reviews])
    with np.load(SUBJECTS) as subjects:
        return max(LABELLERS, key=lambda name: (subjects[name] @ point).max())


def topic_vector(reader: ClauseReader, texts: Sequence[str]) -> Vectors:
    """What some texts are about, taken together."""
    # A review's opening shows its subject, and reading all of it would double a small job.
    openings = [text[:200] for text in texts if is_english(text)]
    return unit(reader.read(openings).points.sum(axis=0))


def english_span(text: str) -> Offsets | None:
    """All of an English text, or the English side of one that Google has translated."""
    marks = [edge for mark in _TRANSLATION_MARK.finditer(text) for edge in mark.span()]
    edges = [0, *marks, len(text)]
    sides = [
        span for span in zip(edges[::2], edges[1::2], strict=True) if text[slice(*span)].strip()
    ]
    if len(sides) > 1 and "(Original)" not in text:
        # With no mark for it, the original comes first.
        sides.reverse()
    return next((span for span in sides or [(0, 0)] if is_english(text[slice(*span)])), None)


def _placed(segment: Segment, given: str, offsets: Sequence[int]) -> Segment:
    start, end = offsets[segment.start], offsets[segment.end]
    return Segment(start, end, given[start:end], segment.labels, segment.unmatched)


def _checked(seeds: Iterable[Seed]) -> list[Seed]:
    tidy = (
        Seed(readable(seed.text.strip())[0], aspect_name(seed.aspect), seed.sentiment)
        for seed in seeds
    )
    kept = [seed for seed in dict.fromkeys(tidy) if seed.text and seed.aspect]
    if not kept:
        raise InputError(
            "There are no seeds to learn from.",
            Hint(
                "Give {seeds} a table of text, aspect and sentiment, with a few rows for each "
                "aspect."
            ),
        )
    for seed in kept:
        if reason := too_long(seed.text):
            raise InputError(f'Cannot learn from a seed of "{seed.aspect}": {reason}.')
    if (count := len({seed.aspect for seed in kept})) > MAX_ASPECTS:
        raise InputError(
            f"The seeds name {count:,} aspects, and the limit is {MAX_ASPECTS}. Check that the "
            "aspect column holds names, such as food."
        )
    return kept
