"""What a person is shown, as plain data. The terminal, the reports and the web app all draw it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Tone = Literal["bad", "warn", "good", "plain", "info"]
Mark = Literal["", "inserted", "removed", "moved", "gap", "bad", "warn", "good", "plain", "info"]
GROUPED_AMONG = 2000
"""Groups are looked for among this many of the highest ranked items."""


class Span(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A run of text. A "gap" stands for text that is left out."""

    text: str
    mark: Mark = ""
    note: str = ""
    """A word or two shown after the text, such as its label."""


class Block(Struct, frozen=True, omit_defaults=True):
    """One piece of evidence: a part of a diff, a reply, a review, a nudge."""

    spans: Sequence[Span]
    heading: str = ""
    style: Literal["prose", "diff", "note"] = "prose"
    indent: int = 0


class Tag(Struct, frozen=True, array_like=True):
    """A short fact that a list can be filtered by, such as "flagged" or "food: negative"."""

    text: str
    tone: Tone = "plain"


class Item(Struct, frozen=True, omit_defaults=True):
    """One scored contribution."""

    id: str
    title: str
    rank: float
    """From 0 to 1. The highest needs a steward first."""
    badge: str
    """The verdict in a word or a number: "97%", "disputed"."""
    tone: Tone
    gist: str
    """The main evidence in one line, for the terminal and for folded rows."""
    tags: Sequence[Tag] = ()
    facts: Sequence[str] = ()
    """Shown in small print: the date, the edit summary, the stars."""
    reasons: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    url: str | None = None


class Stat(Struct, frozen=True):
    value: str
    label: str
    tone: Tone = "plain"


class Series(Struct, frozen=True):
    name: str
    values: Sequence[float | None]
    """One for each of the chart's labels; None is a gap."""
    tone: Tone | None = None
    """None takes the next colour of the palette."""


class _Panel(Struct, frozen=True, kw_only=True, tag_field="type", tag=str.lower):
    title: str = ""
    caption: str = ""
    wide: bool = False
    """Take the page's whole width, and not half."""


class Stats(_Panel, frozen=True):
    """Headline numbers."""

    stats: Sequence[Stat]


class Bars(_Panel, frozen=True):
    """Stacked bars: lying, with a name each, or upright, as a histogram or a timeline."""

    labels: Sequence[str]
    series: Sequence[Series]
    upright: bool = False
    percent: bool = False
    """Values are shares, shown as percentages."""
    filters: bool = False
    """A click on a bar shows the items with the tag "label: series", or else "label"."""


class Lines(_Panel, frozen=True):
    """Lines over evenly spaced labels."""

    labels: Sequence[str]
    series: Sequence[Series]
    percent: bool = False
    filled: bool = False
    """Shade under each line, as for densities."""
    marker: float | None = None
    """A dashed upright line, such as a threshold, this share of the way along."""


class Range(Struct, frozen=True):
    """An estimate and its interval, as places from 0 to 1 along an axis."""

    at: float
    low: float
    high: float
    text: str
    tone: Tone


class Strip(Struct, frozen=True):
    name: str
    curves: Sequence[Series] = ()
    """Each spans the axis, and is scaled to its own peak."""
    ranges: Sequence[Range] = ()
    summary: str = ""
    """What the curves show, for a reader who cannot see them."""


class Strips(_Panel, frozen=True):
    """Named rows of densities or of estimates, over one shared axis."""

    strips: Sequence[Strip]
    ticks: Sequence[tuple[float, str]]
    """Each label's place along the axis, from 0 to 1."""
    legend: Sequence[Tag]
    marker: float | None = None


class Grid(_Panel, frozen=True):
    """A table."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Quote(Struct, frozen=True):
    heading: str
    texts: Sequence[str] = ()
    tone: Tone = "plain"


class Quotes(_Panel, frozen=True):
    """Statements, each with any quotations that bear it out."""

    quotes: Sequence[Quote]


class Examples(_Panel, frozen=True):
    """A few items with their evidence, outside the ranked list."""

    items: Sequence[Item]
    unfolded: int | None = None
    """Those after this many are folded away."""


class Member(Struct, frozen=True, array_like=True):
    """An item's id and title. Two files may each have an item with that id."""

    id: str
    title: str


class Group(Struct, frozen=True):
    """Items that one reply may settle."""

    name: str
    members: Sequence[Member]

    @property
    def tag(self) -> str:
        return f"like: {self.name}"


class Groups(_Panel, frozen=True):
    """Every group, largest first, of which a few are shown. Their items are marked as alike."""

    groups: Sequence[Group]


class Heading(_Panel, frozen=True):
    """Starts a new section of panels."""


Panel = Stats | Bars | Lines | Strips | Grid | Quotes | Examples | Groups | Heading


def groups_in(panels: Iterable[Panel]) -> list[Group]:
    return [group for panel in panels if isinstance(panel, Groups) for group in panel.groups]


def grouping(groups: Iterable[Group]) -> Callable[[Item], Item]:
    """Gives an item with its group's tag and size, which no score of one record can know."""
    of = {member: group for group in groups for member in group.members}

    def grouped(item: Item) -> Item:
        if not (group := of.get(Member(item.id, item.title))):
            return item
        more = f"{len(group.members) - 1:,} more like this"
        tags = [*item.tags, Tag(group.tag, "info")]
        return replace(item, tags=tags, facts=[*item.facts, more], gist=f"{more} · {item.gist}")

    return grouped


def shorten(text: str, length: int) -> str:
    """One line of at most ``length`` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
