"""Static word vectors: distilled from our encoder, or read from a word2vec or GloVe file."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Set
from typing import IO

import numpy as np

from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from evenhand.reviews.model.clauses import unit
from evenhand.reviews.model.words import content_words
from evenhand.text.encoder import Encoder, Vectors

DISTILLED_WORDS = 8_000
DISTILLED_WIDTH = 128
LEAST_TEXTS = 3
FILE_WORDS = 50_000
"""Kept from the top of a file, where its commonest words are, besides those of the corpus."""
_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 40


def distil(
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


def read_vectors(path: str | os.PathLike[str], needed: Set[str]) -> tuple[list[str], Vectors]:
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
