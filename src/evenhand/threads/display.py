"""How a scored thread is shown: what needs staff, why, and the sentence that decided it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from evenhand.evidence import (
    Bars,
    Block,
    Item,
    Lines,
    Panel,
    Series,
    Span,
    Stat,
    Stats,
    Tag,
    Tone,
    shorten,
)
from evenhand.files.dates import utc
from evenhand.threads.model.branches import Branch, Role, shape_of
from evenhand.threads.records import (
    BranchScore,
    Passage,
    Post,
    ReplyScore,
    Stance,
    Status,
    Thread,
    ThreadScore,
)

STATUS_TONES: dict[Status, Tone] = {
    "disputed": "bad",
    "open": "warn",
    "unanswered": "info",
    "unconfirmed": "plain",
    "resolved": "good",
    "no_question": "plain",
}
STANCE_TONES: dict[Stance, Tone] = {
    "agree": "good",
    "mixed": "warn",
    "question": "info",
    "disagree": "bad",
}
WRITERS: dict[Role, str] = {"asker": "Asker", "answerer": "Answerer", "other": "Someone else"}
POST_CHARACTERS = 420
SHOWN_BRANCHES, SHOWN_REPLIES, SHOWN_CATEGORIES = 3, 6, 12
MAX_CATEGORIES = 5000


def item(thread: Thread, score: ThreadScore) -> Item:
    """Writers appear by their part in the conversation, and never by name."""
    shape = shape_of(thread)
    tone = STATUS_TONES[score.status] if score.status and not score.announcement else "plain"
    badge = "announcement" if score.announcement else score.status or "not in English"
    tags = [Tag(badge, tone), *([Tag(thread.category)] if thread.category else [])]
    tags += [Tag("me too", "warn")] * bool(score.me_too) + [Tag("nudge")] * bool(score.nudge)
    tags += [Tag("closed")] * bool(thread.closed)
    facts = [f"{utc(shape.opening.created):%Y-%m-%d}"] if shape.opening.created else []
    reasons = [score.reason]
    if not score.announcement:
        facts.append(f"priority {score.priority:.2f}")
        if score.clarity is not None:
            facts.append(f"clarity {score.clarity:.0%}")
        if hours := score.waiting_hours:
            facts.append(
                f"waiting {hours:.0f} h" if hours < 48 else f"waiting {hours / 24:,.0f} days"
            )
        if score.me_too:
            others = "1 other person has" if score.me_too == 1 else f"{score.me_too} others have"
            reasons.append(f"{others} the same problem.")

    deciding = score.deciding
    decided_in = deciding.post if deciding else None
    blocks = [Block(_spans(shape.opening, None, None), "Question")]
    pairs = sorted(
        zip(shape.branches, score.branches, strict=True),
        key=lambda pair: (
            all(post.id != decided_in for post in (pair[0].answer, *pair[0].replies)),
            not pair[0].answer.accepted,
            not pair[0].replies,
        ),
    )
    for remark in shape.remarks:
        if remark.id == decided_in:
            blocks.append(Block(_spans(remark, None, deciding), "Asker's comment", indent=1))
    for branch, scored in pairs[:SHOWN_BRANCHES]:
        blocks += _branch_blocks(branch, scored, deciding)
    if (more := len(pairs) - SHOWN_BRANCHES) > 0:
        blocks.append(Block([Span(f"{more:,} more answer{'s' * (more > 1)}", "gap")]))
    if score.nudge:
        heading = f"Suggested nudge ({score.nudge.rule.replace('_', ' ')})"
        blocks.append(Block([Span(score.nudge.text)], heading, style="note"))
    return Item(
        id=thread.id,
        title=shorten(thread.title or shape.opening.text, 120),
        rank=score.priority,
        badge=badge,
        tone=tone,
        gist=f"“{shorten(deciding.text, 160)}”" if deciding else score.reason,
        tags=tags,
        facts=facts,
        reasons=reasons,
        blocks=blocks,
        url=thread.url,
    )


def _branch_blocks(branch: Branch, score: BranchScore, deciding: Passage | None) -> Iterator[Block]:
    label = {None: "not in English", "silent": "no replies"}.get(score.label, score.label or "")
    heading = "Accepted answer" if branch.answer.accepted else "Answer"
    yield Block(_spans(branch.answer, None, deciding), f"{heading}: {label.replace('_', ' ')}")
    hidden = 0
    for place, reply in enumerate(branch.replies):
        recent = place >= len(branch.replies) - SHOWN_REPLIES
        if not recent and not (deciding and deciding.post == reply.id):
            hidden += 1
            continue
        if hidden:
            yield Block([Span(f"{hidden:,} repl{'ies' if hidden > 1 else 'y'}", "gap")], indent=1)
            hidden = 0
        scored, who = score.replies[place], WRITERS[branch.roles[place]]
        heading = f"{who}: {scored.stance}" if scored.stance in STANCE_TONES else who
        yield Block(_spans(reply, scored, deciding), heading, indent=1)


def _spans(post: Post, score: ReplyScore | None, deciding: Passage | None) -> list[Span]:
    """The post's start, or the part around the deciding sentence, with its stances marked."""
    marks: dict[tuple[int, int], tuple[Tone, str]] = {
        (sentence.start, sentence.end): (STANCE_TONES[sentence.stance], "")
        for sentence in (score.sentences if score else ())
        if sentence.stance in STANCE_TONES
    }
    first = 0
    if deciding and deciding.post == post.id:
        span = deciding.start, deciding.end
        marks[span] = marks.get(span, ("plain",))[0], "deciding"
        first = max(0, deciding.start - 120) if deciding.end > POST_CHARACTERS else 0
    last = min(len(post.text), first + POST_CHARACTERS)
    spans, at = [Span("…", "gap")] * (first > 0), first
    for (start, end), (tone, note) in sorted(marks.items()):
        if start < last and end > first:
            start, end = max(start, first), min(end, last)
            spans += [Span(post.text[at:start]), Span(post.text[start:end], tone, note)]
            at = end
    spans += [Span(post.text[at:last]), *[Span("…", "gap")] * (last < len(post.text))]
    return [span for span in spans if span.text]


