"""Train a labeller on a user's seeds, and say which aspects are weak and what to label next."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, zip_longest
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from evenhand.errors import Hint, InputError
from evenhand.learning.modelfile import Card
from evenhand.reviews.baselines import WmdLabeller
from evenhand.reviews.model.aspects import Aspects, fit_aspects
from evenhand.reviews.model.clauses import NO_OPINION, ClauseReader, Clauses
from evenhand.reviews.model.labeller import THRESHOLD, ClauseLabeller
from evenhand.reviews.model.quotes import Sample
from evenhand.reviews.model.words import english_span, readable
from evenhand.reviews.records import (
    REVIEW_CHARACTERS,
    SENTIMENTS,
    Review,
    Seed,
    Sentiment,
    aspect_name,
    too_long,
)
from evenhand.text.encoder import Vectors
from evenhand.text.language import is_english

CORPUS_REVIEWS = 3000
"""Training reads a random sample of this many reviews. More would change nothing."""
MAX_ASPECTS = 200
MOOD_WEIGHT = 0.5
ENOUGH_SEEDS = 3
OVERLAP_SIMILARITY = 0.85
SUGGESTIONS = 20


class Suggestion(Struct, frozen=True):
    """A segment whose label would teach the labeller most."""

    text: str
    aspects: tuple[str, ...]
    """The aspects that it could not choose between, or none if it seems to fit no aspect."""
    sentiment: Sentiment


class FittedLabeller(NamedTuple):
    card: Card
    seeds: Sequence[Seed]
    labeller: ClauseLabeller | WmdLabeller
    english_only: bool
    worth_labelling: Sequence[Suggestion]


def train(
    corpus: Iterable[Review],
    seeds: Iterable[Seed] | None,
    *,
    method: str,
    vectors: str | os.PathLike[str] | None,
    reader: ClauseReader | None,
    name: str,
    seed: int,
) -> FittedLabeller:
    """See ``ReviewScorer.train``."""
    if vectors and method != "wmd":
        raise InputError(
            "Word vectors are only for the published method.",
            Hint("Try {method}.", {"method": "wmd"}),
        )
    own_seeds: list[Seed] = []
    sample = Sample(CORPUS_REVIEWS, seed)
    for review in corpus:
        if review.text.strip():
            sample.add(readable(review.text[:REVIEW_CHARACTERS])[0])
        if seeds is None:
            own_seeds += [Seed(review.text, *label) for label in review.labels or ()]
    texts, seeds = sample.texts, _checked(own_seeds if seeds is None else seeds)
    english = sum(is_english(each.text) for each in seeds) * 2 > len(seeds)
    warnings = _thin_aspects(seeds)
    suggestions: Sequence[Suggestion] = ()
    labeller: ClauseLabeller | WmdLabeller
    if method == "wmd":
        wmd = WmdLabeller.train(seeds, texts, vectors=vectors, seed=seed)
        labeller, thresholds = wmd, {"distance": wmd.threshold}
    else:
        texts = [text[slice(*span)] for text in texts if (span := english_span(text))]
        reader = reader or ClauseReader.shipped()
        clauses = reader.read(texts)
        labeller, thresholds = _fit(reader, seeds, clauses), {"confidence": THRESHOLD}
        warnings += _overlapping_aspects(labeller.aspects)
        suggestions = _worth_labelling(labeller.aspects, texts, clauses, seeds)
    if not english and not vectors:
        warnings.append(
            "The seeds are not in English, and text that is not gets no label. For another "
            "language, use the method wmd with word vectors in that language."
        )
    aspects = ", ".join(dict.fromkeys(each.aspect for each in seeds))
    card = Card(
        name=name,
        kind="reviews",
        method=method,
        description=f"Labels reviews by sentiment and by these aspects: {aspects}.",
        data=[f"{len(seeds):,} seeds, which the model keeps", f"{len(texts):,} reviews"],
        thresholds=thresholds,
        limits=warnings,
    )
    return FittedLabeller(card, seeds, labeller, english or not vectors, suggestions)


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


def _fit(reader: ClauseReader, seeds: Sequence[Seed], corpus: Clauses) -> ClauseLabeller:
    names = list(dict.fromkeys(seed.aspect for seed in seeds))
    classes = np.array([names.index(seed.aspect) for seed in seeds])
    examples = reader.read([seed.text for seed in seeds])
    aspects = fit_aspects(names, reader.name_points(names), examples, classes, corpus)
    return ClauseLabeller(reader, aspects, _moods(corpus))


def _moods(corpus: Clauses) -> Vectors:
    """The encoder learnt from as much blame as praise. Most corpora lean one way."""
    # The 50 steadies a small corpus, and the bounds leave a clear complaint a complaint.
    counts = corpus.sentiments[:, :2].sum(axis=0) + 50
    odds = ((counts / counts.mean()) ** MOOD_WEIGHT).clip(0.6, 1.4)
    return np.array([*odds, 1, 1], dtype=np.float32)


def _thin_aspects(seeds: Sequence[Seed]) -> list[str]:
    return [
        f'"{aspect}" is thin: it has only {count} seed{"s" * (count > 1)}. '
        f"Give it {ENOUGH_SEEDS} or more."
        for aspect, count in Counter(seed.aspect for seed in seeds).items()
        if count < ENOUGH_SEEDS
    ]


def _overlapping_aspects(aspects: Aspects) -> list[str]:
    similarities = aspects.centres @ aspects.centres.T
    return [
        f'"{first}" and "{second}" overlap: their seeds say much the same. '
        "Merge them, or add seeds that tell them apart."
        for (a, first), (b, second) in combinations(enumerate(aspects.names), 2)
        if similarities[a, b] > OVERLAP_SIMILARITY
    ]


def _worth_labelling(
    aspects: Aspects, texts: Sequence[str], corpus: Clauses, seeds: Sequence[Seed]
) -> list[Suggestion]:
    """Clear opinions whose aspect is in doubt, taken in turn from each kind of doubt."""
    if not corpus.spans:
        return []
    weights = corpus.opinions[:, None]
    shares = np.add.reduceat(aspects.shares(corpus) * weights, corpus.firsts)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    moods = np.add.reduceat(corpus.sentiments[:, :NO_OPINION], corpus.firsts).argmax(axis=1)
    # A clause of many phrases may hold two aspects, and so would make a poor seed.
    phrases = np.diff(corpus.firsts, append=len(corpus.points))
    clear = np.maximum.reduceat(corpus.opinions, corpus.firsts) / phrases
    doubt = (1 - shares[:, :-1].max(axis=1)) * clear
    seen = {seed.text.lower() for seed in seeds}
    groups: dict[frozenset[str], list[Suggestion]] = {}
    for at in np.argsort(-doubt, kind="stable")[: 20 * SUGGESTIONS].tolist():
        text = texts[corpus.owners[at]][slice(*corpus.spans[at])]
        if 3 <= len(text.split()) <= 30 and text.lower() not in seen:
            seen.add(text.lower())
            fits = shares[at].argmax() < len(aspects.names)
            rivals = tuple(aspects.names[a] for a in np.argsort(-shares[at, :-1])[: 2 * fits])
            suggestion = Suggestion(text, rivals, SENTIMENTS[moods[at]])
            groups.setdefault(frozenset(rivals), []).append(suggestion)
    in_turn = zip_longest(*sorted(groups.values(), key=len, reverse=True))
    return list(filter(None, chain.from_iterable(in_turn)))[:SUGGESTIONS]
