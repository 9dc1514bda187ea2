"""Fit the shipped thread model's heads on the shipped encoder, as it runs in int8."""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch

from evenhand.learning.metrics import to_json
from evenhand.learning.modelfile import SUFFIX, Card
from evenhand.registry import assets_of
from evenhand.text.encoder import Encoder
from evenhand.threads import ThreadScorer, evaluate, read_threads
from evenhand.threads.model.experiments import NEUTRAL_DROPPED, label_counts
from evenhand.threads.model.heads import StanceHeads
from evenhand.threads.model.labeller import StanceLabeller
from evenhand.threads.model.turns import TurnReader, shipped_reader
from evenhand.threads.records import STANCES
from training.threads import public
from training.threads.cases import REJECTED, Case, encode, vary
from training.threads.data import Corpus, Example, load
from training.threads.heads import Heads
from training.threads.turns import data as turn_data
from training.threads.turns.data import Lesson
from training.threads.turns.fit import START, fit_turns

ENCODER = "community"
EPOCHS, BATCH = 10, 64
DROPOUT = 0.3
REJECTION_BIAS = 1.0
"""Added to the log-odds of strong disagreement, which is rare and costs most when it is missed."""
WITHIN_AGREEMENT = np.isin(STANCES, ["agree", "other"])


def fit_heads(labelled: list[Case], advice: list[Case], *, epochs: int, seed: int) -> Heads:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    cases = labelled + advice
    heads = Heads(cases[0].replies[0].shape[1], dropout=DROPOUT)
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.05, fused=True)
    steps = epochs * -(-len(cases) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.1)
    for _ in range(epochs):
        rng.shuffle(cases)
        for start in range(0, len(cases), BATCH):
            batch = [vary(case, labelled, advice, rng) for case in cases[start : start + BATCH]]
            replies = [reply for case in batch for reply in case.replies]
            heads.loss(replies, [case.target for case in batch]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    return heads.eval()


@torch.no_grad()
def label_sentences(
    encoder: Encoder, heads: Heads, examples: Sequence[Example], cases: Sequence[Case]
) -> None:
    """Only replies have labels. A sentence takes the stance it would have as a reply by itself."""
    unknown = [
        (rows, stance, [Example(((role, (each,)),), False, "neutral", (stance,)) for each in words])
        for example, case in zip(examples, cases, strict=True)
        for (role, words), stance, rows in zip(
            example.utterances, example.stances, case.target.sentences, strict=True
        )
        if not rows.any()
    ]
    alone = encode(encoder, [sentence for _, _, sentences in unknown for sentence in sentences])
    _, logits, _ = heads([case.replies[0] for case in alone], [case.target for case in alone])
    shares = logits.softmax(dim=1).split([len(rows) for rows, _, _ in unknown])
    for (rows, stance, _), found in zip(unknown, shares, strict=True):
        allowed = found.numpy() * (WITHIN_AGREEMENT if stance == "agree" else 1)
        rows[:] = allowed / allowed.sum(axis=1, keepdims=True)


def card(corpus: Corpus, lessons: Sequence[Lesson]) -> Card:
    counts = Counter(lesson.source for lesson in lessons if not lesson.held_out)
    return Card(
        name="threads",
        kind="threads",
        description="Says whose turn it is in a thread, from its posts' words and from who asked "
        "and who is staff. Gives each reply and sentence a stance, and each branch a label, from "
        "the replies' words and their writers' parts in the conversation alone.",
        data=[
            f"{sum(counts[name] for name in public.SETS):,} threads, model-labelled at every post: "
            "from Stack Exchange, Mozilla's Thunderbird forum and OpenStreetMap's help site (by "
            "their contributors; CC BY-SA), and from Ubuntu's chat as untangled for Kummerfeld et "
            "al., 2019 (CC BY 4.0).",
            f"{counts['written']:,} model-written threads of courses, issue trackers, product "
            f"forums and team chats, and {counts['made']:,} put together from the others' posts.",
            f"{len(corpus.given):,} model-labelled branches of 11 Stack Exchange sites. The text "
            "is by those sites' contributors, under CC BY-SA.",
            f"{len(corpus.ours):,} further branches: model-written ones in the manner of flat "
            "forums and students, and ones of those sites and forums labelled by a model or, for "
            "askers' own solutions, by their wording (training/threads).",
            "Reddit comments with the emotions that raters gave them for GoEmotions (Demszky et "
            "al., 2020; Apache-2.0), to warm the encoder up.",
            "The encoder started from sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0).",
        ],
        limits=[
            "Every status, branch label and stance, in training and development, is a model's.",
            "It reads English only. Replies in other languages get no status or label.",
            "It says where people stand on an answer, not whether the answer is right or fits "
            "the question.",
            "The development sets also guided the training, so their figures run high.",
            "No real course forum was available to train or measure on.",
        ],
        details={"labels": label_counts(each.label for each in corpus.given + corpus.ours)},
    )


def ship(scorer: ThreadScorer, data: Path) -> None:
    turns = evaluate(scorer, read_threads(data / "threads/turns")).turns
    result = evaluate(scorer, read_threads(data / "threads/dev.jsonl.gz"))
    three = result.experiments[NEUTRAL_DROPPED.name]
    figures = {
        "model-labelled turns": {
            "needs_staff_f1": turns.needs_staff.f1,
            "with_replies_f1": turns.with_replies.f1,
            "resolved_needs_staff": turns.resolved_needs_staff,
            "done_found": turns.done_found,
        },
        "model-labelled branches": {
            "weighted_f1": three.weighted_f1,
            "macro_f1": three.macro_f1,
            "reply_stance_macro_f1": result.stances.macro_f1,
        },
        "askers' own accept marks": {"roc_auc": result.accept_roc_auc},
    }
    scorer.card = msgspec.structs.replace(scorer.card, figures=to_json(figures))
    scorer.to_file().write(assets_of("threads") / f"threads{SUFFIX}", shared_encoder=ENCODER)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, help="the encoder's; without it, turn layers stay")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(argv)
    corpus, encoder = load(arguments.data), Encoder.shipped(ENCODER)
    examples = corpus.given + corpus.ours
    labelled, advice = encode(encoder, examples), encode(encoder, corpus.advice)
    first = fit_heads(labelled, advice, epochs=2, seed=arguments.seed)
    label_sentences(encoder, first, examples, labelled)
    heads = fit_heads(labelled, advice, epochs=EPOCHS, seed=arguments.seed)
    heads.label.bias.data[REJECTED] += REJECTION_BIAS
    labeller = StanceLabeller(encoder, StanceHeads(heads.arrays()))
    lessons = turn_data.load(arguments.data)
    if arguments.work:
        turns = fit_turns(encoder, lessons, arguments.work / START, seed=arguments.seed)
        reader = TurnReader(encoder, turns.arrays())
    else:
        reader = shipped_reader()
    ship(ThreadScorer(card(corpus, lessons), labeller, reader), arguments.data)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
