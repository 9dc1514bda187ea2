"""The sentence encoder: a small transformer, run as int8 ONNX."""

from __future__ import annotations

import hashlib
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evenhand import registry
from evenhand.cores import cores
from evenhand.errors import ModelError

Vectors = NDArray[np.float32]
T = TypeVar("T")

WINDOW_TOKENS = 254
"""A longer text is read in equal windows of at most this many tokens."""
TOKENS_A_RUN = 512
TEXTS_AT_ONCE = 2048
"""How many texts are held as tokens, to find those of one length."""

pulse: ContextVar[Callable[[], None]] = ContextVar("pulse", default=lambda: None)
"""Called before each window. Whoever set it can watch long work, and raise to give it up."""


@dataclass(frozen=True)
class Encoding:
    """One text as the encoder read it."""

    vectors: Vectors
    """One row a token, without the start and end markers."""
    offsets: NDArray[np.int64]
    """Each token's start and end, in characters."""
    mean: Vectors
    """The mean of all tokens, markers included. It is not scaled to unit length."""

    def pool(self, spans: Sequence[tuple[int, int]]) -> Vectors:
        """The mean of the tokens that start in each span; zeros for a span with no token."""
        pooled = np.zeros((len(spans), self.mean.size), dtype=np.float32)
        bounds = np.searchsorted(self.offsets[:, 0], np.reshape(spans, (-1, 2)))
        for row, (first, last) in zip(pooled, bounds, strict=True):
            if last > first:
                row[:] = np.add.reduce(self.vectors[first:last]) / int(last - first)
        return pooled


@dataclass(frozen=True)
class _Tokens:
    text: str
    ids: NDArray[np.int64]
    offsets: NDArray[np.int64]


class Encoder:
    """Turns texts into vectors.

    Texts of one length run together, with no padding and under fixed int8 scales, so a text's
    vectors are the same, to the bit, in any batch. A graph that finds its scales as it runs takes
    one text at a time, for the same reason.
    """

    def __init__(self, data: bytes) -> None:
        """``data`` is an ONNX graph from ``training/export.py``, with its tokenizer inside."""
        self.data = data

    @staticmethod
    @cache
    def shipped(name: str) -> Encoder:
        """One of the package's encoders, loaded once a process."""
        return Encoder(registry.shipped("*.onnx")[f"{name}.onnx"].read_bytes())

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Every text has its own length, so a memory plan would be made once and never reused.
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            return onnxruntime.InferenceSession(self.data, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise ModelError("The model's encoder is damaged. Copy or train it again.") from error

    @cached_property
    def tokenizer(self) -> Any:
        """The ``tokenizers.Tokenizer`` that the encoder was trained with."""
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self._session.get_modelmeta().custom_metadata_map["tokenizer"])

    @property
    def width(self) -> int:
        return int(self._session.get_outputs()[0].shape[-1])

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Each text's token vectors. They take 1.5 kB a token: for many texts, use ``reduce``."""
        return self.reduce(texts, lambda _, encoding: encoding)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row a text: the mean of its tokens, not scaled to unit length."""
        means = self.reduce(texts, lambda _, encoding: encoding.mean)
        return np.array(means, dtype=np.float32).reshape(len(texts), self.width)

    def reduce(self, texts: Sequence[str], keep: Callable[[str, Encoding], T]) -> list[T]:
        """``keep(text, encoding)`` for each text. A repeated text is encoded once."""
        distinct = list(dict.fromkeys(texts))
        by_text: dict[str, T] = {}

        def run(group: Sequence[_Tokens]) -> None:
            for each, encoding in zip(group, self._encode(group), strict=True):
                by_text[each.text] = keep(each.text, encoding)

        for at in range(0, len(distinct), TEXTS_AT_ONCE):
            _each(run, self._groups(distinct[at : at + TEXTS_AT_ONCE]))
        return [by_text[text] for text in texts]

    def _groups(self, texts: Sequence[str]) -> list[list[_Tokens]]:
        """The texts that can run together, longest first so that the cores finish together."""
        by_length: dict[int, list[_Tokens]] = {}
        for text in texts:
            # A lone surrogate cannot reach the tokenizer; "?" takes its place and keeps offsets.
            found = self.tokenizer.encode(text.encode(errors="replace").decode())
            offsets = np.fromiter(chain.from_iterable(found.offsets), np.int64).reshape(-1, 2)[1:-1]
            tokens = _Tokens(text, np.array(found.ids, dtype=np.int64), offsets)
            by_length.setdefault(len(tokens.ids), []).append(tokens)
        room = 0 if self._session.get_inputs()[0].shape[0] == 1 else TOKENS_A_RUN
        groups = []
        for length, alike in sorted(by_length.items(), reverse=True):
            size = max(1, room // length)
            groups += [alike[at : at + size] for at in range(0, len(alike), size)]
        return groups

    def _encode(self, group: Sequence[_Tokens]) -> list[Encoding]:
        ids = np.stack([each.ids for each in group])
        start, words, end = ids[:, :1], ids[:, 1:-1], ids[:, -1:]
        count = words.shape[1] or 1
        size = -(-count // -(-count // WINDOW_TOKENS))
        windows = [
            self._window(np.hstack([start, words[:, at : at + size], end]))
            for at in range(0, count, size)
        ]
        vectors = np.concatenate([window[:, 1:-1] for window in windows], axis=1)
        means = np.concatenate(windows, axis=1).mean(axis=1)
        return [Encoding(vectors[at], each.offsets, means[at]) for at, each in enumerate(group)]

    def _window(self, ids: NDArray[np.int64]) -> Any:
        pulse.get()()
        return self._session.run(None, {"ids": ids})[0]

    def __reduce__(self) -> tuple[type[Encoder], tuple[bytes]]:
        return Encoder, (self.data,)


def _each(function: Callable[[T], None], jobs: Sequence[T]) -> None:
    """The caller works too, and so gets on while the pool is busy with another's jobs."""
    left = iter(jobs)

    def work() -> None:
        for job in left:
            function(job)

    more = range(min(cores(), len(jobs)) - 1)
    helpers = [_pool(os.getpid()).submit(copy_context().run, work) for _ in more]
    try:
        work()
    finally:
        deque(left, maxlen=0)
        started = [helper for helper in helpers if not helper.cancel()]
    for helper in started:
        helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but none of its threads."""
    return ThreadPoolExecutor(cores(), thread_name_prefix="encoder")
