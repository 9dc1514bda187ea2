"""How scored edits are shown: each as a diff with its reasons, and all as a summary."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from evenhand.edits.model.diff import Diff, diff
from evenhand.edits.model.wikitext import Change, Stretch, length, total_length
from evenhand.edits.records import Edit, EditScore, EditVerdict
from evenhand.evidence import (
    Bars,
    Block,
    Item,
    Mark,
    Panel,
    Series,
    Span,
    Stat,
    Stats,
    Tag,
    shorten,
)

_CONTEXT_CHARS = 90
_SIDE_CHARS = 500
_DIFF_CHARS = 2000
_PAGES_TALLIED = 5000
_BANDS = (0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


def item(edit: Edit, score: EditScore) -> Item:
    """The author is not shown: it would sway the patroller as it sways other models."""
    facts = [f"{edit.created:%Y-%m-%d %H:%M}"] if edit.created else []
    facts.append(f"{len(edit.new_text) - len(edit.old_text):+,} characters")
    facts.append(f"Summary: {shorten(edit.comment, 200)}" if edit.comment else "No summary")
    tags = [Tag("flagged", "bad")] if score.flagged else []
    if edit.restores in ("kept", "undone"):
        tags.append(Tag("revert"))
    agreeing = (each for each in score.reasons if (each.weight > 0) == score.flagged)
    telling = sorted(
        agreeing, key=lambda reason: reason.field is None and "characters" not in reason.text
    )
    return Item(
        id=score.id,
        title=shorten(edit.page or f"Edit {score.id}", 200),
        rank=score.probability,
        badge=_percent(score.probability),
        tone="plain" if not score.flagged else "bad" if score.probability >= 0.5 else "warn",
        gist=next((reason.text for reason in (*telling, *score.reasons)), ""),
        tags=tags,
        facts=facts,
        reasons=[f"{reason.text} ({reason.weight:+.1f})" for reason in score.reasons],
        blocks=[Block(list(_spans(edit)), style="diff")],
        url=edit.url,
    )


def marked(item: Item, verdict: EditVerdict) -> Item:
    """A person's word takes the place of the probability, in the badge and in the ranking."""
    word = Tag("damaging", "bad") if verdict.damaging else Tag("good", "good")
    rank = float(verdict.damaging)
    return replace(item, rank=rank, badge=word.text, tone=word.tone, tags=[word, *item.tags])


def _percent(probability: float) -> str:
    return (
        "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"
    )


def _spans(edit: Edit) -> Iterator[Span]:
    """The changes with a little context. If they are too many, the largest are shown."""
    old, new = edit.old_text, edit.new_text
    changed = diff(old, new)
    if not changed.changes:
        yield Span("No change to the text", "gap")
        return
    shown = _largest(changed)
    done = None
    for change in shown:
        yield from _context(new, done, change.new.start)
        yield from _side(old, change.old, "removed", changed.removed)
        yield from _side(new, change.new, "inserted", changed.inserted)
        done = change.new.end
    yield from _context(new, done, None)
    if left := len(changed.changes) - len(shown):
        yield Span(f"{left:,} smaller changes are not shown", "gap")


def _largest(changed: Diff) -> list[Change]:
    """What was inserted or removed comes first. A few moves stand for the rest."""

    def size(change: Change) -> int:
        return sum(min(length(place), _SIDE_CHARS) for place in change)

    def own_size(change: Change) -> int:
        own = _within(change.old, changed.removed), _within(change.new, changed.inserted)
        return sum(min(total_length(places), _SIDE_CHARS) for places in own)

    shown, room = [], _DIFF_CHARS
    for change in sorted(changed.changes, key=lambda c: (own_size(c), size(c)), reverse=True):
        if room > 0:
            shown.append(change)
            room -= size(change) + (_CONTEXT_CHARS if own_size(change) else _SIDE_CHARS)
    return sorted(shown)


def _within(place: Stretch, spans: list[Stretch]) -> list[Stretch]:
    """The spans, which are in order, that start in this place."""
    return spans[bisect_left(spans, (place.start,)) : bisect_left(spans, (place.end,))]


def _context(text: str, start: int | None, end: int | None) -> Iterator[Span]:
    """The text between two changes. None stands for the edge of the page."""
    first, last = start or 0, len(text) if end is None else end
    head, tail = (0 if edge is None else _CONTEXT_CHARS for edge in (start, end))
    if last - first <= head + tail + 20:
        parts = [Span(text[first:last])]
    else:
        parts = [
            Span(text[first : first + head]),
            Span("…", "gap"),
            Span(text[last - tail : last]),
        ]
    return (part for part in parts if part.text)


