"""A thread as both models read it: what its status, clarity and nudge are worked out from."""

from collections.abc import Sequence
from functools import cached_property

from evenhand.threads.model.branches import ThreadShape, person
from evenhand.threads.model.turns import Move
from evenhand.threads.records import BranchScore, Post, Stance, Status, Thread

UNDERSTANDING: dict[Stance | None, float] = {"agree": 1, "mixed": 0.5, "question": 0, "disagree": 0}
ASKER_WEIGHT = 2


class Conversation:
    def __init__(
        self,
        thread: Thread,
        shape: ThreadShape,
        branches: Sequence[BranchScore],
        moves: Sequence[Move],
    ) -> None:
        self.thread, self.shape, self.branches = thread, shape, tuple(branches)
        self.moves = moves
        """Oldest first. A nudge of ours has none, unless the asker spoke next."""

    @cached_property
    def me_too(self) -> list[Post]:
        """The posts in which someone else reports the asker's problem."""
        posts = (move.post for move in self.moves[1:] if move.act == "me_too" and not move.unread)
        return [post for post in posts if not self.shape.by_asker(post)]

    @cached_property
    def stances(self) -> dict[str, Stance | None]:
        return {reply.id: reply.stance for branch in self.branches for reply in branch.replies}

    def clarity(self, status: Status | None) -> float | None:
        """The share of participants whose last stance shows that they understood.

        The asker always counts, and counts double. Others count once they take a stance or say
        "me too", unless they answered: agreeing with oneself shows nothing.
        """
        if status in (None, "no_question"):
            return None
        stuck = {post.id for post in self.me_too}
        answers = (branch.answer for branch in self.shape.branches)
        answerers = {person(answer) for answer in answers if answer.id not in stuck}
        understood = {}
        for post in self.shape.posts[1:]:
            if post.id in stuck:
                understood[person(post)] = 0.0
            elif (stance := self.stances.get(post.id)) in UNDERSTANDING:
                understood[person(post)] = UNDERSTANDING[stance]
        asker = min(understood.pop(person(self.shape.opening), 0), 0.5)
        asker = 1 if status == "resolved" else asker
        others = [share for who, share in understood.items() if who not in answerers]
        return round((ASKER_WEIGHT * asker + sum(others)) / (ASKER_WEIGHT + len(others)), 4)
