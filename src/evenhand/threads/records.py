"""Threads and their posts, their scores, people's verdicts, and what makes two the same item."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, Self, get_args

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from evenhand.errors import InputError
from evenhand.files.dates import utc
from evenhand.identity import Identity, identify
from evenhand.threads.model.prose import is_nudge
from evenhand.threads.priority import ASKER, NOBODY, RESPONSE_TIME, STAFF, priority

BranchLabel = Literal[
    "strong_agreement",
    "partial_agreement",
    "neutral",
    "partial_disagreement",
    "strong_disagreement",
]
Stance = Literal["agree", "mixed", "question", "disagree", "other"]
Status = Literal["resolved", "open", "disputed", "unconfirmed", "unanswered", "no_question"]
Turn = Literal["staff", "asker", "done", "none"]
Mark = Literal["solved", "waiting"]

LABELS: tuple[BranchLabel, ...] = get_args(BranchLabel)
STANCES: tuple[Stance, ...] = get_args(Stance)
STATUSES: tuple[Status, ...] = get_args(Status)
ALL_TURNS: tuple[Turn, ...] = get_args(Turn)
TURNS: dict[Status, Turn] = {
    "unanswered": "staff",
    "open": "staff",
    "disputed": "staff",
    "unconfirmed": "asker",
    "resolved": "done",
    "no_question": "none",
}


class Post(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One message. `None` means unknown, and two unknown authors are not one person."""

    id: str
    text: str
    parent: str | None = None
    author: str | None = None
    created: datetime | None = None
    kind: str | None = None
    """`comment` marks a remark on the question, which is no answer; `deleted`, a post's stump."""
    votes: int | None = None
    staff: bool | None = None
    listed: str | None = None
    """If only a list of staff makes it `staff`: the name on that list."""
    endorsed: bool | None = None
    """Staff marked this post as right. It counts as a solved mark."""
    accepted: bool | None = None
    """The forum's "solved" mark."""
    accepted_at: datetime | None = None
    """When the mark was given, or a time before that. Doubts voiced earlier do not dispute it."""
    solved: bool | None = None
    """As `Thread.solved`, for the exchange that it opens, where the forum marks follow-ups."""
    picture: bool | None = None
    """It showed a picture, which `text` has lost. That may hold the error that it speaks of."""
    private: bool | None = None
    anonymous: bool | None = None
    url: str | None = None
    label: BranchLabel | Literal["silent"] | None = None
    """On an answer: its branch's label, for training and evaluation."""
    stance: Stance | None = None
    """On a reply: its label, for training and evaluation."""


