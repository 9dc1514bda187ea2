"""Teach the small encoder that ships, from the labels and from the six-layer teacher."""

import copy
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from evenhand.text.encoder import Encoder
from evenhand.threads.model.layers import Texts
from training.encoder import Backbone, Task, averaged, fine_tune
from training.student import cut_down, imitation
from training.threads.task import ThreadTask, sentence_vectors
from training.threads.turns.task import TurnTask

SHAPE: dict[str, Any] = {"layers": (0, 2, 4, 5), "heads": 6, "neurons": 576}
TRIAL_BATCHES = 16
EPOCHS, POLISHING_PASSES = 4, 3
HEAD_RATE = 5e-4
IMITATION_WEIGHT = 4


class Taught(Task):
    """A task whose sentence vectors, and turns, must also come out as the teacher's do."""

    def __init__(self, task: TurnTask | ThreadTask, teacher: Encoder, remembered: Texts) -> None:
        super().__init__()
        self.task, self.teacher, self.remembered = task, teacher, remembered
        # Only the bound method is kept, so that the teacher's heads are not trained.
        self.examine = copy.deepcopy(task.heads).cpu().eval().forward

    def batches(self, rng: random.Random) -> Sequence[Any]:
        return self.task.batches(rng)

    def loss(self, backbone: Backbone, batch: Any) -> Tensor:
        said = self.task.said(batch)
        theirs = [*map(torch.from_numpy, self.remembered.vectors(self.teacher, said))]
        ours = sentence_vectors(backbone, said)
        apart = IMITATION_WEIGHT * imitation(ours, theirs)
        if isinstance(self.task, ThreadTask):
            return apart + self.task.marked(ours, batch)
        with torch.no_grad():
            logits = self.examine(theirs, [each.view.parts for each in batch])
        return apart + self.task.heads.loss(ours, batch, [each.to(ours[0]) for each in logits])


def teach(
    backbone: Backbone, teacher: Encoder, tasks: Sequence[TurnTask | ThreadTask], work: Path
) -> Backbone:
    """`teacher` is `backbone` as exported, which runs several times faster. The heads learn on."""
    rng, remembered = random.Random(0), Texts()
    trials = [(task, batch) for task in tasks for batch in task.batches(rng)[:TRIAL_BATCHES]]
    student = cut_down(backbone, trials, **SHAPE)
    taught = [Taught(task, teacher, remembered) for task in tasks]
    checkpoint = work / "community-student"
    fine_tune(
        student,
        taught,
        epochs=EPOCHS,
        checkpoint=checkpoint,
        learning_rate=4e-4,
        head_learning_rate=HEAD_RATE,
    )
    return student


def polish(student: Backbone, tasks: Sequence[Task], work: Path) -> None:
    """Passes with no teacher, whose mistakes the student would otherwise keep."""
    for number in averaged(nn.ModuleList([student, *tasks]), POLISHING_PASSES):
        fine_tune(
            student,
            tasks,
            epochs=1,
            checkpoint=work / f"community-polished-{number}",
            learning_rate=3e-4,
            head_learning_rate=HEAD_RATE,
            seed=number,
        )
