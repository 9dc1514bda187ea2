"""Fixed English word vectors, which tell the model about words that its training never met."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_CHARS = 300
_UNIT = 127.0

Tokens = NDArray[np.uint32]


class Pooled(NamedTuple):
    tokens: Tokens
    vector: NDArray[np.float32]
    """Zero if the text has no word."""
    unknown_share: float
    """The share of words that are not in the vocabulary."""
    pieces_a_word: float


@dataclass(frozen=True)
class WordVectors:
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
        text = text[:_MOST_CHARS].encode(errors="replace").decode()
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
