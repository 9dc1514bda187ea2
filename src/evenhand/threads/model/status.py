"""Where a thread stands, and why."""

from typing import Literal

from msgspec import Struct

from evenhand.files.dates import utc
from evenhand.threads.model import cues
from evenhand.threads.model.branches import same_author
from evenhand.threads.model.conversation import CONCERNS, Conversation, Exchange
from evenhand.threads.model.prose import own_words
from evenhand.threads.records import Passage, Post, Stance, Status

Turn = Literal["asker", "answerer"]
DOUBTS = ("partial_agreement", "partial_disagreement", "strong_disagreement")
VERDICTS: tuple[Stance, ...] = ("agree", "mixed", "disagree")
SELF_ANSWER_CHARACTERS = 100
"""Anything shorter from the asker is a bump or a detail, unless it says that it is the solution."""


class Standing(Struct, frozen=True):
    status: Status | None
    reason: str
    post: Post
    """The post that the thread has been left at: the question, an answer or a reply."""
    answer: Post | None = None
    passage: Passage | None = None
    turn: Turn | None = None
    """Who would speak next."""


def standing(talk: Conversation) -> Standing:
    """The asker's word counts first, then the accept mark, then what anyone else said."""
    answers = [exchange for exchange in talk.exchanges if _is_answer(talk, exchange)]
    settled = _told_us(talk) or _confirmed(talk) or _accepted(talk) or _titled_solved(talk)
    settled = settled or _edited_solved(talk)
    if settled and settled.status == "resolved":
        settled = _retracted(talk, settled.post) or settled
    if settled:
        return settled
    if not answers:
        return Standing("unanswered", "Nobody has answered.", talk.shape.opening, turn="answerer")
    if any(exchange.score.label is None for exchange in answers):
        return Standing(None, "The replies are not in English.", talk.shape.opening)
    return (
        _retracted(talk, answers[0].branch.answer, reason="The asker says that it still fails.")
        or _contested(talk, answers)
        or _unconfirmed(talk, answers)
    )


def _is_answer(talk: Conversation, exchange: Exchange) -> bool:
    answer = exchange.branch.answer
    if any(
        not same_author(reply, answer) and reply.id not in talk.me_too
        for reply in exchange.branch.replies
    ):
        return True
    if exchange.branch.self_answered:
        return len(answer.text) >= SELF_ANSWER_CHARACTERS and talk.stance(answer) not in CONCERNS
    return answer.kind != "deleted" and answer.id not in talk.me_too


def _told_us(talk: Conversation) -> Standing | None:
    """The asker's last post, if it answers a nudge's "Did it work?". A yes or a no is enough."""
    last = talk.askers_last_post
    if last is talk.shape.opening:
        return None
    before = talk.shape.posts[talk.places[last.id] - 1]
    asked = (post for post in talk.shape.nudges if post is before or post.id == last.parent)
    if not any(cues.asks_outcome(nudge.text) for nudge in asked):
        return None
    worked = cues.bare_answer(own_words(last.text))
    if worked is None and last.id in talk.asides:
        verdicts = {"strong_agreement": True, "strong_disagreement": False}
        worked = verdicts.get(talk.asides[last.id].label or "")
    if worked is None:
        return None
    if worked:
        passage = talk.passage(last, ["agree"])
        return Standing("resolved", "The asker says that it worked.", last, None, passage)
    reason, passage = "The asker says that it did not work.", talk.passage(last, CONCERNS)
    return Standing("disputed", reason, last, None, passage, "answerer")


def _confirmed(talk: Conversation) -> Standing | None:
    found = []
    for exchange in talk.exchanges:
        own = exchange.branch.asker_alone().replies
        if exchange.asker.label == "strong_agreement" and not _took_it_back(talk, exchange):
            last = talk.last_with(own, VERDICTS)
            found.append((last or own[-1], exchange.branch.answer, "confirmed an answer"))
    for post_id, score in talk.asides.items():
        # Outside a branch, a bare "thanks" may be for an edit, or for a request to clarify.
        post = talk.posts[post_id]
        if score.label == "strong_agreement" and cues.speaks_of_solving(own_words(post.text)):
            found.append((post, post, "says that it is solved"))
    if not found:
        return None
    post, answer, how = max(found, key=lambda each: talk.places[each[0].id])
    return Standing("resolved", f"The asker {how}.", post, answer, talk.passage(post, ["agree"]))


def _took_it_back(talk: Conversation, exchange: Exchange) -> bool:
    """The asker's last verdict is against the answer, though their replies as a whole agree."""
    last = talk.last_with(exchange.branch.asker_alone().replies, VERDICTS)
    agreed = exchange.asker.label == "strong_agreement"
    return agreed and last is not None and talk.stance(last) == "disagree"


def _accepted(talk: Conversation) -> Standing | None:
    found = []
    for exchange in talk.exchanges:
        branch = exchange.branch
        for marked in (post for post in (branch.answer, *branch.replies) if post.accepted):
            if objection := _contradiction(talk, exchange, marked):
                reason = "The answer is marked as accepted, but the asker says that it fails."
                found.append(_left_at(talk, exchange, objection, "disputed", reason))
            elif exchange.asker.label is None:
                reason = "The answer is marked as accepted, but the replies are not in English."
                found.append(Standing(None, reason, marked))
            else:
                return Standing("resolved", "The asker accepted an answer.", marked, branch.answer)
    return found[-1] if found else None


