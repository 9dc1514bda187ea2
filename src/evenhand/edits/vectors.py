"""Fixed English word vectors, which tell the model about words that its training never met."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_CHARS = 300
_UNIT = 127.0


class Pooled(NamedTuple):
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
        ids = (
            text
            and self._tokenizer.encode(text[:_MOST_CHARS].encode(errors="replace").decode()).ids
        )
        if not ids:
            return Pooled(np.zeros(self.table.shape[1], dtype=np.float32), nan, nan)
        ids = np.array(ids)
        vector = self.table[ids].sum(axis=0, dtype=np.float32) / np.float32(_UNIT * len(ids) ** 0.5)
        kinds = self._kinds[ids].tobytes()
        if not (words := kinds.count(1)):
            return Pooled(vector, nan, nan)
        return Pooled(vector, kinds.count(b"\1\2") / words, 1 + kinds.count(2) / words)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordVectors, (self.vocabulary, self.table)


def similarity(one: Pooled, other: Pooled) -> float:
    """The cosine, or NaN if either text has no word."""
    a, b = one.vector, other.vector
    lengths = float((a * a).sum() * (b * b).sum())
    return float((a * b).sum()) / lengths**0.5 if lengths else nan
