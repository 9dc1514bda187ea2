"""A person's verdict on a thread."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from evenhand.errors import InputError
from evenhand.threads.model import ranking
from evenhand.threads.records import (
    BranchLabel,
    BranchScore,
    ReplyScore,
    Stance,
    Status,
    Thread,
    ThreadScore,
)


class ThreadVerdict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The thread's true status, and any labels for its answers and stances for its replies."""

    status: Status | None = None
    branches: dict[str, BranchLabel] = {}
    stances: dict[str, Stance] = {}

    def __post_init__(self) -> None:
        if not (self.status or self.branches or self.stances):
            raise ValueError("give a status, branches or stances")

    def checked(self, thread: Thread | None) -> Self:
        named = {*self.branches, *self.stances}
        if thread and (unknown := named - {post.id for post in thread.posts}):
            raise InputError(f'The thread has no post "{min(unknown)[:40]}".')
        return self

    def contradicts(self, other: Self) -> bool:
        """Only where both have spoken."""
        pairs: list[tuple[str | None, str | None]] = [(self.status, other.status)]
        pairs += [(label, other.branches.get(post)) for post, label in self.branches.items()]
        pairs += [(stance, other.stances.get(post)) for post, stance in self.stances.items()]
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)

    def applied(self, thread: Thread) -> Thread:
        posts = (
            replace(post, label=self.branches.get(post.id), stance=self.stances.get(post.id))
            for post in thread.posts
        )
        return replace(thread, posts=tuple(posts))

    def over(self, thread: Thread, score: ThreadScore) -> ThreadScore:
        """Another status takes with it all that rested on the model's: nudge, clarity, quote."""
        score = replace(score, branches=tuple(map(self._branch, score.branches)))
        if self.status is None or (self.status == score.status and not score.announcement):
            return score
        waited = None if self.status == "resolved" else score.waiting_hours
        return replace(
            score,
            status=self.status,
            priority=ranking.urgency(thread, ranking.NEED[self.status], score.me_too, waited or 0),
            reason=f"A person judged it {self.status}.",
            waiting_hours=waited,
            announcement=False,
            clarity=None,
            deciding=None,
            nudge=None,
        )

    def _branch(self, branch: BranchScore) -> BranchScore:
        branch = replace(branch, replies=tuple(map(self._reply, branch.replies)))
        label = self.branches.get(branch.id, branch.label)
        return branch if label == branch.label else replace(branch, label=label, probabilities=None)

    def _reply(self, reply: ReplyScore) -> ReplyScore:
        stance = self.stances.get(reply.id, reply.stance)
        return reply if stance == reply.stance else ReplyScore(reply.id, stance)


def handled(thread: Thread, score: ThreadScore) -> str | None:
    """What the forum itself shows. A solved mark that the asker disputes settles nothing."""
    if any(post.accepted for post in thread.posts) and score.status in ("resolved", None):
        return "resolved"
    return "locked" if thread.closed else None
