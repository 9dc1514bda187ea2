"""A best-first search of an outline, by a language model's costs."""

import heapq
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evenhand.reviews.writing.outline import Outline, SentenceStart, spaced

Logits = NDArray[np.float32]
Round = Generator[list[int], Logits, None]
"""Yields the tokens of a sentence so far, and is sent the model's scores for the next token."""

_STAY = 2.5
"""How much dearer than the cheapest fork a path may grow before it is left, in nats."""
_PROGRESS = 0.5
"""What a word of the notes is expected to cost, so that long paths compare with short ones."""


@dataclass(frozen=True, order=True)
class _Node:
    cost: float
    path: SentenceStart = field(compare=False)
    tokens: list[int] = field(compare=False)


class Search:
    """A model goes on faster than it starts again, so this keeps to one path while it can."""

    def __init__(self, outline: Outline, encode: Callable[[str], list[int]]) -> None:
        self._outline, self._encode = outline, encode
        self._forks = [_Node(0.0, SentenceStart(), [])]
        self._found: list[_Node] = []

    @property
    def sentences(self) -> list[str]:
        """The last round's, best first."""
        return [node.path.text for node in sorted(self._found)]

    def round(self, spare_steps: int) -> Round:
        """Follow one path to its end, then forks that may beat it while ``spare_steps`` last."""
        self._found, best, first = [], math.inf, True
        while self._forks and self._forks[0].cost < best and spare_steps > 0:
            node: _Node | None = heapq.heappop(self._forks)
            while node and not node.path.finished and node.cost < best + _STAY:
                node = self._expand(node, (yield node.tokens))
                spare_steps -= not first
                if node and self._is_outdone(node) and spare_steps > len(node.path.said):
                    spare_steps -= len(node.path.said)
                    node = heapq.heappushpop(self._forks, node)
            if node and node.path.finished:
                self._found.append(node)
                best = min(best, node.cost)
            first = False

    def _is_outdone(self, node: _Node) -> bool:
        return any(node.cost > fork.cost + _STAY for fork in self._forks[:1])

    def _expand(self, node: _Node, logits: Logits) -> _Node | None:
        """The cheapest next step. The others are kept as forks."""
        total = float(logits.max() + np.log(np.exp(logits - logits.max()).sum()))
        children = []
        for path in self._outline.following(node.path):
            # A word's first token decides it, since the outline leaves the rest no choice.
            tokens = self._encode(spaced(path.said[-1]))
            cost = total - float(logits[tokens[0]]) - _PROGRESS * (path.noted - node.path.noted)
            children.append(_Node(node.cost + cost, path, node.tokens + tokens))
        children.sort()
        for child in children[1:]:
            heapq.heappush(self._forks, child)
        return children[0] if children else None
