"""Fixed word vectors, and linear models on an edit's words, whose findings the trees then read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.model.features import AnalysedEdit
from evenhand.learning.metrics import Floats

SIDES = ("inserted", "removed")
NGRAM_HEADS = {
    "wording": "inserted",
    "summary": "summary",
    "section": "section",
    "outline": "outline",
}
"""Each n-gram head, and the text that it is fitted on."""
_NOTES = {"summary": "summary.wording", "section": "summary.section", "outline": "change.outline"}
_WINDOW_CHARS = 12

BUCKETS = 1 << 18
HASHED_CHARS = 500
_SHIFT = 14
_LONGEST = 5
_MIX = np.uint32(0x9E3779B1)

_POOLED_CHARS = 300
_UNIT = 127.0

Rows = NDArray[np.uint32]
"""Places among a head's weights: word pieces, or the buckets of n-grams."""


class Pooled(NamedTuple):
    tokens: Rows
    vector: NDArray[np.float32]
    """Zero if the text has no word."""
    unknown_share: float
    """The share of words that are not in the vocabulary."""
    pieces_a_word: float


@dataclass(frozen=True)
class WordVectors:
    """Of English. They tell the model about words that its training never met."""

    vocabulary: NDArray[np.uint8]
    """WordPiece tokens as UTF-8, one a line."""
    table: NDArray[np.int8]
    """One row a token."""

    @cached_property
    def _tokens(self) -> list[str]:
        return self.vocabulary.tobytes().decode().split("\n")

    @cached_property
    def _kinds(self) -> NDArray[np.int8]:
        """1 for a token that starts a word, 2 for one that continues it, 0 for any other."""
        kinds = [2 if token.startswith("##") else token.isalpha() for token in self._tokens]
        return np.array(kinds, dtype=np.int8)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        ids = {token: at for at, token in enumerate(self._tokens)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]", max_input_chars_per_word=60))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer

    def check(self) -> "WordVectors":
        """Raise ValueError unless the table fits the vocabulary."""
        if (
            self.table.ndim != 2
            or len(self.table) != len(self._tokens)
            or "[UNK]" not in self._tokens
        ):
            raise ValueError("the word vectors do not fit their vocabulary")
        return self

    def pool(self, text: str) -> Pooled:
        # A lone surrogate cannot reach the tokenizer.
        text = text[:_POOLED_CHARS].encode(errors="replace").decode()
        tokens = np.array(self._tokenizer.encode(text).ids if text else [], dtype=np.uint32)
        total = self.table.take(tokens, axis=0).sum(axis=0, dtype=np.float32)
        # Over the root of their count, so that texts of any length have like vectors.
        vector = total / np.float32(_UNIT * max(len(tokens), 1) ** 0.5)
        kinds = self._kinds.take(tokens).tobytes()
        if not (words := kinds.count(1)):
            return Pooled(tokens, vector, nan, nan)
        return Pooled(tokens, vector, kinds.count(b"\1\2") / words, 1 + kinds.count(2) / words)

    def along(self, direction: NDArray[Any]) -> NDArray[np.float32]:
        """How far each token's vector points in a direction."""
        return (self.table @ direction.astype(np.float32) / _UNIT).astype(np.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordVectors, (self.vocabulary, self.table)


def similarity(one: Pooled, other: Pooled) -> float:
    """The cosine, or NaN if either text has no word."""
    a, b = one.vector, other.vector
    lengths = float((a * a).sum() * (b * b).sum())
    return float((a * b).sum()) / lengths**0.5 if lengths else nan


class Clues(NamedTuple):
    """One edit as the default model takes it."""

    values: dict[str, float]
    texts: dict[str, str]
    foreign: tuple[str, ...]
    """The names of the texts that are not in English."""
    tokens: dict[str, Rows]
    """Each side's word pieces. A side that is not in English has none."""

    def text(self, name: str, *, english_only: bool) -> str:
        return "" if english_only and name in self.foreign else self.texts[name]


def gather_clues(analysed: AnalysedEdit, vectors: WordVectors) -> Clues:
    sides = dict(zip(SIDES, (analysed.inserted, analysed.removed), strict=True))
    pooled = {name: vectors.pool(side.wording.text * side.english) for name, side in sides.items()}
    worded = any(side.english and side.words for side in sides.values())
    topic = vectors.pool(analysed.topic * worded)
    inserted, removed = pooled.values()
    values = analysed.values | {
        "change.same_meaning": similarity(inserted, removed),
        "change.pieces_a_word": inserted.pieces_a_word - removed.pieces_a_word,
    }
    for name, each in pooled.items():
        values[f"{name}.on_topic"] = similarity(each, topic)
        values[f"{name}.unknown_words"] = each.unknown_share
        values[f"{name}.pieces_a_word"] = each.pieces_a_word
    texts = {name: side.wording.text[:HASHED_CHARS] for name, side in sides.items()}
    texts |= {"summary": analysed.summary.text, "section": analysed.summary.section}
    texts["outline"] = analysed.outline
    foreign = tuple(name for name, side in sides.items() if not side.english)
    return Clues(
        values,
        texts,
        (*foreign, "summary", "section") if foreign else (),
        {name: each.tokens for name, each in pooled.items()},
    )


@dataclass(frozen=True)
class Heads:
    weights: Mapping[str, NDArray[np.float16]]
    """By head, with its intercept last. "meaning" weighs word pieces, and the rest n-grams."""
    english_only: bool

    def read(self, clues: Clues) -> dict[str, float]:
        """The heads' log-odds, or NaN where there is no text that they can read."""
        found = {}
        # Removed text goes through the heads that were fitted on inserted text: taking out what
        # would be damage to put in is a repair. The worst stretch counts apart from the whole, or
        # a long and sober text would drown a rude word.
        for side in SIDES:
            text = clues.text(side, english_only=self.english_only)
            found[f"{side}.wording"], found[f"{side}.worst_wording"] = self._wording(text)
            found[f"{side}.meaning"], found[f"{side}.worst_meaning"] = self._meaning(
                clues.tokens[side]
            )
        for name in ("wording", "meaning"):
            found[f"change.gained_{name}"] = found[f"inserted.{name}"] - found[f"removed.{name}"]
        for head, column in _NOTES.items():
            text = clues.text(head, english_only=self.english_only)
            found[column] = self._total(head, distinct(hash_ngrams(text))) if text else nan
        return found

    def weigh_characters(self, text: str) -> Floats:
        """How damaging the wording is at each of a text's first characters."""
        return self._by_character(hash_ngrams(text))

    def _by_character(self, hashes: Rows) -> Floats:
        weights: Floats = self.weights["wording"].take(hashes).sum(axis=0, dtype=float)
        return weights

    def _wording(self, text: str) -> tuple[float, float]:
        if not text:
            return nan, nan
        hashes = hash_ngrams(text)
        totals = self._by_character(hashes).cumsum()
        window = min(_WINDOW_CHARS, len(totals) - 1)
        worst = (totals[window:] - totals[:-window]).max()
        return self._total("wording", distinct(hashes)), float(worst)

    def _meaning(self, tokens: Rows) -> tuple[float, float]:
        if not len(tokens):
            return nan, nan
        return self._total("meaning", tokens), float(self.weights["meaning"].take(tokens).max())

    def _total(self, head: str, rows: Rows) -> float:
        weights = self.weights[head]
        return float(weights.take(rows).sum(dtype=float) / len(rows) ** 0.5) + float(weights[-1])

    def check(self, vectors: WordVectors) -> "Heads":
        """Raise ValueError unless every head has a weight for all that it can meet."""
        sizes = dict.fromkeys(NGRAM_HEADS, BUCKETS) | {"meaning": len(vectors.table)}
        if any(self.weights[name].shape != (size + 1,) for name, size in sizes.items()):
            raise ValueError("a head has the wrong size")
        return self


def hash_ngrams(text: str) -> Rows:
    """The bucket of every n-gram. Column i holds those that start just before character i."""
    padded = f" {text[:HASHED_CHARS].lower()} " + "\0" * (_LONGEST - 1)
    codes = np.frombuffer(padded.encode("utf-32-le", "replace"), dtype=np.uint32)
    count = len(codes) - _LONGEST + 1
    hashes = np.empty((_LONGEST, count), dtype=np.uint32)
    running: Any = np.uint32(1)
    for n in range(_LONGEST):
        running = hashes[n] = (running ^ codes[n : n + count]) * _MIX
    hashes >>= _SHIFT
    return hashes


def distinct(hashes: Rows) -> Rows:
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
