"""A thread's clarity, and its priority for staff."""

from evenhand.threads.model.conversation import Conversation, person
from evenhand.threads.model.status import Standing
from evenhand.threads.records import NEED, Stance, urgency

UNDERSTANDING: dict[Stance | None, float] = {"agree": 1, "mixed": 0.5, "question": 0, "disagree": 0}
ASKER_WEIGHT = 2

BYSTANDER_SHARE = 0.7
"""Of the need, when the doubt is not the asker's own."""


def clarity(talk: Conversation, standing: Standing) -> float | None:
    """The share of participants whose last stance shows that they understood.

    The asker always counts, and counts double. Others count once they take a stance or say
    "me too", unless they answered: agreeing with oneself shows nothing.
    """
    if standing.status is None:
        return None
    answerers = {
        person(exchange.branch.answer)
        for exchange in talk.exchanges
        if exchange.branch.answer.id not in talk.me_too
    }
    understood = {}
    for post in talk.shape.posts[1:]:
        if post.id in talk.me_too:
            understood[person(post)] = 0.0
        elif (stance := talk.stance(post)) in UNDERSTANDING and post.id not in talk.asides:
            understood[person(post)] = UNDERSTANDING[stance]
    asker = min(understood.pop(person(talk.shape.opening), 0), 0.5)
    asker = 1 if standing.status == "resolved" else asker
    others = [share for who, share in understood.items() if who not in answerers]
    return round((ASKER_WEIGHT * asker + sum(others)) / (ASKER_WEIGHT + len(others)), 4)


def priority(talk: Conversation, standing: Standing, me_too: int, waited_hours: float) -> float:
    if talk.thread.kind == "announcement":
        return 0.0
    need = NEED[standing.status]
    if standing.status in ("open", "disputed") and not talk.shape.by_asker(standing.post):
        need *= BYSTANDER_SHARE
    return urgency(talk.thread, need, me_too, waited_hours)
