"""Hashed character n-grams, from which a linear model learns the wording of any language."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BUCKETS = 1 << 18
MOST_CHARS = 500
_SHIFT = 14
_LONGEST = 5
_MIX = np.uint32(0x9E3779B1)

Buckets = NDArray[np.uint32]


def hash_ngrams(text: str) -> Buckets:
    """The bucket of every n-gram. Column i holds those that start just before character i."""
    padded = f" {text[:MOST_CHARS].lower()} " + "\0" * (_LONGEST - 1)
    codes = np.frombuffer(padded.encode("utf-32-le", "replace"), dtype=np.uint32)
    count = len(codes) - _LONGEST + 1
    hashes = np.empty((_LONGEST, count), dtype=np.uint32)
    running: Any = np.uint32(1)
    for n in range(_LONGEST):
        running = hashes[n] = (running ^ codes[n : n + count]) * _MIX
    hashes >>= _SHIFT
    return hashes


def distinct(hashes: Buckets) -> Buckets:
    """Each bucket once, so that repeating a word adds nothing."""
    ordered = np.sort(hashes, axis=None)
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1]))


def ngram_matrix(texts: Sequence[str]) -> Any:
    """A sparse matrix whose rows have unit length, or are empty for an empty text."""
    from scipy.sparse import csr_matrix

    rows = [distinct(hash_ngrams(text))[: None if text else 0] for text in texts]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes)
    layout = values, np.concatenate(rows), np.append(0, sizes.cumsum())
    return csr_matrix(layout, shape=(len(rows), BUCKETS))
