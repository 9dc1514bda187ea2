"""The heads above the encoder: from sentences to a reply, and from replies to a branch.

`training/threads/heads.py` is the torch twin that these weights come from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.calibration import softmax
from evenhand.text.encoder import Encoder, Encoding
from evenhand.threads.model.branches import ROLES, Role
from evenhand.threads.records import LABELS, STANCES

FloatArray = NDArray[np.floating[Any]]
Utterance = tuple[Role, tuple[str, ...]]
"""A reply as the model sees it: the writer's part in the conversation, and their own sentences."""

PLACE_FEATURES = 3
TURN_FEATURES = len(ROLES) + 1
LARGEST_WEIGHT = 1e4
"""Far above any trained weight, and small enough that no sum overflows."""


def encoder_input(utterance: Utterance) -> tuple[str, list[tuple[int, int]]]:
    """The one text that is encoded for a reply, and each sentence's span in it."""
    role, sentences = utterance
    parts, spans, end = [f"{role}:"], [], len(role) + 1
    for sentence in sentences or ("`code`",):
        parts.append(sentence)
        spans.append((end + 1, end := end + 1 + len(sentence)))
    return " ".join(parts), spans


def sentence_vectors(encoder: Encoder, utterances: Sequence[Utterance]) -> list[FloatArray]:
    """For each reply, a row a sentence. A reply is encoded once, and its sentences pooled."""
    inputs = [encoder_input(utterance) for utterance in utterances]
    # Keyed by utterance, since the same words can be cut into sentences in two ways.
    cuts: dict[str, dict[Utterance, list[tuple[int, int]]]] = {}
    for utterance, (text, spans) in zip(utterances, inputs, strict=True):
        cuts.setdefault(text, {})[utterance] = spans

    def pool(text: str, encoding: Encoding) -> dict[Utterance, FloatArray]:
        return {utterance: encoding.pool(spans) for utterance, spans in cuts[text].items()}

    pooled = encoder.reduce([text for text, _ in inputs], pool)
    return [each[utterance] for utterance, each in zip(utterances, pooled, strict=True)]


def place_features(count: int) -> FloatArray:
    """For each of a reply's sentences: is it the first, is it the last, is it one of few."""
    places = np.zeros((count, PLACE_FEATURES), dtype=np.float32)
    places[0, 0] = places[-1, 1] = 1
    places[:, 2] = 1 / count
    return places


def turn_features(roles: Sequence[Role], self_answered: bool) -> FloatArray:
    rows = [[*(role == each for each in ROLES), self_answered] for role in roles]
    return np.array(rows, dtype=np.float32)


@dataclass(frozen=True)
class ReplyState:
    role: Role
    vector: FloatArray
    sentence_logits: FloatArray
    topic: FloatArray
    """The mean of the sentence vectors, for adapting to a forum's own turns of phrase."""


@dataclass(frozen=True)
class BranchState:
    """What the last layers read. `threads train` refits those layers and nothing below them."""

    replies: FloatArray
    branch: FloatArray


class StanceHeads:
    def __init__(self, weights: Mapping[str, FloatArray]) -> None:
        self.weights = weights

    def check(self, width: int) -> Self:
        """Raises ValueError or KeyError unless the layers fit each other and the encoder."""
        sentence, reply = (len(self.weights[f"{name}.bias"]) for name in ("sentence", "reply"))
        state, turn = len(self.weights["gru_state.bias"]) // 3, reply + TURN_FEATURES
        shapes = {
            "sentence": (sentence, width + PLACE_FEATURES),
            "sentence_stance": (len(STANCES), sentence),
            "attention": (1, sentence),
            "reply": (reply, 2 * sentence),
            "gru_input": (3 * state, turn),
            "gru_state": (3 * state, state),
            "stance": (len(STANCES), turn + state + width),
            "label": (len(LABELS), 2 * state + reply + width),
        }
        for name, shape in shapes.items():
            for part, wanted in (("weight", shape), ("bias", shape[:1])):
                array = self.weights[f"{name}.{part}"]
                if array.shape != wanted or not (abs(array) < LARGEST_WEIGHT).all():
                    raise ValueError(f"{name}.{part} does not fit")
        return self

    def layer(self, name: str, inputs: FloatArray) -> FloatArray:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def reply(self, role: Role, sentences: FloatArray) -> ReplyState:
        """Attention and a maximum, so that one telling sentence is not lost in a long reply."""
        placed = np.hstack([sentences, place_features(len(sentences))])
        hidden = np.maximum(self.layer("sentence", placed), 0)
        attention = softmax(self.layer("attention", hidden)[:, 0])
        vector = np.tanh(self.layer("reply", np.hstack([attention @ hidden, hidden.max(axis=0)])))
        logits = self.layer("sentence_stance", hidden)
        return ReplyState(role, vector, logits, sentences.mean(axis=0))

    def branch(self, replies: Sequence[ReplyState], *, self_answered: bool) -> BranchState:
        roles = [reply.role for reply in replies]
        vectors = np.array([reply.vector for reply in replies])
        turns = np.hstack([vectors, turn_features(roles, self_answered)])
        states = self._remember(turns)
        by_asker = np.flatnonzero(turns[:, vectors.shape[1]])
        last_word = vectors[by_asker[-1]] if by_asker.size else np.zeros_like(vectors[0])
        summary = np.hstack([states[-1], states.max(axis=0), last_word])
        topics = np.array([reply.topic for reply in replies])
        topic = topics[by_asker[-1]] if by_asker.size else topics.mean(axis=0)
        return BranchState(np.hstack([turns, states, topics]), np.hstack([summary, topic]))

    def _remember(self, turns: FloatArray) -> FloatArray:
        """A GRU's state after each reply. It runs forwards, so later replies change no stance."""
        inputs = self.layer("gru_input", turns)
        size = inputs.shape[1] // 3
        states = np.zeros((len(turns) + 1, size), dtype=np.float32)
        for step, given in enumerate(inputs):
            recalled = self.layer("gru_state", states[step])
            gates = 0.5 + 0.5 * np.tanh(0.5 * (given + recalled)[: 2 * size])
            fresh = np.tanh(given[2 * size :] + gates[:size] * recalled[2 * size :])
            states[step + 1] = fresh + gates[size:] * (states[step] - fresh)
        return states[1:]
