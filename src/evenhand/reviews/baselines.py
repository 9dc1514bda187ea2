"""The published segmenter and nearest-seed labeller, on Word Mover's Distance.

A sentence joins the current segment if its distance to that segment's last sentence is under a
threshold, and each segment takes the label of its nearest seed. The word vectors are distilled from
our encoder, or read from a word2vec or GloVe file.
"""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from math import inf
from typing import IO, Any

import numpy as np

from evenhand.errors import Hint, InputError, require
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from evenhand.learning.metrics import Floats
from evenhand.learning.modelfile import ModelFile
from evenhand.reviews.model.clauses import unit
from evenhand.reviews.model.words import content_words
from evenhand.reviews.records import Label, Seed, Segment
from evenhand.text.encoder import Encoder, Vectors
from evenhand.text.sentences import sentence_spans

METHODS = ("wmd",)
LONGEST_BAG = 1000
"""A solve takes cubic time, so a longer segment is judged by its commonest words."""
KNOWN_SHARE = 0.25
"""How many of a segment's words must be known for it to get a label."""


DISTILLED_WORDS = 8_000
DISTILLED_WIDTH = 128
LEAST_TEXTS = 3
FILE_WORDS = 50_000
"""Kept from the top of a file, where its commonest words are, besides those of the corpus."""
_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 40


@cache
def _solver() -> Any:
    # POT otherwise imports every deep-learning library that is installed, which takes seconds.
    for backend in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    return require("ot.lp.emd_wrap", extra="baselines").emd_c


@dataclass(frozen=True)
class Bag:
    """A text's known words, and each one's share of it."""

    vectors: Floats
    shares: Floats
    telling: bool
    """False for nonsense, in which a stray letter or one word among many happens to be known."""


def _costs(first: Floats, second: Floats) -> Floats:
    """Euclidean distances between unit vectors."""
    return np.sqrt(np.maximum(2 - 2 * first @ second.T, 0))


def _solve(first: Floats, second: Floats, costs: Floats) -> float:
    return float(_solver()(first, second, np.ascontiguousarray(costs), 10_000_000, 1)[1])


class WordSpace:
    """Word Mover's Distance over static word vectors."""

    def __init__(self, words: Sequence[str], vectors: Vectors) -> None:
        self.words, self.vectors = list(words), vectors
        self._rows = dict(zip(words, range(len(vectors)), strict=True))

    def bag(self, text: str) -> Bag | None:
        """None for a text with no known word."""
        words = content_words(text)
        known = Counter(self._rows[word] for word in words if word in self._rows)
        if not known:
            return None
        rows, counts = zip(*known.most_common(LONGEST_BAG), strict=True)
        vectors = self.vectors[list(rows)].astype(float)
        # Scaled again in double precision, or a word would lie 0.0005 from itself.
        vectors /= np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1e-30)
        whole = sum(count for row, count in known.items() if len(self.words[row]) > 1)
        return Bag(vectors, np.array(counts) / sum(counts), whole >= KNOWN_SHARE * len(words))

    def distance(self, first: str, second: str) -> float:
        """Exact. Infinite if either text has no known word."""
        return _distance(self.bag(first), self.bag(second))


def _distance(first: Bag | None, second: Bag | None) -> float:
    if first is None or second is None:
        return inf
    return _solve(first.shares, second.shares, _costs(first.vectors, second.vectors))


class _Seeds:
    """The seeds side by side, so that one product bounds the distance to them all."""

    def __init__(self, space: WordSpace, seeds: Sequence[Seed]) -> None:
        known = [(seed, bag) for seed in seeds if (bag := space.bag(seed.text))]
        if not known:
            raise InputError(
                "The word vectors know no word of any seed.", Hint("Give others to {vectors}.")
            )
        self.seeds, self.bags = [seed for seed, _ in known], [bag for _, bag in known]
        self.vectors = np.concatenate([bag.vectors for bag in self.bags])
        self.shares = np.concatenate([bag.shares for bag in self.bags])
        self.ends = np.cumsum([0, *(len(bag.shares) for bag in self.bags)])

    def nearest(self, bag: Bag) -> tuple[Seed, float]:
        """Solves in order of a lower bound, and stops once no bound can beat the best so far."""
        costs, starts = _costs(bag.vectors, self.vectors), self.ends[:-1]
        # The relaxed distance lets each word go to its nearest; what is left over relaxes likewise.
        outward = np.minimum.reduceat(costs, starts, axis=1)
        left = costs - np.repeat(outward, np.diff(self.ends), axis=1)
        bounds = bag.shares @ outward + np.add.reduceat(left.min(axis=0) * self.shares, starts)
        best = inf, 0
        for at in np.argsort(bounds, kind="stable").tolist():
            if bounds[at] > best[0] + 1e-12:
                break
            part = costs[:, self.ends[at] : self.ends[at + 1]]
            best = min(best, (_solve(bag.shares, self.bags[at].shares, part), at))
        return self.seeds[best[1]], best[0]

    def threshold(self, seed: int) -> float:
        """The distance that best tells pairs of seeds with one label from pairs with two."""
        labels = [(each.aspect, each.sentiment) for each in self.seeds]
        chosen = np.random.default_rng(seed).permutation(len(labels))[:200].tolist()
        pairs = list(itertools.combinations(chosen, 2))
        same = np.array([labels[a] == labels[b] for a, b in pairs], dtype=bool)
        distances = np.array([_distance(self.bags[a], self.bags[b]) for a, b in pairs])
        if same.all() or not same.any():
            return float(np.median(distances)) if pairs else 1.0
        order = np.argsort(distances)
        gains = np.cumsum(np.where(same, 1 / same.sum(), -1 / (~same).sum())[order])
        return float(np.nextafter(distances[order][gains.argmax()], inf))


