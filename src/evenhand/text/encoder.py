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
                row[:] = self.vectors[first:last].mean(axis=0)
        return pooled


class Encoder:
    """Turns texts into vectors.

    Each text runs alone, with the cores shared among texts. Int8 arithmetic scales by everything in
    a run, so this is what keeps a text's vectors the same, to the bit, in any batch.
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
        self.tokenizer  # noqa: B018 - loaded here, or the threads would each load their own

        def one(text: str) -> T:
            return keep(text, self._encode(text))

        by_text = _each(one, distinct)
        return [by_text[text] for text in texts]

    def _encode(self, text: str) -> Encoding:
        # A lone surrogate cannot reach the tokenizer; "?" takes its place and keeps the offsets.
        tokens = self.tokenizer.encode(text.encode(errors="replace").decode())
        start, *ids, end = tokens.ids
        size = -(-len(ids) // -(-len(ids) // WINDOW_TOKENS)) if ids else 1
        windows = [
            self._window([start, *ids[at : at + size], end]) for at in range(0, len(ids) or 1, size)
        ]
        return Encoding(
            vectors=np.concatenate([window[1:-1] for window in windows]),
            offsets=np.array(tokens.offsets[1:-1], dtype=np.int64).reshape(-1, 2),
            mean=np.concatenate(windows).mean(axis=0),
        )

    def _window(self, ids: list[int]) -> Any:
        pulse.get()()
        return self._session.run(None, {"ids": np.array([ids], dtype=np.int64)})[0][0]

    def __reduce__(self) -> tuple[type[Encoder], tuple[bytes]]:
        return Encoder, (self.data,)


def _each(function: Callable[[str], T], texts: Sequence[str]) -> dict[str, T]:
    """The caller works too, and so gets on while the pool is busy with another's texts."""
    results: dict[str, T] = {}
    left = iter(texts)

    def work() -> None:
        for text in left:
            results[text] = function(text)

    more = range(min(cores(), len(texts)) - 1)
    helpers = [_pool(os.getpid()).submit(copy_context().run, work) for _ in more]
    try:
        work()
    finally:
        deque(left, maxlen=0)
        started = [helper for helper in helpers if not helper.cancel()]
    for helper in started:
        helper.result()
    return results


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but none of its threads."""
    return ThreadPoolExecutor(cores(), thread_name_prefix="encoder")
