"""What the shared encoder learns for threads: sentence stances, reply stances and branch labels."""

import random
from collections.abc import Sequence

from torch import Tensor

from evenhand.threads.network import encoder_input
from training.encoder import Backbone, Task, pool
from training.threads.data import Corpus, Example
from training.threads.heads import Heads
from training.threads.opinions import Opinions

REPLIES_A_BATCH = 32


class ThreadTask(Task):
    def __init__(self, corpus: Corpus, opinions: Opinions, *, width: int) -> None:
        super().__init__()
        self.heads = Heads(width)
        self.labelled = corpus.given + corpus.ours
        self.taught = corpus.unlabelled + corpus.advice
        self.opinions = opinions
        self.epoch = 0

    def batches(self, rng: random.Random) -> list[list[Example]]:
        """Every labelled branch, and by turns one half of the teacher's."""
        examples = self.labelled + self.taught[self.epoch % 2 :: 2]
        self.epoch += 1
        batches: list[list[Example]] = [[]]
        for example in rng.sample(examples, len(examples)):
            if sum(len(each.utterances) for each in batches[-1]) >= REPLIES_A_BATCH:
                batches.append([])
            batches[-1].append(example)
        return batches

    def loss(self, backbone: Backbone, batch: Sequence[Example]) -> Tensor:
        inputs = [encoder_input(utterance) for each in batch for utterance in each.utterances]
        encoded = backbone([text for text, _ in inputs])
        replies = [pool(*tokens, spans) for tokens, (_, spans) in zip(encoded, inputs, strict=True)]
        return self.heads.loss(replies, [self.opinions.target(each) for each in batch])
