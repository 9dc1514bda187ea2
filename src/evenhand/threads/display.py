"""How a scored thread is shown: whether it needs staff, why, and how long it has waited."""

from collections.abc import Iterator
from typing import Any

from evenhand.evidence import Block, Item, Span, Tag, shorten
from evenhand.files.dates import utc
from evenhand.threads.excerpts import Excerpts, title_of
from evenhand.threads.records import Status, Thread, ThreadScore, holds_private

BADGES: dict[Status | None, Tag] = {
    "disputed": Tag("disputed", "bad"),
    "open": Tag("open", "warn"),
    "unanswered": Tag("unanswered", "info"),
    "unconfirmed": Tag("unconfirmed"),
    "resolved": Tag("resolved", "good"),
    "no_question": Tag("no question"),
    None: Tag("not in English"),
}
NEEDS_STAFF, OVERDUE = Tag("needs staff", "warn"), Tag("overdue", "bad")
CAME_BACK = Tag("marked solved, but someone came back", "bad")
NEEDS_NOBODY = Tag("listed as waiting, but needs nobody", "good")
NUDGE, PRIVATE = Tag("nudge"), Tag("private", "warn")


def against_mark(score: ThreadScore) -> Tag | None:
    """Where the forum's own filter would mislead staff."""
    if score.needs_staff:
        return CAME_BACK if score.mark == "solved" else None
    return NEEDS_NOBODY if score.mark == "waiting" and score.status else None


def verdict_tags(score: ThreadScore) -> list[Tag]:
    tags = [BADGES[score.status], *[NEEDS_STAFF] * score.needs_staff, *[OVERDUE] * score.overdue]
    return [*tags, *filter(None, [against_mark(score)]), *[NUDGE] * bool(score.nudge)]


def item(thread: Thread, score: ThreadScore) -> Item:
    badge, excerpts, waiting = BADGES[score.status], Excerpts(thread, score), _waiting(score)
    tags = [*verdict_tags(score), *([Tag(thread.category)] if thread.category else [])]
    tags += [Tag("me too", "warn")] * bool(score.me_too) + [Tag("closed")] * bool(thread.closed)
    if holds_private(thread):
        tags = [*(tag for tag in tags if tag.text != PRIVATE.text), PRIVATE]
    asked = excerpts.shape.opening.created
    facts = [f"{utc(asked):%Y-%m-%d}" if asked else "", waiting]
    reasons = [score.reason]
    if score.status != "no_question":
        facts += ["" if score.need is None else f"need {score.need:.0%}"]
        facts += [f"priority {score.priority:.2f}"]
        facts += ["" if score.clarity is None else f"clarity {score.clarity:.0%}"]
        if score.me_too:
            others = "1 other person has" if score.me_too == 1 else f"{score.me_too} others have"
            reasons.append(f"{others} the same problem.")
    gist = [waiting * score.needs_staff, "marked solved" * (CAME_BACK in tags)]
    gist += [f"“{shorten(score.deciding.text, 160)}”" if score.deciding else score.reason]
    blocks = list(excerpts.blocks())
    if score.nudge:
        heading = f"Suggested nudge ({score.nudge.rule.replace('_', ' ')})"
        blocks.append(Block([Span(score.nudge.text)], heading, style="note"))
    return Item(
        id=thread.id,
        title=title_of(thread),
        rank=score.priority,
        badge=badge.text,
        tone=badge.tone,
        gist=" · ".join(filter(None, gist)),
        tags=tags,
        facts=list(filter(None, facts)),
        reasons=reasons,
        blocks=blocks,
        url=thread.url,
    )


def _waiting(score: ThreadScore) -> str:
    hours = score.waiting_hours
    if hours is None or not (score.needs_staff or score.status == "unconfirmed"):
        return ""
    span = _span(hours)
    if score.needs_staff:
        return f"waiting {span}" + ", overdue" * score.overdue
    return f"the asker's turn for {span}"


def _span(hours: float) -> str:
    if hours < 48:
        return f"{hours:.0f} h" if hours >= 1 else "under 1 h"
    days = hours / 24
    return f"{days:.0f} days" if days < 730 else f"{days / 365:,.0f} years"


def rows(thread: Thread, score: ThreadScore) -> Iterator[dict[str, Any]]:
    against = against_mark(score)
    yield {
        "id": score.id,
        "title": thread.title,
        "category": thread.category,
        "status": score.status,
        "clarity": score.clarity,
        "priority": score.priority,
        "reason": score.reason,
        "deciding": score.deciding.text if score.deciding else None,
        "me_too": score.me_too,
        "waiting_hours": score.waiting_hours,
        "announcement": score.announcement,
        "nudge": score.nudge.text if score.nudge else None,
        "branches": "; ".join(f"{each.id}: {each.label or 'none'}" for each in score.branches),
        "url": thread.url,
        "need": score.need,
        "needs_staff": score.needs_staff,
        "overdue": score.overdue,
        "mark": score.mark,
        "against_mark": against.text if against else None,
        "private": holds_private(thread),
    }
