"""Branches as sentence vectors, and the ways of rearranging them that keep their labels."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from evenhand.text.encoder import Encoder
from evenhand.threads.model.layers import sentence_vectors
from evenhand.threads.records import LABELS, STANCES
from training.threads.data import Example
from training.threads.heads import Target

AGREED, PARTLY_AGREED, NEUTRAL, DOUBTED, REJECTED = range(len(LABELS))
OTHER = STANCES.index("other")


@dataclass(frozen=True)
class Case:
    """A branch as sentence vectors, which can be rearranged without running the encoder again."""

    replies: tuple[torch.Tensor, ...]
    target: Target

    @property
    def label(self) -> int:
        return int(self.target.label.argmax())

    def asker_took_a_stance(self) -> bool:
        turns = zip(self.target.roles, self.target.stances, strict=True)
        return any(role == "asker" and stance.argmax() != OTHER for role, stance in turns)

    def with_inserted(self, other: "Case", at: int) -> "Case":
        """The other's replies go in at this place, and the label stays."""
        ours, theirs = self.target, other.target
        target = replace(
            ours,
            roles=ours.roles[:at] + theirs.roles + ours.roles[at:],
            stances=np.concatenate([ours.stances[:at], theirs.stances, ours.stances[at:]]),
            sentences=ours.sentences[:at] + theirs.sentences + ours.sentences[at:],
        )
        return Case(self.replies[:at] + other.replies + self.replies[at:], target)

    def with_longer_reply(self, at: int, filler: "Case", *, before: bool) -> "Case":
        def joined(parts: Sequence, extra: object, join: object) -> tuple:
            pair = [extra, parts[at]] if before else [parts[at], extra]
            return (*parts[:at], join(pair), *parts[at + 1 :])

        sentences = joined(self.target.sentences, filler.target.sentences[0], np.concatenate)
        replies = joined(self.replies, filler.replies[0], torch.cat)
        return Case(replies, replace(self.target, sentences=sentences))


def encode(encoder: Encoder, examples: Sequence[Example]) -> list[Case]:
    utterances = [utterance for example in examples for utterance in example.utterances]
    vectors = map(torch.from_numpy, sentence_vectors(encoder, utterances))
    return [
        Case(tuple(next(vectors) for _ in example.utterances), Target.of(example))
        for example in examples
    ]


def vary(case: Case, labelled: list[Case], advice: list[Case], rng: random.Random) -> Case:
    """Make a Stack Exchange branch more like a flat forum's topic, in ways that keep its label."""
    if case.asker_took_a_stance() and rng.random() < 0.25:
        # The asker's last word decides, whatever went before: a retraction, a doubt withdrawn.
        earlier = rng.choice(labelled)
        if case.label in (AGREED, REJECTED) or (case.label, earlier.label) in (
            (PARTLY_AGREED, DOUBTED), (PARTLY_AGREED, REJECTED), (DOUBTED, DOUBTED),
        ):  # fmt: skip
            case = case.with_inserted(earlier, 0)
    if rng.random() < 0.15:
        at, before = rng.randrange(len(case.replies)), rng.random() < 0.5
        for filler in rng.sample(advice, rng.choice([1, 1, 1, 2, 6])):
            case = case.with_longer_reply(at, filler, before=before)
    if rng.random() < 0.3:
        for filler in rng.sample(advice, rng.choice([1, 1, 1, 2, 2, 3, 4, 12])):
            case = case.with_inserted(filler, rng.randint(0, len(case.replies)))
    return case