def _titled_solved(talk: Conversation) -> Standing | None:
    if not cues.marked_solved(talk.thread.title):
        return None
    opening, last = talk.shape.opening, talk.askers_last_post
    # A title is usually edited last, so only a failure that ends the thread outweighs it.
    final = last is talk.shape.posts[-1] and cues.reports_failure(own_words(last.text))
    for exchange in talk.exchanges:
        if final and last in exchange.branch.replies and _contradiction(talk, exchange, opening):
            reason = "The title says that it is solved, but the asker's last word is that it fails."
            return _left_at(talk, exchange, last, "disputed", reason)
    return Standing("resolved", "The title says that it is solved.", talk.shape.opening)


def _edited_solved(talk: Conversation) -> Standing | None:
    opening = talk.shape.opening
    if cues.edited_to_solved(own_words(opening.text)):
        return Standing("resolved", "The asker edited the question to say it is solved.", opening)
    return None


def _contradiction(talk: Conversation, exchange: Exchange, marked: Post) -> Post | None:
    own = exchange.branch.asker_alone().replies
    last = talk.last_with(own, ("agree", *CONCERNS)) or (own[-1] if own else None)
    if last is None:
        return None
    if marked.accepted_at and last.created and utc(last.created) < utc(marked.accepted_at):
        return None
    rejects = (
        exchange.asker.label == "strong_disagreement"
        or _took_it_back(talk, exchange)
        or (
            exchange.asker.label in DOUBTS
            and talk.stance(last) in ("disagree", "mixed")
            and cues.reports_failure(own_words(last.text))
        )
    )
    return last if rejects else None


def _retracted(
    talk: Conversation, since: Post, *, reason: str = "The asker says that the problem is back."
) -> Standing | None:
    """The asker's last word, if it comes after `since`, outside any branch, and reports failure."""
    last = talk.askers_last_post
    if last.id not in talk.asides or talk.places[last.id] <= talk.places[since.id]:
        return None
    if talk.asides[last.id].label != "strong_disagreement":
        return None
    if not cues.reports_failure(own_words(last.text)):
        return None
    return Standing("disputed", reason, last, None, talk.passage(last, CONCERNS), "answerer")


def _contested(talk: Conversation, answers: list[Exchange]) -> Standing | None:
    """The doubt that weighs most, unless a later answer that nobody doubts has overtaken it."""
    doubts = [(exchange, _doubt(talk, exchange)) for exchange in answers]
    clear = [exchange for exchange, doubt in doubts if doubt is None]
    overtaken = max((talk.places[exchange.branch.answer.id] for exchange in clear), default=0)
    endorsed = any(exchange.score.label == "strong_agreement" for exchange in clear)
    live = [
        doubt
        for _, doubt in doubts
        if doubt
        and talk.places[doubt.post.id] > overtaken
        and (talk.shape.by_asker(doubt.post) or not endorsed)
    ]
    return max(
        live,
        key=lambda doubt: (talk.shape.by_asker(doubt.post), talk.places[doubt.post.id]),
        default=None,
    )


def _doubt(talk: Conversation, exchange: Exchange) -> Standing | None:
    label, branch = exchange.score.label, exchange.branch
    askers = "partial_disagreement" if _took_it_back(talk, exchange) else exchange.asker.label
    if label not in DOUBTS:
        label = askers
    if label not in DOUBTS:
        return None
    turns = zip(branch.replies, branch.roles, strict=True)
    others = [reply for reply, role in turns if role == "other"]
    own = () if branch.self_answered else branch.asker_alone().replies
    post = talk.last_with(own, CONCERNS) if askers in DOUBTS else None
    post = post or talk.last_with(others, CONCERNS)
    if post and label == "partial_agreement" and cues.only_promises(own_words(post.text)):
        post = None
    if post is None:
        # "Thanks, I'll try that" leaves nothing hanging but the outcome.
        if label == "partial_agreement" and talk.stance(branch.replies[-1]):
            return None
        if own and talk.stance(own[-1]) == "agree":
            return None
        post = (own or others or branch.replies)[-1]
    who = "The asker" if talk.shape.by_asker(post) else "Someone"
    if label == "strong_disagreement":
        return _left_at(talk, exchange, post, "disputed", f"{who} rejects the answer.")
    what = "a question" if talk.stance(post) == "question" else "a reservation"
    return _left_at(talk, exchange, post, "open", f"{who} has {what} that is not settled.")


def _left_at(
    talk: Conversation, exchange: Exchange, post: Post, status: Status, reason: str
) -> Standing:
    later = exchange.branch.replies[exchange.branch.replies.index(post) + 1 :]
    taken_up = any(
        not same_author(reply, post)
        and not talk.shape.by_asker(reply)
        and reply.id not in talk.me_too
        and (same_author(reply, exchange.branch.answer) or talk.stance(reply) == "other")
        for reply in later
    )
    stances = CONCERNS if status == "disputed" else ("question", "disagree", "mixed")
    passage = talk.passage(post, stances)
    turn: Turn = "asker" if taken_up else "answerer"
    return Standing(status, reason, post, exchange.branch.answer, passage, turn)


def _unconfirmed(talk: Conversation, answers: list[Exchange]) -> Standing:
    best = max(
        answers,
        key=lambda exchange: (
            exchange.score.label == "strong_agreement",
            not exchange.branch.self_answered,
            _doubt(talk, exchange) is None,
            talk.places[exchange.branch.answer.id],
        ),
    )
    answer = best.branch.answer
    agreement = talk.last_with(best.branch.replies, ["agree"])
    if agreement and talk.shape.by_asker(agreement):
        reason = "The asker has not yet said how it went."
    elif agreement and best.score.label == "strong_agreement":
        reason = "Others agree with an answer, but the asker has not said whether it helped."
    else:
        reason, agreement = "It has an answer, and nobody has said whether it helped.", None
    passage = talk.passage(agreement, ["agree"]) if agreement else None
    return Standing("unconfirmed", reason, answer, answer, passage, "asker")
