"""Learn where a user's aspects lie among the phrases, from seeds, names and unlabelled reviews."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.calibration import softmax
from evenhand.reviews.model.clauses import Clauses, dot, unit
from evenhand.text.encoder import Vectors

SCALE = 12.0
"""From similarities to logits."""
NAME_WEIGHT = 2.0
"""An aspect's name counts as this many seeds."""
NO_ASPECT_SIMILARITY = 0.35
"""A phrase that is no closer than this to any aspect more likely fits none."""
PRIOR_WEIGHT = 0.7
WORD_WEIGHT = 0.8
SEED_USES = 6.0
"""A seed's words count as this many uses in the corpus."""
CLAUSE_SHARE = 0.25
"""How much of a phrase's logits come from its whole clause."""
_FOCUS = 10.0
_ROUNDS = 3


@dataclass(frozen=True)
class Aspects:
    names: tuple[str, ...]
    centres: Vectors
    """One row an aspect, of unit length."""
    biases: Vectors
    """Raises the aspects that the corpus speaks of most."""
    words: Mapping[str, int]
    """Each word's row of ``leanings``."""
    leanings: Vectors
    """How much a word speaks for each aspect. It learns what the encoder never met: a product's
    name, a trade's jargon."""

    def logits(self, clauses: Clauses) -> Vectors:
        logits = SCALE * dot(clauses.points, self.centres) + self.biases
        for logit, words in zip(logits, clauses.words, strict=True):
            if rows := [self.words[word] for word in words if word in self.words]:
                logit += self.leanings[rows].sum(axis=0) / len(words) ** 0.5
        return logits

    def shares(self, clauses: Clauses) -> Vectors:
        """The probability that each phrase is about each aspect, and last, about none of them."""
        logits, weights = self.logits(clauses), clauses.opinions[:, None] + 0.01
        sums, totals = (np.add.reduceat(x, clauses.firsts) for x in (logits * weights, weights))
        logits += CLAUSE_SHARE * (clauses.by_phrase(sums / totals) - logits)
        none = np.full((len(logits), 1), SCALE * NO_ASPECT_SIMILARITY, dtype=np.float32)
        shares: Vectors = softmax(np.hstack([logits, none]))
        return shares


def fit_aspects(
    names: Sequence[str],
    named: Vectors,
    seeds: Clauses,
    classes: NDArray[np.int64],
    corpus: Clauses,
) -> Aspects:
    """``named`` is each name's point, and ``classes`` each seed's aspect."""
    owners = seeds.by_phrase(seeds.owners).astype(np.int64)
    seeded = np.eye(len(names), dtype=np.float32)[classes[owners]]
    seeded *= _focus(seeds, owners, classes, named)[:, None]
    centres = unit(seeded.T @ seeds.points + NAME_WEIGHT * named)
    aspects = Aspects(tuple(names), centres, np.zeros(len(names), np.float32), {}, centres[:0, :0])
    logits, biases = aspects.logits(corpus), aspects.biases
    for _ in range(_ROUNDS + 1):
        # Seeds come in equal numbers, which opinions do not. The 10 steadies a small corpus.
        counts = corpus.opinions @ softmax(logits + biases) + 10
        biases = PRIOR_WEIGHT * np.log(counts / counts.mean())
    guessed = softmax(logits + biases) * corpus.opinions[:, None]
    words, leanings = _leanings(
        corpus.words + seeds.words, np.vstack([guessed, SEED_USES * seeded])
    )
    return replace(aspects, biases=biases, words=words, leanings=leanings)


def _focus(
    seeds: Clauses, owners: NDArray[np.int64], classes: NDArray[np.int64], named: Vectors
) -> Vectors:
    """Each phrase's share of its seed.

    People pick whole sentences as seeds, and "lovely view, rude staff" may be given for either. So
    a phrase counts by how near it lies to its aspect's name and other seeds.
    """
    weights = opinions = seeds.opinions + 0.05
    for _ in range(_ROUNDS):
        shares = weights / np.bincount(owners, weights)[owners]
        points = _sums(shares[:, None] * seeds.points, owners, len(classes))
        others = _sums(points, classes, len(named))[classes] - points + NAME_WEIGHT * named[classes]
        weights = opinions * np.exp(_FOCUS * (unit(others)[owners] * seeds.points).sum(axis=1))
    return np.asarray(shares, dtype=np.float32)


def _leanings(phrases: list[list[str]], shares: Vectors) -> tuple[dict[str, int], Vectors]:
    """Naive Bayes on the words that recur, with each phrase's share of each aspect as its label."""
    uses = Counter(word for words in phrases for word in words)
    rows = {word: row for row, word in enumerate(sorted(w for w in uses if uses[w] > 2))}
    counts = np.zeros((len(rows), shares.shape[1]), dtype=np.float32)
    for words, share in zip(phrases, shares, strict=True):
        counts[[rows[word] for word in words if word in rows]] += share
    priors = (shares.sum(axis=0) + 1) / (shares.sum() + shares.shape[1])
    smoothed = (counts + 3 * priors) / (counts.sum(axis=1, keepdims=True) + 3)
    return rows, WORD_WEIGHT * np.log(smoothed / priors)


def _sums(rows: Vectors, groups: NDArray[np.int64], count: int) -> Vectors:
    sums = np.zeros((count, rows.shape[1]), dtype=np.float32)
    np.add.at(sums, groups, rows)
    return sums
