"""Learn where a user's aspects lie among the phrases, from seeds, names and unlabelled reviews."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.reviews.clauses import Clauses, dot, softmax, unit
from evenhand.text.encoder import Vectors

SCALE = 14.0
"""From similarities to logits, as in the encoder's training."""
NAME_WEIGHT = 2.0
"""An aspect's name counts as this many seeds."""
NO_ASPECT_SIMILARITY = 0.3
"""A phrase that is no closer than this to any aspect more likely fits none."""
PRIOR_WEIGHT = 0.7
_FOCUS = 10.0
_ROUNDS = 3


@dataclass(frozen=True)
class Aspects:
    names: tuple[str, ...]
    centres: Vectors
    """One row an aspect, of unit length."""
    biases: Vectors
    """Raises the aspects that the corpus speaks of most."""

    def shares(self, points: Vectors) -> Vectors:
        """The probability that each phrase is about each aspect, and last, about none of them."""
        logits = SCALE * dot(points, self.centres) + self.biases
        none = np.full((len(points), 1), SCALE * NO_ASPECT_SIMILARITY, dtype=np.float32)
        return softmax(np.hstack([logits, none]))


def seed_points(seeds: Clauses, classes: NDArray[np.int64], named: Vectors) -> Vectors:
    """One point a seed, from the part of it that is about its aspect.

    People pick whole sentences as seeds, and "lovely view, rude staff" may be given for either. So
    a phrase counts by how near it lies to its aspect's name and other seeds.
    """
    owners = seeds.by_phrase(seeds.owners)
    weights = opinions = seeds.opinions + 0.05
    for _ in range(_ROUNDS):
        shares = weights / np.bincount(owners, weights)[owners]
        points = _sums(shares[:, None] * seeds.points, owners, len(classes))
        others = _sums(points, classes, len(named))[classes] - points + NAME_WEIGHT * named[classes]
        weights = opinions * np.exp(_FOCUS * (unit(others)[owners] * seeds.points).sum(axis=1))
    return points


def fit_aspects(
    names: Sequence[str],
    named: Vectors,
    seeds: Vectors,
    classes: NDArray[np.int64],
    corpus: Clauses,
) -> Aspects:
    """``named`` is each name's point, ``seeds`` each seed's, and ``classes`` each seed's aspect."""
    centres = unit(_sums(seeds, classes, len(names)) + NAME_WEIGHT * named)
    logits, biases = SCALE * corpus.points @ centres.T, np.zeros(len(names), dtype=np.float32)
    for _ in range(_ROUNDS + 1):
        # Seeds come in equal numbers, which opinions do not. The 10 steadies a small corpus.
        counts = corpus.opinions @ softmax(logits + biases) + 10
        biases = PRIOR_WEIGHT * np.log(counts / counts.mean())
    return Aspects(tuple(names), centres, biases)


def _sums(rows: Vectors, groups: NDArray[np.int64], count: int) -> Vectors:
    sums = np.zeros((count, rows.shape[1]), dtype=np.float32)
    np.add.at(sums, groups, rows)
    return sums
