"""Fit the turn model's heads on an encoder, as it runs in int8."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from evenhand.text.encoder import Encoder
from evenhand.threads.model.layers import sentence_vectors
from training.threads.turns.data import Lesson
from training.threads.turns.heads import TurnHeads
from training.threads.turns.task import batches_of

EPOCHS, POSTS_A_BATCH = 3, 256
DROPOUT = 0.35
START = "community-turns.pt"


def fit_turns(encoder: Encoder, lessons: Sequence[Lesson], start: Path, *, seed: int) -> TurnHeads:
    """`start` holds the heads that learnt with the encoder, which do better than fresh ones."""
    lessons = [each for each in lessons if not each.held_out]
    said = list(dict.fromkeys(each for lesson in lessons for each in lesson.view.utterances))
    vectors = dict(zip(said, map(torch.from_numpy, sentence_vectors(encoder, said)), strict=True))
    torch.manual_seed(seed)
    rng = random.Random(seed)
    plan = [batch for _ in range(EPOCHS) for batch in batches_of(lessons, rng, POSTS_A_BATCH)]
    heads = TurnHeads(encoder.width, dropout=DROPOUT)
    heads.load_state_dict(torch.load(start, map_location="cpu"))
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.2e-3, len(plan), pct_start=0.1)
    for batch in plan:
        posts = [vectors[each] for lesson in batch for each in lesson.view.utterances]
        heads.loss(posts, batch).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return heads.eval()
