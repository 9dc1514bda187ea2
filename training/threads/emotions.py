"""A warm-up for the encoder: the emotions that people rated in Reddit comments (GoEmotions)."""

import gzip
import json
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from evenhand.threads.model.branches import ROLES
from training.encoder import Backbone, Task

EMOTIONS = (
    "admiration", "annoyance", "approval", "confusion", "curiosity", "disappointment",
    "disapproval", "gratitude", "optimism", "realization", "relief", "remorse", "neutral",
)  # fmt: skip
NEUTRAL_SHARE = 0.25
COMMENTS_A_BATCH = 96

Comment = tuple[str, list[bool]]


class EmotionTask(Task):
    def __init__(self, data: Path, *, width: int) -> None:
        super().__init__()
        self.head = nn.Linear(width, len(EMOTIONS))
        with gzip.open(data / "threads/goemotions.jsonl.gz") as lines:
            self.comments = [
                (row["text"], [emotion in row["emotions"] for emotion in EMOTIONS])
                for row in map(json.loads, lines)
            ]

    def batches(self, rng: random.Random) -> list[list[Comment]]:
        """The comments whose emotion bears on a stance, and some neutral ones."""
        chosen = [
            (f"{rng.choice(ROLES)}: {text}", felt)
            for text, felt in self.comments
            if any(felt[:-1]) or (felt[-1] and rng.random() < NEUTRAL_SHARE)
        ]
        rng.shuffle(chosen)
        return [
            chosen[at : at + COMMENTS_A_BATCH] for at in range(0, len(chosen), COMMENTS_A_BATCH)
        ]

    def loss(self, backbone: Backbone, batch: Sequence[Comment]) -> Tensor:
        logits = self.head(backbone.embed([text for text, _ in batch]))
        felt = torch.tensor([felt for _, felt in batch]).to(logits)
        return functional.cross_entropy(logits, felt / felt.sum(dim=1, keepdim=True))
