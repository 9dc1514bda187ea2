"""What a labeller's trainer should hear: which aspects are weak, and what to label next."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations, zip_longest

import numpy as np
from msgspec import Struct

from evenhand.reviews.model.aspects import Aspects
from evenhand.reviews.model.clauses import NO_OPINION, Clauses
from evenhand.reviews.records import SENTIMENTS, Seed, Sentiment

ENOUGH_SEEDS = 3
OVERLAP_SIMILARITY = 0.85
SUGGESTIONS = 20


class Suggestion(Struct, frozen=True):
    """A segment whose label would teach the labeller most."""

    text: str
    aspects: tuple[str, ...]
    """The aspects that it could not choose between, or none if it seems to fit no aspect."""
    sentiment: Sentiment


def thin_aspects(seeds: Sequence[Seed]) -> list[str]:
    return [
        f'"{aspect}" is thin: it has only {count} seed{"s" * (count > 1)}. '
        f"Give it {ENOUGH_SEEDS} or more."
        for aspect, count in Counter(seed.aspect for seed in seeds).items()
        if count < ENOUGH_SEEDS
    ]


def overlapping_aspects(aspects: Aspects) -> list[str]:
    similarities = aspects.centres @ aspects.centres.T
    return [
        f'"{first}" and "{second}" overlap: their seeds say much the same. '
        "Merge them, or add seeds that tell them apart."
        for (a, first), (b, second) in combinations(enumerate(aspects.names), 2)
        if similarities[a, b] > OVERLAP_SIMILARITY
    ]


def worth_labelling(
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
