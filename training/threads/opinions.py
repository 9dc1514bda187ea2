"""The teacher's soft labels, kept by a hash of what was labelled, and the targets made of them."""

import hashlib
from pathlib import Path

import numpy as np

from evenhand.files.atomic import atomic
from evenhand.threads.network import Utterance
from evenhand.threads.records import LABELS, STANCES
from training.threads.data import HERE, Example
from training.threads.heads import Target

SAVED = HERE / "opinions.npz"
TEACHER_SHARE = 0.25
"""How much the teacher counts where there is a label too."""


class Opinions:
    def __init__(self) -> None:
        self.rows: dict[int, np.ndarray] = {}

    @classmethod
    def load(cls, path: Path = SAVED) -> "Opinions":
        opinions = cls()
        with np.load(path) as saved:
            shares = saved["shares"].astype(np.float32)
            shares /= shares.sum(axis=1, keepdims=True)
            opinions.rows = dict(zip(saved["keys"].tolist(), shares, strict=True))
        return opinions

    def save(self, path: Path = SAVED) -> None:
        shares = np.round(255 * np.array(list(self.rows.values()))).astype(np.uint8)
        with atomic(path) as file:
            np.savez_compressed(file, keys=np.array(list(self.rows), np.uint64), shares=shares)

    def __setitem__(self, subject: Example | Utterance, shares: np.ndarray) -> None:
        self.rows[_key(subject)] = shares

    def __getitem__(self, subject: Example | Utterance) -> np.ndarray:
        """Zeros for what the teacher has not seen, which then adds nothing to the loss."""
        return self.rows.get(_key(subject), np.zeros(len(STANCES), np.float32))

    def target(self, example: Example) -> Target:
        given = example.stances or [None] * len(example.utterances)
        stances = [
            _blend(self[utterance], STANCES, stance)
            for utterance, stance in zip(example.utterances, given, strict=True)
        ]
        sentences = tuple(
            np.stack([self[role, (each,)] for each in words] if len(words) > 1 else [stance])
            for (role, words), stance in zip(example.utterances, stances, strict=True)
        )
        roles = tuple(role for role, _ in example.utterances)
        label = _blend(self[example], LABELS, example.label)
        return Target(roles, example.self_answered, label, np.stack(stances), sentences)


def _blend(soft: np.ndarray, classes: tuple[str, ...], given: str | None) -> np.ndarray:
    if given is None:
        return soft
    blend = TEACHER_SHARE * soft
    blend[classes.index(given)] += 1 - blend.sum()
    return blend


def _key(subject: Example | Utterance) -> int:
    seen = (subject.utterances, subject.self_answered) if isinstance(subject, Example) else subject
    return int.from_bytes(hashlib.blake2b(ascii(seen).encode(), digest_size=6).digest())
