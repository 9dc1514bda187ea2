"""Threads and their posts, their scores, and what makes two threads the same item."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from evenhand.identity import Identity, identify

BranchLabel = Literal[
    "strong_agreement",
    "partial_agreement",
    "neutral",
    "partial_disagreement",
    "strong_disagreement",
]
Stance = Literal["agree", "mixed", "question", "disagree", "other"]
Status = Literal["resolved", "open", "disputed", "unconfirmed", "unanswered"]

LABELS: tuple[BranchLabel, ...] = get_args(BranchLabel)
STANCES: tuple[Stance, ...] = get_args(Stance)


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
    endorsed: bool | None = None
    """Staff marked this post as right. Only the nudge rules and the published methods read it."""
    accepted: bool | None = None
    """The forum's "solved" mark."""
    accepted_at: datetime | None = None
    """When the mark was given, or a time before that. Doubts voiced earlier do not dispute it."""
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
    private: bool | None = None
    url: str | None = None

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
    clarity: float | None
    priority: float
    """From 0 to 1. An announcement has 0."""
    nudge: Nudge | None = None
    branches: tuple[BranchScore, ...] = ()
    reason: str = ""
    """Why the thread has this status, in a sentence."""
    deciding: Passage | None = None
    """The sentence that decided the status, if one did."""
    me_too: int = 0
    """How many other people said that they have the same problem."""
    waiting_hours: float | None = None
    """Since the post that it was left at, if the thread is not resolved and its times are known."""
    announcement: bool = False
    not_english: int = 0
    """How many branches got no label because of their language."""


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
