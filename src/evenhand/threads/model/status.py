"""Where a thread stands, and why: the turn model's reading, weighed with the forum's marks."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from evenhand.text.language import is_english
from evenhand.threads.model.branches import same_author
from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.layers import FloatArray
from evenhand.threads.model.marks import REOPENING, mark_of, since_mark
from evenhand.threads.model.prose import own_words
from evenhand.threads.model.turns import Act, Move
from evenhand.threads.records import STATUSES, TURNS, Passage, Post, Status

STAFF_FROM = 0.4
"""The need from which it is staff's turn. A missed question costs more than a needless look."""
RESOLVED_BELOW = 0.1
"""With more need than this, a thread that reads as finished is only called unconfirmed."""
RESOLVED_ODDS = 0.25
"""With less, it is resolved from these odds against unconfirmed: staff have nothing to do."""
CLOSED_ODDS = 2
"""How much likelier a thread is to be finished if the forum has closed it."""
ASKERS_WORD = 2
"""What the asker's word of success adds to those odds. A helper's own word settles nothing."""
ALONE_ODDS = 0.1
"""Opening posts that hold their own solution are far commoner in training than on a forum."""
SHORT_CHARACTERS = 40

_WAITING = np.array([TURNS[status] == "staff" for status in STATUSES])
_RESOLVED, _UNCONFIRMED, _NO_QUESTION = map(
    STATUSES.index, ("resolved", "unconfirmed", "no_question")
)
_REASONS: dict[Status, dict[Act, str]] = {
    "unanswered": {
        "question": "Nobody has answered.",
        "details": "{who} gave details, and nobody has answered.",
    },
    "open": {
        "question": "{who} has a question that nobody has answered.",
        "new_question": "{who} has a new question that nobody has answered.",
        "details": "{who} gave details that have had no response.",
        "me_too": "{who} has the same trouble, and has had no answer.",
        "promise": "{who} took it up, and has not come back.",
    },
    "disputed": {"failure": "{who} says that the answer fails, or that the trouble is back."},
    "unconfirmed": {
        "advice": "It has an answer, and nobody has said whether it helped.",
        "final_answer": "It has an answer, and nobody has said whether it helped.",
        "request": "{who} asked for details, which have not come.",
    },
    "resolved": {
        "solved": "{who} says that it is settled.",
        "final_answer": "{who} gave a final answer.",
    },
    "no_question": {"notice": "Nobody asked for help.", "invitation": "Nobody asked for help."},
}
"""The acts that can bring each status about, and how to say so."""


class Standing(Struct, frozen=True):
    status: Status | None
    need: float
    sureness: float
    """The probability of the status's turn."""
    reason: str
    passage: Passage | None
    """The sentence that decided it."""
    since: Post
    """The post since which it has been the same party's turn."""


class Weighing(Struct, frozen=True):
    """What the forum's own facts and marks make of the words' status. Training fits through it."""

    odds: FloatArray
    """For each of `STATUSES`, how much likelier the facts make it."""
    lasting: FloatArray
    """The share of each that outlasts a solved mark. The rest is resolved."""
    marked: Move | None
    """The post at which the thread was marked solved."""

    @classmethod
    def of(cls, talk: Conversation) -> Self:
        if mark_of(talk.thread) != "solved" or talk.thread.kind == "announcement":
            return cls(_odds(talk), np.ones(len(STATUSES)), None)
        marked, *later = since_mark(talk.thread, talk.shape, talk.moves)
        reopened = max((move.does(*REOPENING) for move in later), default=0.0)
        if not (talk.thread.solved_at or marked.post.accepted_at):
            # Some forums mark a question as answered at any reply from staff.
            reopened = max(reopened, marked.does("promise"))
        lasting = _WAITING * reopened
        return cls(_odds(talk), lasting, marked)

    def weighed(self, by_words: FloatArray) -> FloatArray:
        shares = (by_words + 1e-9) * self.odds
        shares = shares / shares.sum() * self.lasting
        shares[_RESOLVED] += 1 - shares.sum()
        return np.asarray(shares)


