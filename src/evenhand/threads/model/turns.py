"""The turn model: what each post does, and where the thread stands after it.

`training/threads/turns/heads.py` is the torch twin that these weights come from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, Self, get_args

import numpy as np

from evenhand.learning.calibration import softmax
from evenhand.learning.modelfile import ModelFile, prefixed, under
from evenhand.text.encoder import Encoder
from evenhand.threads.model.layers import PLACE_FEATURES, FloatArray, Layers, Texts, place_features
from evenhand.threads.model.views import PARTS, View
from evenhand.threads.records import STATUSES, Passage, Post

Act = Literal[
    "question", "new_question", "me_too", "bump", "details", "failure", "advice", "final_answer",
    "request", "promise", "thanks", "solved", "aside", "notice", "invitation",
]  # fmt: skip
"""`training/threads/turns/GUIDE.md` defines each."""
ACTS: tuple[Act, ...] = get_args(Act)
UNREAD = PARTS.index("unread")
_PREFIX = "turns."


@dataclass(frozen=True)
class Move:
    """One post, as the model read it, knowing nothing of the later ones."""

    post: Post
    acts: FloatArray
    """A probability for each of `ACTS`."""
    statuses: FloatArray
    """A probability for each of `STATUSES`, for the thread up to here, by its words alone."""
    key: Passage | None
    """The sentence that best shows the act."""
    key_share: float
    """The probability that `key` is that sentence."""
    vague: float
    """The probability that it reports a failure without saying what happens."""
    unread: bool
    """It is not in English, so only its place in the conversation counted."""
    state: FloatArray
    """What the `status` layer reads. `threads train` refits that layer and nothing below it."""

    @property
    def act(self) -> Act:
        return ACTS[self.acts.argmax()]

    def does(self, *acts: Act) -> float:
        """The probability that the post does one of these."""
        return float(sum(self.acts[ACTS.index(act)] for act in acts))


class TurnReader(Layers):
    """Reads the posts' words, and who among their writers asked and who is staff."""

    def __init__(self, encoder: Encoder, weights: dict[str, FloatArray]) -> None:
        super().__init__(weights)
        self.encoder = encoder

    @classmethod
    def from_file(cls, file: ModelFile) -> "TurnReader":
        """A file that holds no turn model, such as a published method's, gets the shipped one."""
        weights = under(_PREFIX, file.arrays)
        if not weights or file.encoder is None:
            return shipped_reader()
        return cls(file.encoder, weights).checked()

    def arrays(self) -> dict[str, FloatArray]:
        return prefixed(_PREFIX, self.weights)

    def checked(self) -> Self:
        sentence, post = self.size("sentence"), self.size("post") + len(PARTS)
        state = self.size("gru_state") // 3
        self.expect(
            {
                "sentence": (sentence, self.encoder.width + PLACE_FEATURES),
                "attention": (2, sentence),
                "post": (self.size("post"), 2 * sentence + len(PARTS)),
                "gru_input": (3 * state, post),
                "gru_state": (3 * state, state),
                "act": (len(ACTS) + 1, post + state),
                "status": (len(STATUSES), post + state),
            }
        )
        return self

    def read(self, views: Sequence[View], texts: Texts) -> list[list[Move]]:
        wanted = [
            utterance
            for view in views
            for utterance, unread in zip(view.utterances, view.parts[:, UNREAD], strict=True)
            if not unread
        ]
        found = iter(texts.vectors(self.encoder, wanted))

        def vectors(view: View) -> list[FloatArray]:
            return [
                np.zeros((len(own) or 1, self.encoder.width), np.float32) if unread else next(found)
                for own, unread in zip(view.sentences, view.parts[:, UNREAD], strict=True)
            ]

        return [self._moves(view, vectors(view)) for view in views]

    def _moves(self, view: View, vectors: Sequence[FloatArray]) -> list[Move]:
        counts = [len(rows) for rows in vectors]
        starts = np.cumsum([0, *counts[:-1]])
        placed = np.hstack([np.vstack(vectors), np.vstack([*map(place_features, counts)])])
        hidden = np.maximum(self.layer("sentence", placed), 0)
        # Two softmaxes over each post's sentences: what to attend to, and which is the key.
        logits = self.layer("attention", hidden)
        shares = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(counts, axis=0))
        shares /= np.add.reduceat(shares, starts).repeat(counts, axis=0)
        attended = np.add.reduceat(shares[:, :1] * hidden, starts)
        pooled = np.hstack([attended, np.maximum.reduceat(hidden, starts), view.parts])
        posts = np.hstack([np.tanh(self.layer("post", pooled)), view.parts])
        states = np.hstack([posts, self.remember(posts)])
        acts, statuses = self.layer("act", states), softmax(self.layer("status", states))
        acts, vague = softmax(acts[:, :-1]), 0.5 + 0.5 * np.tanh(0.5 * acts[:, -1])
        moves = []
        for at, (post, sentences) in enumerate(zip(view.posts, view.sentences, strict=True)):
            unread = bool(view.parts[at, UNREAD])
            keys = zip(shares[starts[at] :, 1].tolist(), () if unread else sentences, strict=False)
            share, start, end = max(
                ((share, each.start, each.end) for share, each in keys if each.end),
                default=(0.0, 0, 0),
            )
            key = Passage(post.id, start, end, post.text[start:end]) if end else None
            moves.append(
                Move(post, acts[at], statuses[at], key, share, float(vague[at]), unread, states[at])
            )
        return moves


@cache
def shipped_reader() -> TurnReader:
    file = ModelFile.read("threads")
    assert file.encoder is not None
    return TurnReader(file.encoder, under(_PREFIX, file.arrays))