def rows(thread: Thread, score: ThreadScore) -> Iterator[dict[str, Any]]:
    yield {
        "id": score.id,
        "title": thread.title,
        "category": thread.category,
        "status": "announcement" if score.announcement else score.status,
        "clarity": score.clarity,
        "priority": score.priority,
        "reason": score.reason,
        "deciding": score.deciding.text if score.deciding else None,
        "me_too": score.me_too,
        "waiting_hours": None if score.announcement else score.waiting_hours,
        "announcement": score.announcement,
        "nudge": score.nudge.text if score.nudge else None,
        "branches": "; ".join(f"{each.id}: {each.label or 'none'}" for each in score.branches),
        "url": thread.url,
    }


class ThreadSummary:
    """Announcements are counted apart, and weigh on no status or clarity."""

    def __init__(self) -> None:
        self.statuses: Counter[Status | None] = Counter()
        self.announcements = self.nudges = 0
        self.categories: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.days: defaultdict[date, Counter[str]] = defaultdict(Counter)

    def add(self, record: Thread, score: ThreadScore) -> None:
        if score.announcement:
            self.announcements += 1
            return
        self.statuses[score.status] += 1
        self.nudges += score.nudge is not None
        if score.clarity is None:
            return
        tally = {"threads": 1, "percent": round(100 * score.clarity)}
        if record.category in self.categories or len(self.categories) < MAX_CATEGORIES:
            self.categories[record.category or "no category"].update(tally)
        if asked := min((utc(post.created) for post in record.posts if post.created), default=None):
            self.days[asked.date()].update(tally)

    def briefly(self) -> list[Panel]:
        return self.panels()[:1]

    def panels(self) -> list[Panel]:
        counts = self.statuses
        waiting = counts["disputed"] + counts["open"] + counts["unanswered"]
        stats = [
            Stat(f"{counts.total():,}", "threads"),
            Stat(f"{waiting:,}", "need staff", "bad"),
            Stat(f"{counts['unconfirmed']:,}", "unconfirmed"),
            Stat(f"{counts['resolved']:,}", "resolved", "good"),
            Stat(f"{self.nudges:,}", "nudges suggested", "info"),
        ]
        for count, label in (
            (self.announcements, "announcements"),
            (counts[None], "not in English"),
        ):
            stats += [Stat(f"{count:,}", f"{label}, set aside")] * bool(count)
        series = [
            Series(
                status, [counts[status] if each == status else None for each in STATUS_TONES], tone
            )
            for status, tone in STATUS_TONES.items()
        ]
        panels: list[Panel] = [
            Stats(stats, wide=True),
            Bars(list(STATUS_TONES), series, filters=True, title="Where threads stand"),
        ]
        return [*panels, *self._by_category(), *self._over_time()]

    def _by_category(self) -> Iterator[Panel]:
        if len(self.categories) > 1:
            largest = sorted(self.categories, key=lambda name: -self.categories[name]["threads"])
            names = sorted(
                largest[:SHOWN_CATEGORIES], key=lambda n: _clarity(self.categories[n]) or 0
            )
            series = [
                Series("clarity", [_clarity(self.categories[name]) for name in names], "good")
            ]
            caption = "The share of participants who showed that they understood, lowest first."
            title = "Clarity by category"
            yield Bars(names, series, percent=True, filters=True, title=title, caption=caption)

    def _over_time(self) -> Iterator[Panel]:
        if len(self.days) < 2:
            return
        first, days = min(self.days), (max(self.days) - min(self.days)).days
        step = next((step for step in (1, 7, 28, 91) if days / step <= 40), days // 40 + 1)
        periods: list[Counter[str]] = [Counter() for _ in range(days // step + 1)]
        for day, tally in self.days.items():
            periods[(day - first).days // step].update(tally)
        yield Lines(
            [str(first + timedelta(days=step * at)) for at in range(len(periods))],
            [Series("clarity", [_clarity(period) for period in periods], "good")],
            percent=True,
            title="Clarity over time",
            caption=f"By when the question was asked, {step} day{'s' * (step > 1)} to a point.",
        )


def _clarity(tally: Counter[str]) -> float | None:
    return tally["percent"] / tally["threads"] / 100 if tally["threads"] else None