def standing(talk: Conversation) -> Standing:
    moves, weighing = talk.moves, Weighing.of(talk)
    shares, marked = weighing.weighed(moves[-1].statuses), weighing.marked
    status, need = status_of(shares), round(float(shares @ _WAITING), 4)
    sureness = float(shares @ [TURNS[each] == TURNS[status] for each in STATUSES])
    if _in_another_language(talk):
        reason = "The replies are not in English."
        return Standing(None, need, 0, reason, None, moves[-1].post)
    earlier = [status_of(move.statuses) for move in moves]
    if marked and status == "resolved" and earlier[-1] != status:
        reason = "It is marked as solved, and nothing later speaks against that."
        passage = marked.key if marked.post.accepted or marked.post.endorsed else None
        return Standing(status, need, sureness, reason, passage, marked.post)
    run = _last_run(moves, [each == status for each in earlier])
    move = _deciding(run, status)
    since = _last_run(moves, [TURNS[each] == TURNS[status] for each in earlier])[0].post
    reasons = _REASONS[status]
    reason = reasons[max(reasons, key=move.does)].format(who=_who(talk, move.post))
    if status == "unconfirmed" and shares.argmax() == _RESOLVED:
        move, reason = _deciding(run, "resolved"), "It may be settled, but that is not clear."
    if marked and TURNS[status] == "staff":
        reason = f"It is marked as solved, but {reason[0].lower()}{reason[1:]}"
    return Standing(status, need, sureness, reason, move.key, since)


def status_of(shares: FloatArray) -> Status:
    """From a probability for each of `STATUSES`."""
    need = shares @ _WAITING
    best = int((shares * ((need >= STAFF_FROM) == _WAITING)).argmax())
    if best not in (_RESOLVED, _UNCONFIRMED):
        return STATUSES[best]
    over = need <= RESOLVED_BELOW and shares[_RESOLVED] > RESOLVED_ODDS * shares[_UNCONFIRMED]
    return "resolved" if over else "unconfirmed"


def _odds(talk: Conversation) -> FloatArray:
    thread, odds = talk.thread, np.ones(len(STATUSES))
    if thread.kind == "announcement":
        return np.isin(STATUSES, "no_question").astype(float)
    if len(talk.moves) == 1:
        odds *= np.isin(STATUSES, ("unanswered", "resolved", "no_question"))
        odds[_RESOLVED] *= ALONE_ODDS
    if thread.kind == "question":
        odds[_NO_QUESTION] = 0
    if thread.closed:
        odds[_RESOLVED] *= CLOSED_ODDS
    *earlier, last = talk.moves
    if earlier and talk.shape.by_asker(last.post):
        odds[_RESOLVED] *= 1 + ASKERS_WORD * last.does("solved") ** 2
        if last.act == "thanks":
            # Politeness settles nothing that was not settled before.
            odds[_RESOLVED] *= 1 - earlier[-1].statuses[_UNCONFIRMED]
    elif earlier and same_author(last.post, earlier[-1].post) and earlier[-1].act == "advice":
        odds[_RESOLVED] *= 1 - last.does("solved", "aside") * earlier[-1].statuses[_UNCONFIRMED]
    return odds


def _in_another_language(talk: Conversation) -> bool:
    """A word or two, such as "Perfecto", shows no language by itself, but the post before does."""
    *earlier, last = talk.moves
    if not earlier or talk.thread.kind == "announcement":
        return False
    if last.unread or len(last.post.text) >= SHORT_CHARACTERS:
        return last.unread
    return earlier[-1].unread and not is_english(
        own_words(f"{earlier[-1].post.text[:400]}\n{last.post.text}")
    )


def _last_run(moves: Sequence[Move], alike: Sequence[bool]) -> Sequence[Move]:
    """The last post, and those before it for as long as they are alike."""
    start = len(moves) - 1
    while start and alike[start - 1]:
        start -= 1
    return moves[start:]


def _deciding(run: Sequence[Move], status: Status) -> Move:
    """What has waited longest, or else the latest post that plainly brings the status about."""
    plain = [move for move in run if move.does(*_REASONS[status]) > 0.5] or run[:1]
    return plain[0 if status in ("unanswered", "open", "no_question") else -1]


def _who(talk: Conversation, post: Post) -> str:
    if talk.shape.by_asker(post):
        return "The asker"
    return "A member of staff" if post.staff else "Someone"