class Thread(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An opening post and everything under it."""

    id: str = ""
    title: str = ""
    posts: tuple[Post, ...]
    kind: str | None = None
    """`question`, `announcement`, `megathread` or `discussion`, where the forum says which."""
    category: str | None = None
    closed: bool | None = None
    """Nobody can reply any more."""
    solved: bool | None = None
    """The forum's own mark on the thread: True for solved, False if it lists it as waiting."""
    solved_at: datetime | None = None
    """When it was marked solved, or a time before that."""
    private: bool | None = None
    url: str | None = None
    label: Status | None = None
    """Its true status after its last post, for training and evaluation."""
    turn: Turn | None = None
    """Whose turn it truly is: a coarser label, which will do for both."""

    def __post_init__(self) -> None:
        if not self.posts:
            raise ValueError("a thread needs at least its opening post")


class SentenceScore(Struct, frozen=True):
    start: int
    end: int
    stance: Stance
    confidence: float


class ReplyScore(Struct, frozen=True):
    id: str
    stance: Stance | None
    """None for a reply that is not in English, and from the published methods."""
    sentences: tuple[SentenceScore, ...] = ()
    """The writer's own sentences: quotes, code and logs have no stance."""


class BranchScore(Struct, frozen=True):
    id: str
    label: BranchLabel | Literal["silent"] | None
    """`silent` when nobody replied to the answer; None when the replies are not in English."""
    probabilities: dict[BranchLabel, float] | None = None
    replies: tuple[ReplyScore, ...] = ()


class Passage(Struct, frozen=True):
    """A stretch of one post."""

    post: str
    start: int
    end: int
    text: str


class Nudge(Struct, frozen=True):
    rule: str
    reply_to: str
    """The id of the post to reply to."""
    text: str
    """Markdown that is safe to post as it stands."""


class ThreadScore(Struct, frozen=True, kw_only=True):
    id: str
    status: Status | None
    """None when the status would rest on replies that are not in English."""
    need: float | None = None
    """The probability that it is staff's turn, whatever the date. Older stored scores lack it."""
    clarity: float | None
    priority: float
    """From 0 to 1: the need, weighed for the date."""
    nudge: Nudge | None = None
    branches: tuple[BranchScore, ...] = ()
    reason: str = ""
    """Why the thread has this status, in a sentence."""
    deciding: Passage | None = None
    """The sentence that decided the status, if one did."""
    me_too: int = 0
    """How many other people said that they have the same problem."""
    waiting_hours: float | None = None
    """How long it has been the turn of staff or of the asker, if its times are known."""
    idle_hours: float | None = None
    """Since the last post that was neither side talk nor a nudge of ours."""
    response_hours: float = RESPONSE_TIME / timedelta(hours=1)
    """The time within which staff mean to respond."""
    mark: Mark | None = None
    """What the forum itself says, if it says anything."""
    announcement: bool = False
    """The status is `no_question`."""
    not_english: int = 0
    """How many branches got no label because of their language."""

    def __post_init__(self) -> None:
        # An older queue's announcements are stored with some other status.
        if self.announcement:
            force_setattr(self, "status", "no_question")

    @property
    def needs_staff(self) -> bool:
        return self.status is not None and TURNS[self.status] == "staff"

    @property
    def overdue(self) -> bool:
        return self.needs_staff and (self.waiting_hours or 0) > self.response_hours

    def later(self, thread: Thread, hours: float) -> Self:
        """So many hours on, with nothing said meanwhile. Its nudge stays as it was."""
        if self.need is None:
            return self
        waited, idle = (
            None if each is None else round(each + hours, 2)
            for each in (self.waiting_hours, self.idle_hours)
        )
        return replace(self, waiting_hours=waited, idle_hours=idle).ranked(thread)

    def ranked(self, thread: Thread) -> Self:
        """With the priority that follows from its other fields. Unknown times count as fresh."""
        waited = self.waiting_hours or 0
        over = thread.closed or self.status in ("resolved", "no_question")
        rank = priority(
            self.need or 0,
            band=NOBODY if over else STAFF if self.needs_staff else ASKER,
            me_too=self.me_too,
            waiting_hours=waited,
            idle_hours=waited if self.idle_hours is None else self.idle_hours,
            response_hours=self.response_hours,
        )
        return replace(self, priority=rank)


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
        """The service applies a verdict only to the text that it was given on."""
        posts = (
            replace(post, label=self.branches.get(post.id), stance=self.stances.get(post.id))
            for post in thread.posts
        )
        return replace(thread, posts=tuple(posts), label=self.status, turn=None)

    def over(self, thread: Thread, score: ThreadScore) -> ThreadScore:
        """Another status takes with it all that rested on the model's: nudge, clarity, quote."""
        score = replace(score, branches=tuple(map(self._branch, score.branches)))
        if self.status is None:
            return score
        turn = TURNS[self.status]
        if self.status != score.status:
            same_turn = score.status is not None and TURNS[score.status] == turn
            known = same_turn or score.idle_hours is None
            waited = score.waiting_hours if known else score.idle_hours
            score = replace(
                score,
                status=self.status,
                reason=f"A person judged it {self.status.replace('no_', 'to be no ')}.",
                waiting_hours=waited if turn in ("staff", "asker") else None,
                announcement=turn == "none",
                clarity=None,
                deciding=None,
                nudge=None,
            )
        return replace(score, need=float(turn == "staff")).ranked(thread)

    def _branch(self, branch: BranchScore) -> BranchScore:
        branch = replace(branch, replies=tuple(map(self._reply, branch.replies)))
        label = self.branches.get(branch.id, branch.label)
        return branch if label == branch.label else replace(branch, label=label, probabilities=None)

    def _reply(self, reply: ReplyScore) -> ReplyScore:
        stance = self.stances.get(reply.id, reply.stance)
        return reply if stance == reply.stance else ReplyScore(reply.id, stance)


def true_turn(thread: Thread) -> Turn | None:
    """By its labels. A status is the finer of the two, and counts first."""
    return TURNS[thread.label] if thread.label else thread.turn


def identity_of(thread: Thread) -> Identity:
    """A thread is its question, whatever has been said since."""
    opening = thread.posts[0]
    return identify(
        thread.title,
        opening.text,
        opening.author,
        opening.created,
        text=f"{opening.text} {thread.title}",
        author=opening.author,
        moment=opening.created,
    )


def content_of(thread: Thread) -> list[tuple[str, str]]:
    """What people wrote. Our own nudge reopens nothing."""
    return sorted((post.id, post.text) for post in thread.posts if not is_nudge(post.text))


def holds_private(thread: Thread) -> bool:
    """One private post is enough, since the thread's status and evidence may rest on it."""
    return bool(thread.private) or any(post.private for post in thread.posts)


def newest(posts: Sequence[Post]) -> datetime | None:
    return max((utc(post.created) for post in posts if post.created), default=None)


def newest_post(thread: Thread) -> datetime | None:
    """When the thread was last written to, if its posts have times."""
    return newest(thread.posts)


def handled(thread: Thread, score: ThreadScore) -> str | None:
    """What the forum itself shows. A solved mark settles nothing while someone needs staff."""
    # An older queue's scores have no mark.
    if score.mark == "solved" or any(post.accepted for post in thread.posts):
        if score.needs_staff:
            return None
        if score.mark != "waiting" and score.status in ("resolved", None):
            return "resolved"
    return "locked" if thread.closed else None
