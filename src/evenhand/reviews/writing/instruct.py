"""The default proposer: a small instruction model, shown a few examples, searches an outline."""

import heapq
import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from evenhand.cores import cores
from evenhand.errors import ModelError, require
from evenhand.reviews.writing import download, general
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.outline import Outline, SentenceStart, spaced
from evenhand.reviews.writing.records import TONES
from evenhand.reviews.writing.revision import cheapest, revised

_REQUEST = "Write each reviewer's notes as one full sentence. Keep every word and add no facts."
# Every token here slows every step, so each example shows a different kind of note.
_EXAMPLES = """\
Notes (bad room): shower cold towels thin
Review: The shower was cold and the towels were thin.
Notes (good price): $30 including breakfast
Review: It was $30, including breakfast.
Notes (bad staff): queued 2 hours, no explanation
Review: I queued for 2 hours and there was no explanation.
Notes (bad staff): asked twice for our keys
Review: We asked twice for our keys.
Notes (good food): peach tart
Review: The peach tart was great.
Notes (good staff): Sam carried our bags, very kind
Review: Sam carried our bags and was very kind.
Notes (good room): big windows, soft chairs
Review: There were big windows and soft chairs.
Notes (bad staff): lost my coat, didn't call back
Review: They lost my coat and didn't call back.
Notes (good location): close to beach
Review: It is close to the beach.
Notes (bad design): flimsy hinge
Review: The hinge is flimsy.
Notes (bad app): freezes after update
Review: It freezes after the update.
Notes (good price): cheap tickets on Mondays
Review: They have cheap tickets on Mondays.
Notes (bad overall experience): total mess, won't return
Review: It was a total mess and I won't return.
"""
_SPARE_STEPS = (6, 24)
"""For each round, the model's steps that may go on other paths than the first."""
_MOST_THREADS = 8
_STAY = 2.5
"""How much dearer than the cheapest fork a path may grow before it is left, in nats."""
_PROGRESS = 0.5
"""What a word of the notes is expected to cost, so that long paths compare with short ones."""

Logits = NDArray[np.float32]
Round = Generator[list[int], Logits, None]
"""Yields the tokens of a sentence so far, and is sent the model's scores for the next token."""


class InstructionModel:
    """Safe to share among threads."""

    def __init__(self, base: str | None = None) -> None:
        base = base or download.DEFAULT_BASE
        engine = require("ctranslate2", extra="write")
        folder = download.converted(base)
        try:
            self._model = engine.Generator(
                str(folder), compute_type="int8", intra_threads=min(cores(), _MOST_THREADS)
            )
            self._tokenizer = Tokenizer.from_file(str(folder / download.TOKENIZER))
            examples = prompt(folder)
        except Exception as error:  # tokenizers raises a bare Exception
            raise ModelError(
                f"Cannot run {base}. It must be a decoder-only language model, such as "
                f"{download.DEFAULT_BASE}. If it is one, delete {folder} and try again."
            ) from error
        self._prompt = self._names(self._ids(examples))
        # From here on we encode the reviewer's text, in which chat markup is only text.
        self._tokenizer.encode_special_tokens = True

    def rounds(self, brief: Brief) -> Iterator[list[str]]:
        """Candidates, best first."""
        if not brief.owed:
            costs = self._costs([f"{brief.opening} {text}" for text in brief.wordings])
            yield cheapest(brief.wordings, costs)
            return
        asked = self._ids(ask(brief))
        search = _Search(Outline(brief), cache(self._appended))
        for spare_steps in _SPARE_STEPS:
            self._serve(asked, search.round(spare_steps))
            found = search.sentences
            if found and not brief.opening:
                found = revised(brief, found[0], self._costs)
            yield found

    def _costs(self, texts: list[str]) -> list[float]:
        rows = [self._tokenizer.encode(f"Review: {text.strip()}").tokens for text in texts]
        return [-sum(row.log_probs) for row in self._model.score_batch(rows)]

    def _serve(self, asked: list[int], questions: Round) -> None:
        """Give a search its scores, and start the model again only where the two part ways."""
        wanted = next(questions, None)
        read: list[int] = []

        def stop(step: Any) -> bool:
            nonlocal wanted
            if read == wanted:
                try:
                    wanted = questions.send(np.array(step.logits).ravel())
                except StopIteration:
                    wanted = None
            read.append(step.token_id)
            return wanted is None or wanted[: len(read)] != read or len(wanted) > len(read) + 1

        while wanted is not None:
            read[:] = wanted
            self._model.generate_batch(
                [self._names(asked + wanted)],
                static_prompt=self._prompt,
                include_prompt_in_result=False,
                return_logits_vocab=True,
                callback=stop,
            )

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _appended(self, text: str) -> list[int]:
        """Its tokens after another word. Some tokenizers put a space in front of a text alone."""
        return self._ids(f"a{text}")[len(self._ids("a")) :]

    def _names(self, ids: list[int]) -> list[str]:
        return [str(self._tokenizer.id_to_token(number)) for number in ids]


def prompt(folder: Path) -> str:
    """What the converted model in ``folder`` reads before every request."""
    frame = (folder / download.FRAME).read_text(encoding="utf-8")
    return frame.replace(download.SLOT, _REQUEST) + _EXAMPLES


def ask(brief: Brief) -> str:
    label = f"{TONES[brief.sentiment]} {general.subject(brief.aspect)}"
    return f"Notes ({label}): {brief.notes}\nReview: {brief.opening}".rstrip()


@dataclass(frozen=True, order=True)
class _Node:
    cost: float
    path: SentenceStart = field(compare=False)
    tokens: list[int] = field(compare=False)


class _Search:
    """Best first, by the model's costs.

    A model goes on faster than it starts again, so this keeps to one path while it can.
    """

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
