"""A forum at a glance: who waits, where its own marks mislead, and how clear its answers are."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from evenhand.evidence import Bars, Groups, Lines, Panel, Series, Stat, Stats, Tag
from evenhand.files.dates import utc
from evenhand.threads.display import (
    BADGES,
    CAME_BACK,
    NEEDS_NOBODY,
    NEEDS_STAFF,
    NUDGE,
    OVERDUE,
    verdict_tags,
)
from evenhand.threads.records import Thread, ThreadScore
from evenhand.threads.troubles import Troubles

SHOWN_CATEGORIES = 12
MAX_CATEGORIES = 5000


class ThreadSummary:
    """It counts the items' own tags, so each count is that of a filter."""

    def __init__(self) -> None:
        self.threads = 0
        self.tags: Counter[Tag] = Counter()
        self.troubles = Troubles()
        self.categories: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.days: defaultdict[date, Counter[str]] = defaultdict(Counter)

    def add(self, record: Thread, score: ThreadScore) -> None:
        self.threads += 1
        self.tags.update(verdict_tags(score))
        self.troubles.add(record, score)
        if score.clarity is None or score.status == "no_question":
            return
        tally = {"threads": 1, "percent": round(100 * score.clarity)}
        if record.category in self.categories or len(self.categories) < MAX_CATEGORIES:
            self.categories[record.category or "no category"].update(tally)
        if asked := min((utc(post.created) for post in record.posts if post.created), default=None):
            self.days[asked.date()].update(tally)

    def briefly(self) -> list[Panel]:
        return [self._counts(), *self._groups()]

    def panels(self) -> list[Panel]:
        statuses = [tag for status, tag in BADGES.items() if status]
        return [
            self._counts(),
            *self._against_marks(),
            *self._groups(),
            self._bars(statuses, "Where threads stand"),
            *self._by_category(),
            *self._over_time(),
        ]

    def _counts(self) -> Stats:
        def stat(tag: Tag, label: str = "") -> Stat:
            return Stat(f"{self.tags[tag]:,}", label or tag.text, tag.tone)

        def if_any(*tags: Tag) -> Iterator[Stat]:
            return (stat(tag) for tag in tags if self.tags[tag])

        stats = [
            stat(NEEDS_STAFF, "need staff"),
            *if_any(OVERDUE, CAME_BACK, NEEDS_NOBODY),
            stat(BADGES["unconfirmed"]),
            stat(BADGES["resolved"]),
            *if_any(BADGES["no_question"], BADGES[None]),
            stat(NUDGE, "nudges suggested"),
            Stat(f"{self.threads:,}", "threads"),
        ]
        return Stats(stats, wide=True)

    def _against_marks(self) -> Iterator[Panel]:
        if self.tags[CAME_BACK] or self.tags[NEEDS_NOBODY]:
            caption = "Its own filter hides threads that need staff, and lists some that do not."
            yield self._bars([CAME_BACK, NEEDS_NOBODY], "Where the forum's marks mislead", caption)

    def _groups(self) -> Iterator[Panel]:
        if groups := self.troubles.groups():
            yield Groups(groups, title="Waiting questions about one trouble")

    def _bars(self, tags: list[Tag], title: str, caption: str = "") -> Bars:
        series = [
            Series(tag.text, [self.tags[tag] if each == tag else None for each in tags], tag.tone)
            for tag in tags
        ]
        return Bars([tag.text for tag in tags], series, filters=True, title=title, caption=caption)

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
