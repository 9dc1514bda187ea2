"""What the shared encoder learns for threads: sentence stances, reply stances and branch labels."""

import random
from collections.abc import Sequence

from msgspec.structs import replace
from torch import Tensor

from evenhand.threads.model.layers import Utterance, encoder_input
from training.encoder import Backbone, Task, pool
from training.threads.data import Example
from training.threads.heads import Heads, Target

REPLIES_A_BATCH = 32
SHORT_CHARACTERS = 200
PADDED_SHARE = 0.2
UNTIDY_SHARE = 0.1


class ThreadTask(Task):
    def __init__(self, examples: list[Example], advice: list[Example], heads: Heads) -> None:
        super().__init__()
        self.heads, self.examples, self.advice = heads, examples, advice
        self.fillers = [
            sentence
            for example in advice
            for sentence in example.utterances[0][1][1:]
            if len(sentence) < SHORT_CHARACTERS and "?" not in sentence
        ]

    def batches(self, rng: random.Random) -> list[list[Example]]:
        """Every labelled branch, and a third of the advice."""
        examples = self.examples + rng.sample(self.advice, len(self.advice) // 3)
        batches: list[list[Example]] = [[]]
        for example in rng.sample(examples, len(examples)):
            if sum(len(each.utterances) for each in batches[-1]) >= REPLIES_A_BATCH:
                batches.append([])
            varied = tuple(self._varied(utterance, rng) for utterance in example.utterances)
            batches[-1].append(replace(example, utterances=varied))
        return batches

    def _varied(self, utterance: Utterance, rng: random.Random) -> Utterance:
        """Comments are short and tidy. Forum posts bury their point, and drop their punctuation."""
        role, sentences = utterance
        if sum(map(len, sentences)) < SHORT_CHARACTERS and rng.random() < PADDED_SHARE:
            extra = tuple(rng.sample(self.fillers, rng.choice([1, 1, 2])))
            sentences = extra + sentences if rng.random() < 0.3 else sentences + extra
        if rng.random() < UNTIDY_SHARE:
            sentences = tuple(each.rstrip(".!").replace("'", "") or each for each in sentences)
        return role, sentences

    def said(self, batch: Sequence[Example]) -> list[Utterance]:
        return [utterance for each in batch for utterance in each.utterances]

    def marked(self, replies: Sequence[Tensor], batch: Sequence[Example]) -> Tensor:
        return self.heads.loss(replies, [Target.of(each) for each in batch])

    def loss(self, backbone: Backbone, batch: Sequence[Example]) -> Tensor:
        return self.marked(sentence_vectors(backbone, self.said(batch)), batch)


def sentence_vectors(backbone: Backbone, utterances: Sequence[Utterance]) -> list[Tensor]:
    """As `evenhand.threads.model.layers.sentence_vectors`."""
    inputs = [encoder_input(utterance) for utterance in utterances]
    encoded = backbone([text for text, _ in inputs])
    return [pool(*tokens, spans) for tokens, (_, spans) in zip(encoded, inputs, strict=True)]