class WmdLabeller:
    def __init__(self, space: WordSpace, seeds: Sequence[Seed], threshold: float) -> None:
        self.space, self.seeds, self.threshold = space, seeds, threshold

    @classmethod
    def train(
        cls,
        seeds: Sequence[Seed],
        corpus: Sequence[str],
        *,
        vectors: str | os.PathLike[str] | None,
        seed: int,
    ) -> "WmdLabeller":
        _solver()
        if any(each.sentiment is None for each in seeds):
            raise InputError("The wmd method copies its seeds' sentiments. Give every seed one.")
        seeded = {word for each in seeds for word in content_words(each.text)}
        uses = Counter(word for text in set(corpus) for word in set(content_words(text)))
        found = _read_vectors(vectors, seeded | uses.keys()) if vectors else None
        space = WordSpace(*(found or _distil(Encoder.shipped("reviews"), seeded, uses)))
        return cls(space, seeds, _Seeds(space, seeds).threshold(seed))

    @cached_property
    def _seeds(self) -> _Seeds:
        return _Seeds(self.space, self.seeds)

    def segments(self, texts: Sequence[str]) -> list[list[Segment]]:
        return [[self._labelled(text, *run) for run in self._runs(text)] for text in texts]

    def _runs(self, text: str) -> list[tuple[int, int]]:
        sentences = sentence_spans(text, run_ons=True)
        if len(sentences) < 2:
            return sentences
        runs, bags = sentences[:1], [self.space.bag(text[start:end]) for start, end in sentences]
        for (start, end), pair in zip(sentences[1:], itertools.pairwise(bags), strict=True):
            runs.append((runs.pop()[0] if _distance(*pair) < self.threshold else start, end))
        return runs

    def _labelled(self, text: str, start: int, end: int) -> Segment:
        labels: tuple[Label, ...] = ()
        if (bag := self.space.bag(text[start:end])) and bag.telling:
            seed, distance = self._seeds.nearest(bag)
            # Unit vectors lie at most 2 apart. This is a closeness, and no probability.
            labels = (Label(seed.aspect, seed.sentiment or "neutral", round(1 - distance / 2, 4)),)
        return Segment(start, end, text[start:end], labels)

    def parts(self) -> dict[str, Any]:
        return {
            "settings": {"words": self.space.words, "threshold": self.threshold},
            "arrays": {"vectors": self.space.vectors},
        }

    @classmethod
    def from_file(cls, file: ModelFile, seeds: Sequence[Seed]) -> "WmdLabeller":
        space = WordSpace(file.settings["words"], file.arrays["vectors"])
        return cls(space, seeds, float(file.settings["threshold"]))


def _distil(
    encoder: Encoder, seeded: Set[str], uses: Mapping[str, int]
) -> tuple[list[str], Vectors]:
    """Encode each word alone: the encoder's commonest words, the seeds' and the corpus's.

    The encoder gives any letters a vector. So one of the corpus's, whose ``uses`` count texts, is
    a word only if the encoder has it whole or several texts use it.
    """
    numbers = encoder.tokenizer.get_vocab()
    whole = (w for w in sorted(numbers, key=numbers.get) if w.isascii() and content_words(w) == [w])
    used = (word for word, texts in uses.items() if word in numbers or texts >= LEAST_TEXTS)
    own = (word for word in itertools.chain(seeded, used) if len(word) < _LONGEST_WORD)
    words = sorted({*itertools.islice(whole, DISTILLED_WORDS), *own})
    vectors = encoder.embed(words)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -DISTILLED_WIDTH:]
    return words, unit(vectors @ axes)


def _read_vectors(path: str | os.PathLike[str], needed: Set[str]) -> tuple[list[str], Vectors]:
    """A word2vec file, text or binary, or a GloVe file. Of "Tea" and "tea", the first is kept."""
    kept: dict[str, Vectors] = {}
    try:
        for file in unpack_all(path, ReadLog()):
            for word, cells in _entries(file.stream, file.head):
                word = word.lower()
                if word not in kept and (len(kept) < FILE_WORDS or word in needed):
                    kept[word] = np.array(cells, dtype=np.float32)
        vectors = np.stack(list(kept.values()))
        if not vectors.size or not np.isfinite(vectors).all():
            raise ValueError("no numbers")
    except ValueError as error:
        raise InputError(
            f"{path} is not a whole word2vec or GloVe file. Each word must be followed by the "
            "same count of numbers."
        ) from error
    return list(kept), unit(vectors)


def _entries(stream: IO[bytes], head: bytes) -> Iterator[tuple[str, list[bytes] | Vectors]]:
    first, second, *_ = [*head.split(b"\n", 2), b""]
    header = re.fullmatch(rb"(\d+) (\d{1,4})\s*", first)
    width = int(header[2]) if header else len(first.split()) - 1
    if header:
        stream.readline()
    if header and not re.fullmatch(rb"\S+(?:\s+[-+\d.eE]+){%d}\s*" % width, second):
        for _ in range(int(header[1])):
            letters = itertools.takewhile(bytes.__len__, iter(lambda: stream.read(1), b" "))
            word = b"".join(letters).strip().decode(errors="replace")
            yield word, np.frombuffer(stream.read(4 * width), "<f4", width)
        return
    while line := stream.readline(_LONGEST_LINE):
        if line.strip():
            word_bytes, *cells = line.rsplit(None, width)
            yield word_bytes.decode(errors="replace"), cells
