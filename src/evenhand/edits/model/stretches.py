"""Places in a page's old and new text."""

from collections.abc import Iterable
from typing import NamedTuple


class Stretch(NamedTuple):
    """A stretch of text, in characters."""

    start: int
    end: int


class Change(NamedTuple):
    """A stretch of the old text and what stands in its place. Either can be empty."""

    old: Stretch
    new: Stretch


def length(span: Stretch) -> int:
    return span.end - span.start


def total_length(spans: Iterable[Stretch]) -> int:
    return sum([end - start for start, end in spans])


def is_lopsided(sizes: tuple[int, int]) -> bool:
    """What a few words share with the pages that they replace is chance."""
    return max(sizes) > 2000 + 10 * min(sizes)


def sides(changes: list[Change]) -> tuple[list[Stretch], list[Stretch]]:
    """What went from the old text, and what came into the new."""
    gone = [change.old for change in changes if change.old.end > change.old.start]
    come = [change.new for change in changes if change.new.end > change.new.start]
    return gone, come
