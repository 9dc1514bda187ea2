"""Fine-tune RoBERTa on the labelled branches, and have it label the rest for the small encoder."""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence
from transformers import AutoModel, AutoTokenizer

from evenhand.threads.network import TURN_FEATURES, Utterance, turn_features
from evenhand.threads.records import LABELS, STANCES
from training.encoder import Task, fine_tune
from training.threads.data import Corpus, Example, load
from training.threads.opinions import Opinions

BASE = "FacebookAI/roberta-base"
WIDTH, SIZE = 768, 64
HEAD_TOKENS, TAIL_TOKENS = 80, 48


class Reader(nn.Module):
    """One vector a reply."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.model = AutoModel.from_pretrained(
            BASE,
            add_pooling_layer=False,
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        self.model.embeddings.requires_grad_(False)
        self.model.encoder.layer[:4].requires_grad_(False)

    def forward(self, utterances: Sequence[Utterance]) -> Tensor:
        texts = [f"{role}: {' '.join(sentences)}" for role, sentences in utterances]
        ids = [
            torch.tensor(each[:HEAD_TOKENS] + each[HEAD_TOKENS:][-TAIL_TOKENS:])
            for each in self.tokenizer(texts)["input_ids"]
        ]
        vectors, device, pad = {}, self.model.device, self.tokenizer.pad_token_id
        for group in _like_lengths([len(each) for each in ids]):
            batch = pad_sequence([ids[index] for index in group], True, pad).to(device)
            real = batch != pad
            with torch.autocast(device.type, torch.bfloat16):
                hidden = self.model(batch, attention_mask=real).last_hidden_state.float()
            means = (hidden * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
            vectors.update(zip(group, means, strict=True))
        return torch.stack([vectors[index] for index in range(len(ids))])


def _like_lengths(lengths: list[int]) -> Iterator[list[int]]:
    """Groups of indices that waste little padding."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[index] - lengths[other] for other in group)
        if padding > 90 or len(group) * lengths[index] > 1500:
            yield group
            group = []
        group.append(index)
    yield group


class Judge(Task):
    """A stance for each reply, and a label for each branch."""

    def __init__(self) -> None:
        super().__init__()
        self.examples: list[Example] = []
        self.stance = nn.Linear(WIDTH, len(STANCES))
        self.reply = nn.Linear(WIDTH, SIZE)
        turn = SIZE + len(STANCES) + TURN_FEATURES
        self.gru = nn.GRU(turn, SIZE, batch_first=True, bidirectional=True)
        self.label = nn.Linear(4 * SIZE, len(LABELS))

    def forward(self, reader: Reader, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        vectors = reader([utterance for each in batch for utterance in each.utterances])
        vectors = functional.dropout(vectors, 0.1, self.training)
        stances = self.stance(vectors)
        parts = [
            turn_features([role for role, _ in each.utterances], each.self_answered)
            for each in batch
        ]
        roles = torch.tensor(np.concatenate(parts)).to(vectors)
        turns = torch.cat([self.reply(vectors).tanh(), 2 * stances.softmax(dim=1), 2 * roles], 1)
        states, last = self.gru(pack_sequence(turns.split(list(map(len, parts))), False))
        highest = pad_packed_sequence(states, True, -1.0)[0].amax(dim=1)
        return stances, self.label(torch.cat([*last, highest], dim=1))

    def batches(self, rng: random.Random) -> list[list[Example]]:
        order = rng.sample(self.examples, len(self.examples))
        return [order[start : start + 12] for start in range(0, len(order), 12)]

    def loss(self, backbone: Reader, batch: list[Example]) -> Tensor:
        wanted = (
            [STANCES.index(stance) for each in batch for stance in each.stances],
            [LABELS.index(each.label) for each in batch],
        )
        stance, label = (
            functional.cross_entropy(logits, torch.tensor(indices, device=logits.device))
            for logits, indices in zip(self(backbone, batch), wanted, strict=True)
        )
        return stance + 0.6 * label


def teach(reader: Reader, judge: Judge, examples: list[Example], **options: object) -> None:
    judge.examples = examples
    fine_tune(reader, [judge], head_learning_rate=1.5e-3, **options)


@torch.no_grad()
def give_opinions(reader: Reader, judge: Judge, corpus: Corpus) -> Opinions:
    """Label the branches it has not learned from, and the sentences of those it has, one by one."""
    opinions = Opinions()
    examples = corpus.unlabelled
    for start in range(0, len(examples), 512):
        batch = examples[start : start + 512]
        subjects = [utterance for each in batch for utterance in each.utterances] + batch
        shares = torch.cat(judge(reader, batch)).softmax(dim=1).cpu().numpy()
        for subject, row in zip(subjects, shares, strict=True):
            opinions[subject] = row
    alone = [
        (role, (sentence,))
        for example in corpus.given + corpus.ours
        for role, sentences in example.utterances
        if len(sentences) > 1
        for sentence in sentences
    ]
    for start in range(0, len(alone), 4096):
        sentences = alone[start : start + 4096]
        shares = judge.stance(reader(sentences)).softmax(dim=1).cpu().numpy()
        for sentence, row in zip(sentences, shares, strict=True):
            opinions[sentence] = row
    return opinions


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    arguments = parser.parse_args(argv)
    corpus, work = load(arguments.data), arguments.work
    reader, judge = Reader(), Judge()
    teach(reader, judge, corpus.given, epochs=3, learning_rate=5e-5, checkpoint=work / "teacher-1")
    teach(reader, judge, corpus.ours, epochs=1, learning_rate=3e-5, checkpoint=work / "teacher-2")
    give_opinions(reader, judge, corpus).save()


if __name__ == "__main__":
    main()
