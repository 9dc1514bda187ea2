"""A thread with its labels in place: what the status, the clarity and the nudges are read from."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from evenhand.threads.model import cues
from evenhand.threads.model.branches import Branch, ThreadShape, shape_of
from evenhand.threads.model.prose import own_words
from evenhand.threads.records import BranchScore, Passage, Post, ReplyScore, Stance, Thread

CONCERNS: tuple[Stance, ...] = ("disagree", "question", "mixed")
ME_TOO_CHARACTERS = 400
"""A longer post that mentions the same problem is nearly always an answer."""


class Exchange(Struct, frozen=True):
    """A branch with its score, and with the score that the asker's replies get by themselves."""

    branch: Branch
    score: BranchScore
    asker: BranchScore


class Conversation:
    def __init__(
        self,
        thread: Thread,
        shape: ThreadShape,
        exchanges: Sequence[Exchange],
        asides: Sequence[BranchScore],
    ) -> None:
        self.thread, self.shape, self.exchanges = thread, shape, exchanges
        self.asides = {score.replies[0].id: score for score in asides}
        """By post: the asker's comments on the question, and answers to it."""
        self.posts = {post.id: post for post in shape.posts}
        self.places = {post.id: place for place, post in enumerate(shape.posts)}
        self.replies: dict[str, ReplyScore] = {
            reply.id: reply
            for score in (*asides, *(exchange.score for exchange in exchanges))
            for reply in score.replies
        }

    def stance(self, post: Post) -> Stance | None:
        return self.replies[post.id].stance if post.id in self.replies else None

    def last_with(self, posts: Sequence[Post], stances: Sequence[Stance]) -> Post | None:
        return next((post for post in reversed(posts) if self.stance(post) in stances), None)

    def passage(self, post: Post, stances: Sequence[Stance]) -> Passage | None:
        """The post's surest sentence with the first of these stances that it has, else its last."""
        sentences = self.replies[post.id].sentences if post.id in self.replies else ()
        if not sentences:
            return None
        found = ([each for each in sentences if each.stance == stance] for stance in stances)
        best = max(next(filter(None, found), sentences[-1:]), key=lambda each: each.confidence)
        return Passage(post.id, best.start, best.end, post.text[best.start : best.end])

    @cached_property
    def askers_last_post(self) -> Post:
        return next(filter(self.shape.by_asker, reversed(self.shape.posts)), self.shape.opening)

    @cached_property
    def me_too(self) -> dict[str, Post]:
        """By id: the posts in which someone else reports the asker's problem."""
        return {
            post.id: post
            for post in self.shape.posts[1:]
            if len(post.text) <= ME_TOO_CHARACTERS
            and not self.shape.by_asker(post)
            and cues.says_me_too(words := own_words(post.text))
            and not (cues.speaks_of_solving(words) and not cues.reports_failure(words))
        }


def conversations(
    threads: Sequence[Thread], label: Callable[[list[Branch]], list[BranchScore]]
) -> list[Conversation]:
    """Label all that these threads' statuses rest on, in one call to the model."""
    shapes = [shape_of(thread) for thread in threads]
    asides = [_telling_asides(shape) for shape in shapes]
    wanted = dict.fromkeys(
        branch
        for shape, own in zip(shapes, asides, strict=True)
        for branch in (*shape.branches, *map(Branch.asker_alone, shape.branches), *own)
        if branch.replies
    )
    scores = dict(zip(wanted, label(list(wanted)), strict=True))

    def score(branch: Branch) -> BranchScore:
        return scores[branch] if branch.replies else BranchScore(branch.answer.id, "silent")

    return [
        Conversation(
            thread,
            shape,
            [Exchange(each, score(each), score(each.asker_alone())) for each in shape.branches],
            [score(aside) for aside in own],
        )
        for thread, shape, own in zip(threads, shapes, asides, strict=True)
    ]


def _telling_asides(shape: ThreadShape) -> list[Branch]:
    """Those that could move the status. Most of the asker's comments only add details."""

    def telling(post: Post) -> bool:
        if shape.nudges or (post.kind != "comment" and not post.accepted):
            return True
        words = own_words(post.text)
        return cues.speaks_of_solving(words) or cues.reports_failure(words)

    return [aside for aside in shape.asides() if telling(aside.replies[0])]
