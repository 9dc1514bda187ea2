"""The forum's own solved mark: whether there is one, and which posts came after it."""

import re
from collections.abc import Sequence
from datetime import datetime

from evenhand.files.dates import utc
from evenhand.threads.model.branches import ThreadShape
from evenhand.threads.model.turns import Act, Move
from evenhand.threads.records import Mark, Thread

REOPENING: tuple[Act, ...] = (
    "question", "new_question", "me_too", "bump", "details", "failure", "promise",
)  # fmt: skip
_IN_TITLE = re.compile(r"[\[(](?:re)?solved[\])]|^\W*(?:re)?solved ?[:!-]", re.IGNORECASE)
"""On forums with no button for it, this is the mark."""


def mark_of(thread: Thread) -> Mark | None:
    """A forum that lists a thread as waiting has weighed its own accept marks already."""
    if thread.solved is not None:
        return "solved" if thread.solved else "waiting"
    marked = any(post.accepted or post.endorsed for post in thread.posts[1:])
    return "solved" if marked or _IN_TITLE.search(thread.title) else None


def since_mark(thread: Thread, shape: ThreadShape, moves: Sequence[Move]) -> list[Move]:
    """The post at which the thread was marked solved, then those that could undo the mark.

    A mark with no time counts from its post, or else from the first reply by someone else.
    What is said under a rival answer is about that answer.
    """

    def place(at: int, when: datetime | None) -> int:
        if when is None:
            return at
        times = ((n, move.post.created) for n, move in enumerate(moves))
        return max([at, *(n for n, created in times if created and utc(created) <= utc(when))])

    posts = [move.post for move in moves]
    marked = [at for at, post in enumerate(posts) if at and (post.accepted or post.endorsed)]
    places = [place(at, posts[at].accepted_at) for at in marked]
    if thread.solved_at:
        places.append(place(0, thread.solved_at))
    helped = (at for at, post in enumerate(posts) if at and not shape.by_asker(post))
    start = max(places) if places else next(helped, len(posts) - 1)
    answers = {move.post.id for move in moves if move.act in ("advice", "final_answer")}
    chosen = {posts[at].id for at in marked}
    rivals = {
        reply.id
        for branch in shape.branches
        if chosen and branch.answer.id in answers
        if chosen.isdisjoint(post.id for post in (branch.answer, *branch.replies))
        for reply in branch.replies
    }
    later = [move for move in moves[start + 1 :] if move.post.id not in rivals]
    return [moves[marked[-1] if marked else start], *later]
