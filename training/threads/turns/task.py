"""What the shared encoder learns for turns: each post's act, key sentence and status."""

import dataclasses
import random
from collections.abc import Sequence

from msgspec.structs import replace
from torch import Tensor

from evenhand.threads.model.layers import Utterance
from evenhand.threads.model.turns import ACTS, UNREAD
from training.encoder import Backbone, Task
from training.threads.task import sentence_vectors
from training.threads.turns.data import UNKNOWN, Lesson
from training.threads.turns.heads import STAFF, TurnHeads

POSTS_A_BATCH = 40
HELPING = [ACTS.index(act) for act in ("advice", "final_answer", "request", "promise")]


def varied(lesson: Lesson, rng: random.Random) -> Lesson:
    """The same thread on a forum that marks staff or does not, or with a post that is unread."""
    parts, targets = lesson.view.parts.copy(), lesson.targets.copy()
    if parts[:, STAFF].any():
        parts[:, STAFF] *= rng.random() < 0.65
    elif lesson.source == "thunderbird" and rng.random() < 0.4:
        posts = lesson.view.posts
        helpers = {
            post.author for post, row in zip(posts, targets, strict=True) if row[0] in HELPING
        }
        parts[:, STAFF] = [post.author in helpers - {posts[0].author} for post in posts]
    if (draw := rng.random()) < 0.03:
        unread = slice(None) if draw < 0.01 else rng.randrange(len(parts))
        parts[unread, UNREAD], targets[unread, 2] = 1, UNKNOWN
    return dataclasses.replace(lesson, view=replace(lesson.view, parts=parts), targets=targets)


def batches_of(lessons: Sequence[Lesson], rng: random.Random, posts: int) -> list[list[Lesson]]:
    batches: list[list[Lesson]] = [[]]
    for lesson in rng.sample(lessons, len(lessons)):
        if sum(len(each.targets) for each in batches[-1]) >= posts:
            batches.append([])
        batches[-1].append(varied(lesson, rng))
    return batches


class TurnTask(Task):
    def __init__(self, lessons: Sequence[Lesson], heads: TurnHeads) -> None:
        super().__init__()
        self.lessons, self.heads = lessons, heads

    def batches(self, rng: random.Random) -> list[list[Lesson]]:
        return batches_of(self.lessons, rng, POSTS_A_BATCH)

    def said(self, batch: Sequence[Lesson]) -> list[Utterance]:
        return [utterance for each in batch for utterance in each.view.utterances]

    def loss(self, backbone: Backbone, batch: Sequence[Lesson]) -> Tensor:
        return self.heads.loss(sentence_vectors(backbone, self.said(batch)), batch)