def _side(text: str, place: Stretch, mark: Mark, own: list[Stretch]) -> Iterator[Span]:
    """One side of a change. What lies between the stretches that are its `own` only moved."""
    done, room = place.start, _SIDE_CHARS
    note = "moved away" if mark == "removed" else "moved here"
    for start, end in [*_within(place, own), Stretch(place.end, place.end)]:
        if room <= 0:
            break
        for part in _context(text, done, start):
            yield part if part.mark else Span(part.text, "moved", note)
        room -= min(start - done, _CONTEXT_CHARS)
        done = min(end, start + max(room, _CONTEXT_CHARS))
        room -= done - start
        if done > start:
            yield Span(text[start:done], mark)
    if place.end > done:
        yield Span(f"{place.end - done:,} more characters", "gap")


def slim(edit: Edit) -> Edit:
    """All that `rows` reads."""
    return replace(edit, old_text="", new_text="")


def rows(edit: Edit, score: EditScore) -> list[dict[str, Any]]:
    return [
        {
            "id": score.id,
            "page": edit.page,
            "created": edit.created and edit.created.isoformat(),
            "probability": score.probability,
            "flagged": score.flagged,
            "reasons": "; ".join(reason.text for reason in score.reasons),
            "comment": edit.comment,
            "url": edit.url,
        }
    ]


class EditSummary:
    """Counts by probability, by month and by page."""

    def __init__(self) -> None:
        self._bands: Counter[tuple[int, bool]] = Counter()
        self._months: Counter[tuple[int, bool]] = Counter()
        self._flagged_pages: Counter[str] = Counter()

    def add(self, record: Edit, score: EditScore) -> None:
        self._bands[sum(score.probability > edge for edge in _BANDS), score.flagged] += 1
        if record.created:
            self._months[record.created.year * 12 + record.created.month - 1, score.flagged] += 1
        if score.flagged and record.page:
            self._flagged_pages[record.page] += 1
            if len(self._flagged_pages) > 2 * _PAGES_TALLIED:
                self._flagged_pages = Counter(dict(self._flagged_pages.most_common(_PAGES_TALLIED)))

    def briefly(self) -> list[Panel]:
        return self.panels()[:1]

    def panels(self) -> list[Panel]:
        count = self._bands.total()
        flagged = sum(times for (_, flag), times in self._bands.items() if flag)
        stats = [
            Stat(f"{count:,}", "edits scored" if count != 1 else "edit scored"),
            Stat(f"{flagged:,}", "flagged for review", "bad"),
            Stat(f"{flagged / max(count, 1):.1%}", "of all edits"),
        ]
        bands = {at: f"to {edge:.0%}" for at, edge in enumerate(_BANDS)}
        panels: list[Panel] = [
            Stats(stats),
            _bars("Edits by probability of damage", self._bands, bands),
        ]
        if months := [month for month, _ in self._months]:
            panels += self._timeline(min(months), max(months))
        if len(self._flagged_pages) > 1:
            pages, times = zip(*self._flagged_pages.most_common(8), strict=True)
            labels = [shorten(page, 40) for page in pages]
            panels.append(
                Bars(labels, [Series("flagged", times, "bad")], title="Most flagged pages")
            )
        return panels

    def _timeline(self, first: int, last: int) -> list[Panel]:
        if last - first < 36:
            months = {at: f"{at // 12}-{at % 12 + 1:02}" for at in range(first, last + 1)}
            return [_bars("Edits by month", self._months, months)] if last > first else []
        counts: Counter[tuple[int, bool]] = Counter()
        for (month, flag), times in self._months.items():
            counts[month // 12, flag] += times
        years = {year: str(year) for year in range(max(first, last - 480) // 12, last // 12 + 1)}
        return [_bars("Edits by year", counts, years)]


def _bars(title: str, counts: Counter[tuple[int, bool]], labels: dict[int, str]) -> Bars:
    series = [
        Series("flagged", [counts[at, True] for at in labels], "bad"),
        Series("not flagged", [counts[at, False] for at in labels], "plain"),
    ]
    return Bars(list(labels.values()), series, upright=True, title=title)
