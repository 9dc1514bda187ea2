"""Whether a nudge could help a thread, and which post it would be about.

A wrong nudge is posted in public and a missed one costs little, so any doubt means none.
"""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from evenhand.files.dates import utc
from evenhand.text.markup import shows_picture
from evenhand.threads.model.branches import same_author
from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.prose import own_words, shows_output
from evenhand.threads.model.rules import About
from evenhand.threads.model.status import Standing, status_of
from evenhand.threads.model.turns import Act, Move
from evenhand.threads.records import TURNS, Post, holds_private

SURE_TURN = 0.85
SURE_ACT = 0.8
SURE_ADVICE = 0.9
"""Below this, it is often an explanation, a ruling or a request, with nothing to try."""
SURE_VAGUE = 0.5
LONGEST_EXCHANGE = 4
ASKER_GONE = timedelta(days=30)
"""Help that comes this long after the asker's last post is for later readers."""

_IDLE: tuple[Act, ...] = ("bump", "me_too", "thanks", "aside")
_TROUBLE: tuple[About, ...] = ("question", "details", "failure")


class Occasion(Struct, frozen=True):
    about: About
    point: Move
    """The post that is waiting for a response."""
    answer: Move | None = None
    """The helper's post that the point is, or that it responds to, if there is just one."""
    error_missing: bool = False


def occasion(talk: Conversation, standing: Standing) -> Occasion | None:
    if standing.status is None or _is_left_alone(talk):
        return None
    ours = {post.id for post in talk.shape.nudges}
    replied = len(talk.moves) > 2 and talk.moves[-2].post.id in ours
    asked = replied and status_of(talk.moves[-3].statuses) == "unconfirmed"
    if asked and standing.status == "disputed":
        # We asked whether it helped, so even a bare "no" must lead somewhere.
        return Occasion("failure", talk.moves[-1])
    if standing.sureness < SURE_TURN:
        return None
    *earlier, point = _without_idle_end([m for m in talk.moves if m.post.id not in ours])
    if TURNS[standing.status] == "asker":
        return _for_asker(talk, earlier, point)
    if TURNS[standing.status] != "staff" or talk.shape.opening.staff:
        return None
    if talk.shape.by_asker(point.post):
        return _for_helpers(talk, earlier, point, answered=standing.status != "unanswered")
    if point.does("promise") >= SURE_ACT:
        return Occasion("promise", point, point)
    return _for_a_bystander(talk, earlier, point)


def _is_left_alone(talk: Conversation) -> bool:
    thread, opening = talk.thread, talk.shape.opening
    unread = talk.moves[0].unread or talk.moves[-1].unread
    # A nudge is public, and must not repeat or hint at what was said in private.
    return bool(holds_private(thread) or thread.closed or unread or opening.kind == "deleted")


def _without_idle_end(moves: Sequence[Move]) -> Sequence[Move]:
    end = len(moves)
    while end > 1 and moves[end - 1].does(*_IDLE) >= SURE_ACT:
        end -= 1
    return moves[:end]


def _for_asker(talk: Conversation, earlier: Sequence[Move], point: Move) -> Occasion | None:
    """Advice to try or a request for details, if it was meant for the asker."""
    if talk.shape.by_asker(point.post):
        return None
    asked, *offers = _since_asker(talk, [*earlier, point])
    parent, then, now = _parent(earlier, point).post, asked.post.created, point.post.created
    gone = then and now and utc(now) - utc(then) > ASKER_GONE
    if gone or not (talk.shape.by_asker(parent) or same_author(parent, point.post)):
        return None
    if all(move.does("request") >= SURE_ACT for move in offers):
        return Occasion("request", point, point)
    # After a long exchange, or to an asker who was not in trouble, it is only more talk.
    stuck = len(earlier) <= LONGEST_EXCHANGE and asked.does(*_TROUBLE) >= SURE_ACT
    if stuck and all(move.does("advice") >= SURE_ADVICE and not move.post.staff for move in offers):
        # The last of several answers is often only a footnote to the others.
        return Occasion("advice", point, point if len(offers) == 1 else None)
    return None


def _for_helpers(
    talk: Conversation, earlier: Sequence[Move], point: Move, *, answered: bool
) -> Occasion | None:
    """The asker spoke last, and waits."""
    if point.does(*_TROUBLE, "bump") < SURE_ACT or talk.stances.get(point.post.id) == "agree":
        return None
    vague = point.vague >= SURE_VAGUE and not any(
        _shows_evidence(move.post) for move in talk.moves if talk.shape.by_asker(move.post)
    )
    replies = [m for m in earlier if not talk.shape.by_asker(m.post) and m.does(*_IDLE) < SURE_ACT]
    if not replies:
        # What the asker has added since may have answered the question, or replaced it.
        return None if answered or earlier else Occasion("question", point, None, vague)
    answer, about = _addressed(talk, earlier, point, replies), max(_TROUBLE, key=point.does)
    if answer and answer.does("request") >= SURE_ACT and point.does("details") >= SURE_ACT:
        return Occasion("details", point, answer)
    if not answered or (about == "question" and not _asks(point)):
        return None
    return Occasion(about, point, answer, vague)


def _addressed(
    talk: Conversation, earlier: Sequence[Move], point: Move, replies: Sequence[Move]
) -> Move | None:
    """The helper's post that the asker is responding to, where that is beyond doubt."""
    answer, parent = replies[-1], _parent(earlier, point).post
    rivals = _since_asker(talk, earlier[: next(n for n, m in enumerate(earlier) if m is answer)])
    alone = all(same_author(move.post, answer.post) for move in rivals[1:])
    meant = parent is answer.post or talk.shape.by_asker(parent)
    helps = answer.does("advice", "final_answer", "request") >= SURE_ACT
    return answer if alone and meant and helps else None


def _for_a_bystander(talk: Conversation, earlier: Sequence[Move], point: Move) -> Occasion | None:
    """Someone new asks about an answer. Their objection, unlike the asker's, may be opinion."""
    answer = _parent(earlier, point)
    helper = point.post.staff or any(same_author(move.post, point.post) for move in earlier)
    answers = answer.does("advice", "final_answer") >= SURE_ACT
    if point.does("question") >= SURE_ACT and _asks(point) and answers and not helper:
        return Occasion("question", point, answer)
    return None


def _since_asker(talk: Conversation, moves: Sequence[Move]) -> Sequence[Move]:
    """The asker's last post among these, and all after it."""
    return moves[max(at for at, move in enumerate(moves) if talk.shape.by_asker(move.post)) :]


def _asks(move: Move) -> bool:
    return "?" in own_words(move.post.text)


def _parent(earlier: Sequence[Move], move: Move) -> Move:
    return next((each for each in earlier if each.post.id == move.post.parent), earlier[0])


def _shows_evidence(post: Post) -> bool:
    """Output, code, a picture or a link, any of which may hold the error."""
    text = post.text
    return bool(
        post.picture or shows_picture(text) or shows_output(text) or "`" in text or "://" in text
    )
