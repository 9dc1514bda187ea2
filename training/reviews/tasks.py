"""What the reviews encoder learns: where clauses start, and each one's sentiment and aspects."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from evenhand.reviews.model.clauses import NO_OPINION, phrase_starts
from evenhand.reviews.records import SENTIMENTS
from training.encoder import Backbone, Task, pool
from training.reviews.passages import Domain, Passage, joined, roughened
from training.reviews.statements import statement

T = TypeVar("T")

PASSAGES_A_BATCH = 28
SCALE = 14.0
PUBLIC_PASSAGES_AN_EPOCH = 1000


class Heads(nn.Module):
    """The linear heads, as ``evenhand.reviews.model.clauses.ClauseReader`` applies them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.boundary = nn.Linear(width, 1)
        self.sentiment = nn.Linear(width, NO_OPINION + 1)
        self.aspect = nn.Linear(width, width)
        self.topic = nn.Linear(width, width)
        for layer in (self.aspect, self.topic):
            nn.init.eye_(layer.weight)
            nn.init.zeros_(layer.bias)

    def arrays(self) -> dict[str, np.ndarray]:
        """Each head as one matrix, with its bias as the last row."""
        return {
            name: torch.cat([layer.weight.T, layer.bias[None]]).detach().cpu().half().numpy()
            for name, layer in self.named_children()
        }


@dataclass(frozen=True)
class Episode:
    """Passages of one domain, and the words that stand for each of its aspects this time."""

    aspects: dict[str, str]
    passages: list[Passage]
    cuts_known: bool


