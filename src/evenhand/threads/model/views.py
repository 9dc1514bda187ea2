"""What the turn model is shown of each post: some of its words, and its place in the talk."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from evenhand.threads.model.branches import ThreadShape, person, same_author
from evenhand.threads.model.layers import FloatArray, Texts, Utterance
from evenhand.threads.model.prose import OwnSentence, shows_output
from evenhand.threads.records import Post, Thread

TITLE_CHARACTERS, OPENING_CHARACTERS, ANSWER_CHARACTERS, ASKER_CHARACTERS = 100, 200, 240, 480
"""Questions and answers are most of a forum's words, and a few sentences show what they do."""
EARLIER_CHARACTERS = 90
"""Fewer still will do for a question that has replies, or an answer that the talk has left."""
TELLING_CHARACTERS = 20
PARTS = (
    "opening", "asker", "staff", "same_writer", "newcomer", "first_helper",
    "to_previous", "to_opening", "to_asker", "shows_output", "length", "unread",
)  # fmt: skip


class View(Struct, frozen=True):
    posts: tuple[Post, ...]
    sentences: tuple[Sequence[OwnSentence], ...]
    """Those that are read. The title leads the opening post's, and has no length."""
    utterances: tuple[Utterance, ...]
    parts: FloatArray
    """A row a post, and a column for each of `PARTS`."""


def view_of(thread: Thread, shape: ThreadShape, texts: Texts) -> View:
    """A reply in a branch is read whole, as for its stance, so that it is encoded only once."""
    posts = _without_unheeded_nudges(shape)
    roles = {
        reply.id: role
        for branch in shape.branches
        for reply, role in zip(branch.replies, branch.roles, strict=True)
    }
    answers = {branch.answer.id for branch in shape.branches}
    # Once the forum calls it a question and someone has answered, its title says enough.
    answered = any(not branch.self_answered for branch in shape.branches)
    titled = thread.kind == "question" and answered and len(thread.title) > TELLING_CHARACTERS
    sentences, utterances = [], []
    for post in posts:
        earlier = post not in posts[-1 if post is shape.opening else -2 :]
        own = [] if titled and post is shape.opening else texts.sentences(post.text)
        role: str | None = roles.get(post.id)
        if post is shape.opening:
            named = OwnSentence(0, 0, " ".join(thread.title[:TITLE_CHARACTERS].split()))
            own = excerpt(own, EARLIER_CHARACTERS if earlier else OPENING_CHARACTERS)
            role, own = "question", [named] * bool(named.words) + own
        elif role is None and shape.by_asker(post):
            role, own = "asker", excerpt(own, ASKER_CHARACTERS)
        elif role is None:
            role = "answerer" if post.id in answers else "other"
            own = excerpt(own, EARLIER_CHARACTERS if earlier else ANSWER_CHARACTERS)
        sentences.append(own)
        utterances.append((role, tuple(sentence.words for sentence in own)))
    unread = [not texts.english(utterance) for utterance in utterances]
    return View(posts, tuple(sentences), tuple(utterances), _parts(posts, unread))


def excerpt(sentences: Sequence[OwnSentence], characters: int) -> list[OwnSentence]:
    """As many as fit, in their order: the first, the last, questions, then from both ends."""
    last, longest = len(sentences) - 1, characters * 3 // 4

    def rank(at: int) -> tuple[bool, bool, int]:
        return 0 < at < last, not sentences[at].words.endswith("?"), min(at, 2 * (last - at))

    kept = {}
    for at in sorted(range(len(sentences)), key=rank):
        if characters < 20:
            break
        each, room = sentences[at], min(characters, longest) if last else characters
        if len(each.words) > room:
            each = OwnSentence(each.start, each.end, each.words[:room].rsplit(" ", 1)[0])
        kept[at] = each
        characters -= len(each.words)
    return [kept[at] for at in sorted(kept)]


def _without_unheeded_nudges(shape: ThreadShape) -> tuple[Post, ...]:
    """Our own post changes nothing, but a plain "yes" after it can be read only beside it."""
    nudges = {post.id for post in shape.nudges}
    pairs = zip(shape.posts, (*shape.posts[1:], None), strict=True)
    return tuple(
        post for post, then in pairs if post.id not in nudges or (then and shape.by_asker(then))
    )


def _parts(posts: Sequence[Post], unread: Sequence[bool]) -> FloatArray:
    opening = posts[0]
    by_id = {post.id: post for post in posts}
    writers: set[tuple[bool, str]] = set()
    helper, rows = None, []
    for at, post in enumerate(posts):
        by_asker = at == 0 or same_author(post, opening)
        parent = by_id.get(post.parent or "")
        if not by_asker:
            helper = helper or post
        rows.append(
            [
                at == 0,
                by_asker,
                bool(post.staff),
                at > 0 and same_author(post, posts[at - 1]),
                person(post) not in writers,
                helper is not None and person(post) == person(helper),
                at > 0 and parent is posts[at - 1],
                parent is opening,
                parent is not None and same_author(parent, opening),
                shows_output(post.text),
                min(math.log1p(len(post.text)), 8) / 2 - 2.5,
                unread[at],
            ]
        )
        writers.add(person(post))
    return np.array(rows, dtype=np.float32)
