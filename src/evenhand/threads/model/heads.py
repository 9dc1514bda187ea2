"""The heads above the encoder: from sentences to a reply, and from replies to a branch.

`training/threads/heads.py` is the torch twin that these weights come from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenhand.learning.calibration import softmax
from evenhand.threads.model.branches import ROLES, Role
from evenhand.threads.model.layers import PLACE_FEATURES, FloatArray, Layers, place_features
from evenhand.threads.records import LABELS, STANCES

TURN_FEATURES = len(ROLES) + 1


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


class StanceHeads(Layers):
    def check(self, width: int) -> Self:
        """Raises ValueError or KeyError unless the layers fit each other and the encoder."""
        sentence, reply = self.size("sentence"), self.size("reply")
        state, turn = self.size("gru_state") // 3, reply + TURN_FEATURES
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
        self.expect(shapes)
        return self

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
        states = self.remember(turns)
        by_asker = np.flatnonzero(turns[:, vectors.shape[1]])
        last_word = vectors[by_asker[-1]] if by_asker.size else np.zeros_like(vectors[0])
        summary = np.hstack([states[-1], states.max(axis=0), last_word])
        topics = np.array([reply.topic for reply in replies])
        topic = topics[by_asker[-1]] if by_asker.size else topics.mean(axis=0)
        return BranchState(np.hstack([turns, states, topics]), np.hstack([summary, topic]))