class Clauses(Task):
    """Few-shot episodes, one domain at a time.

    A clause must find its aspect from that aspect's name alone, and from the name together with
    the batch's other clauses: what a user's seeds will offer. The ``topic`` head must meanwhile
    give back the base model's vector, which keeps distinctions that none of our domains draws.
    """

    def __init__(
        self,
        heads: Heads,
        written: Sequence[Domain],
        public: Sequence[Domain],
        base_vectors: Mapping[str, np.ndarray],
    ) -> None:
        """``public`` domains hold real text, cut into clauses by rule and not by topic."""
        super().__init__()
        self.heads, self.written, self.public = heads, written, public
        self.base_vectors = base_vectors

    def batches(self, rng: random.Random) -> list[Episode]:
        episodes = []
        for domain in self.written:
            plain = [statement(domain, rng) for _ in range(len(domain.passages) // 6)]
            waiting = rng.sample(domain.passages + plain, len(domain.passages) + len(plain))
            passages = []
            while waiting:
                passage = waiting.pop()
                while waiting and _words(passage + waiting[-1]) < 22 and rng.random() < 0.4:
                    passage = joined(passage, waiting.pop(), rng)
                passages.append(passage)
            episodes += _episodes(domain, passages, rng, cuts_known=True)
        for domain in self.public:
            count = min(len(domain.passages), PUBLIC_PASSAGES_AN_EPOCH)
            passages = rng.sample(domain.passages, count)
            episodes += _episodes(domain, passages, rng, cuts_known=False)
        return episodes

    def loss(self, backbone: Backbone, batch: Episode) -> Tensor:
        texts = [" ".join(clause.text for clause in passage) for passage in batch.passages]
        encoded = backbone([*texts, *batch.aspects.values()])
        pooled, sizes, cut_vectors, cuts = [], [], [], []
        for passage, text, (vectors, offsets) in zip(batch.passages, texts, encoded, strict=False):
            bounds = [0, *accumulate(len(clause.text) + 1 for clause in passage)]
            starts = [phrase_starts(text, start, end - 1) for start, end in pairwise(bounds)]
            pooled.append(pool(vectors, offsets, list(pairwise([*chain(*starts), len(text)]))))
            sizes += map(len, starts)
            cut_vectors.append(vectors[2:-1])
            cuts.append(torch.isin(offsets[2:-1, 0], torch.tensor(bounds)))
        phrases = torch.cat(pooled)
        members = torch.eye(len(sizes)).repeat_interleave(torch.tensor(sizes), dim=1).to(phrases)
        names = torch.stack([vectors[1:-1].mean(dim=0) for vectors, _ in encoded[len(texts) :]])
        loss = self._opinion_loss(batch, phrases, members, names)
        loss = loss + self._topic_loss(batch, functional.normalize(members, p=1) @ phrases)
        if batch.cuts_known:
            logits = self.heads.boundary(torch.cat(cut_vectors))[:, 0]
            truth = torch.cat(cuts).to(logits)
            loss = loss + 4 * functional.binary_cross_entropy_with_logits(logits, truth)
        return loss

    def _opinion_loss(
        self, batch: Episode, phrases: Tensor, members: Tensor, names: Tensor
    ) -> Tensor:
        """Each of a clause's labels must show in one of its phrases, and no phrase in another."""
        order, clauses = list(batch.aspects), list(chain(*batch.passages))
        wanted = phrases.new_zeros(len(clauses), len(order), NO_OPINION)
        allowed = torch.zeros_like(wanted)
        for row, clause in enumerate(clauses):
            allowed[row, [order.index(aspect) for aspect in clause.unmarked]] = 1
            for aspect, sentiment in clause.labels:
                at = row, order.index(aspect), SENTIMENTS.index(sentiment)
                wanted[at] = allowed[at] = 1
        owners = members.argmax(dim=0)
        sentiments = 0.98 * self.heads.sentiment(phrases).softmax(dim=1) + 0.005
        points = functional.normalize(self.heads.aspect(phrases))
        names = functional.normalize(self.heads.aspect(names))
        similarities = [points @ names.T]
        if not any(clause.unmarked for clause in clauses):
            # Each clause sees prototypes made without it, from the clauses with one aspect.
            centres = functional.normalize(members * (1 - sentiments[:, -1].detach()) @ points)
            examples = wanted.amax(dim=2) * (wanted.sum(dim=(1, 2)) == 1)[:, None]
            others = names + examples.T @ centres - examples[:, :, None] * centres[:, None]
            similarities.append(
                (functional.normalize(others, dim=2)[owners] * points[:, None]).sum(dim=2)
            )
        losses = []
        for similarity in similarities:
            joint = (SCALE * similarity).softmax(dim=1)[:, :, None] * sentiments[:, None, :-1]
            best = (members[:, :, None, None] * joint).amax(dim=1)
            shown = -(wanted * (best + 1e-6).log()).sum() / len(clauses)
            inside = (joint * allowed[owners]).sum(dim=(1, 2)) + sentiments[:, -1]
            stray = -(functional.normalize(members, p=1) @ inside.log()).mean()
            losses.append(shown + stray)
        return torch.stack(losses).mean()

    def _topic_loss(self, batch: Episode, clauses: Tensor) -> Tensor:
        texts = [clause.text for clause in chain(*batch.passages)]
        rows = [row for row, text in enumerate(texts) if text in self.base_vectors]
        if not rows:
            return clauses.new_zeros(())
        base = torch.tensor(np.array([self.base_vectors[texts[row]] for row in rows]))
        topics = self.heads.topic(clauses[rows])
        return 1.5 * (1 - functional.cosine_similarity(topics, base.to(topics)).mean())


def _words(passage: Passage) -> int:
    return sum(len(clause.text.split()) for clause in passage)


def _episodes(
    domain: Domain, passages: list[Passage], rng: random.Random, *, cuts_known: bool
) -> list[Episode]:
    count = max(1, round(len(passages) / PASSAGES_A_BATCH))
    episodes = []
    for number in range(count):
        words = {
            aspect: rng.choice([aspect.replace("_", " ")] * 2 + [rng.choice(phrases)])
            for aspect, phrases in domain.aspects.items()
        }
        part = [roughened(passage, rng) for passage in passages[number::count]]
        episodes.append(Episode(words, part, cuts_known))
    return episodes


class Polarity(Task):
    """Praise against blame, on sentences whose label is their review's stars."""

    def __init__(self, heads: Heads, rows: Sequence[tuple[str, bool]], *, an_epoch: int) -> None:
        super().__init__()
        self.heads, self.rows, self.an_epoch = heads, rows, an_epoch

    def batches(self, rng: random.Random) -> list[Sequence[tuple[str, bool]]]:
        return _drawn(self.rows, self.an_epoch, 48, rng)

    def loss(self, backbone: Backbone, batch: Sequence[tuple[str, bool]]) -> Tensor:
        encoded = backbone([text for text, _ in batch])
        pooled = torch.stack([vectors[1:-1].mean(dim=0) for vectors, _ in encoded])
        # Stars cannot say whether a sentence holds an opinion, so only these two outputs compete.
        logits = self.heads.sentiment(pooled)[:, :2]
        truth = torch.tensor([int(not positive) for _, positive in batch], device=logits.device)
        return functional.cross_entropy(logits, truth, label_smoothing=0.06)


class WarmUp(Task):
    """Sentiment from stars, while each sentence's vector stays near the base model's."""

    def __init__(self, base: Backbone, rows: Sequence[tuple[str, bool]]) -> None:
        super().__init__()
        self.base, self.rows = base.requires_grad_(False), rows
        self.head = nn.Linear(base.width, 1)

    def batches(self, rng: random.Random) -> list[Sequence[tuple[str, bool]]]:
        return _drawn(self.rows, len(self.rows), 64, rng)

    def loss(self, backbone: Backbone, batch: Sequence[tuple[str, bool]]) -> Tensor:
        texts = [text for text, _ in batch]
        vectors = backbone.embed(texts)
        truth = vectors.new_tensor([0.98 if high else 0.02 for _, high in batch])
        drift = 1 - functional.cosine_similarity(vectors, self.base.eval().embed(texts)).mean()
        return functional.binary_cross_entropy_with_logits(self.head(vectors)[:, 0], truth) + drift


def _drawn(rows: Sequence[T], count: int, size: int, rng: random.Random) -> list[Sequence[T]]:
    drawn = rng.sample(rows, count)
    return [drawn[at : at + size] for at in range(0, count, size)]
