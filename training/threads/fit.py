"""Fit the shipped thread model's heads on the shipped encoder, as it runs in int8."""

import argparse
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch

from evenhand.learning.metrics import to_json
from evenhand.learning.modelfile import SUFFIX, Card
from evenhand.text.encoder import SHIPPED, Encoder
from evenhand.threads import ThreadScorer, evaluate, read_threads
from evenhand.threads.experiments import NEUTRAL_DROPPED, label_counts
from evenhand.threads.labeller import StanceLabeller
from evenhand.threads.network import Network, sentence_vectors
from evenhand.threads.records import LABELS, STANCES
from training.threads.data import Corpus, Example, load
from training.threads.heads import Heads, Target
from training.threads.opinions import Opinions

ENCODER = "community"
EPOCHS, BATCH = 10, 64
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

        unknown = np.zeros_like(filler.target.sentences[0])
        sentences = joined(self.target.sentences, unknown, np.concatenate)
        replies = joined(self.replies, filler.replies[0], torch.cat)
        return Case(replies, replace(self.target, sentences=sentences))


def encode(encoder: Encoder, examples: Sequence[Example], opinions: Opinions) -> list[Case]:
    utterances = [utterance for example in examples for utterance in example.utterances]
    vectors = map(torch.from_numpy, sentence_vectors(encoder, utterances))
    return [
        Case(tuple(next(vectors) for _ in example.utterances), opinions.target(example))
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


def fit_heads(labelled: list[Case], taught: list[Case], advice: list[Case], seed: int) -> Heads:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    cases = labelled + taught + advice
    heads = Heads(cases[0].replies[0].shape[1], dropout=0.2)
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.05, fused=True)
    steps = EPOCHS * -(-len(cases) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.1)
    for _ in range(EPOCHS):
        rng.shuffle(cases)
        for start in range(0, len(cases), BATCH):
            batch = [vary(case, labelled, advice, rng) for case in cases[start : start + BATCH]]
            replies = [reply for case in batch for reply in case.replies]
            heads.loss(replies, [case.target for case in batch]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    return heads.eval()


def card(corpus: Corpus) -> Card:
    return Card(
        name="threads",
        kind="threads",
        description="Gives each reply and sentence a stance, and each branch a label, from the "
        "replies' own words and their writers' parts in the conversation.",
        data=[
            f"{len(corpus.given):,} model-labelled branches of 11 Stack Exchange sites. The text "
            "is by those sites' contributors, under CC BY-SA.",
            f"{len(corpus.ours):,} further branches: model-written ones in the manner of flat "
            "forums and students, and Stack Exchange ones labelled by a model or, for askers' own "
            "solutions, by their wording (training/threads).",
            f"{len(corpus.unlabelled):,} branches and posts labelled by a "
            "fine-tuned roberta-base (MIT): Stack Exchange text, and Reddit comments of GoEmotions "
            "(Demszky et al., 2020; Apache-2.0).",
            "The encoder started from sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0).",
        ],
        limits=[
            "Every training and development label is a model's. Only the accept mark is people's.",
            "It reads English only. Branches in other languages get no label.",
            "It says where people stand on an answer, not whether the answer is right.",
            "No real course forum was available to train or measure on.",
        ],
        details={"labels": label_counts(each.label for each in corpus.given + corpus.ours)},
    )


def ship(heads: Heads, encoder: Encoder, corpus: Corpus, data: Path) -> None:
    scorer = ThreadScorer(card(corpus), StanceLabeller(encoder, Network(heads.arrays())))
    result = evaluate(scorer, read_threads(data / "threads/dev.jsonl.gz"))
    three = result.experiments[NEUTRAL_DROPPED.name]
    figures = {
        "model-labelled development set": {
            "weighted_f1": three.weighted_f1,
            "macro_f1": three.macro_f1,
            "reply_stance_macro_f1": result.stances.macro_f1,
        }
    }
    scorer.card = msgspec.structs.replace(scorer.card, figures=to_json(figures))
    scorer.to_file().write(SHIPPED / f"threads{SUFFIX}", shared_encoder=ENCODER)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(argv)
    corpus, opinions, encoder = load(arguments.data), Opinions.load(), Encoder.shipped(ENCODER)
    parts = (corpus.given + corpus.ours, corpus.unlabelled, corpus.advice)
    heads = fit_heads(*(encode(encoder, part, opinions) for part in parts), arguments.seed)
    ship(heads, encoder, corpus, arguments.data)


if __name__ == "__main__":
    main()
