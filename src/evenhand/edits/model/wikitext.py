"""A page's text: its words in any script, those that a reader sees, and stretches of it."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

# Listing what ends a word, rather than using \w, keeps Indic vowel signs inside their word.
_BREAKS = (
    r"\s\x00-/:-@\[-`{-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965"
    r"\u2000-\u200b\u200e-\u2bff\u3000-\u303f\uff00-\uff0f\uff1a-\uff20\U0001f000-\U0001faff"
)
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han put no spaces between words.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"

WORD = re.compile(rf"[^{_BREAKS}{_UNSPACED}]+|[{_UNSPACED}]{{1,3}}")
TOKEN = re.compile(rf"(?:[^{_BREAKS}{_UNSPACED}]+|[\s\S])[^\S\n]*")
"""A word or one other character, with the spaces after it. Tokens join up to the whole text."""

URL = re.compile(r"(?:https?://|www\.)[^\s|\]<>}]+")

# Every repeat is bounded or stops at its own opening mark, so time is linear on any input.
_MARKUP = re.compile(
    r"""
      <ref\b[^<>/]{0,200}>[^<]{0,2000}</ref>
    | </?[a-zA-Z][^<>]{0,200}>
    | \{\{[^{}|\n]{0,80}
    | \[\[[^\[\]|:\n]{1,20}:[^\[\]|\n]{0,200}
    | \[\[[^\[\]|\n]{1,200}\|
    | \|[^|=\n\[\]{}]{1,30}=
    | \|\s?(?:thumb|right|left|center|frame|\d{1,4}px)\b
    | (?:https?://|www\.)[^\s|\]<>}]+
    """,
    re.VERBOSE,
)
_MARKS = str.maketrans(dict.fromkeys("[]{}|=*#<>_", " ") | dict.fromkeys("'\u2019"))


def prose(wikitext: str) -> str:
    """The words a reader would see, on one line.

    Works on fragments, whose brackets need not balance. The values of a template's parameters
    stay, because an infobox shows them.
    """
    return " ".join(html.unescape(_MARKUP.sub(" ", wikitext)).translate(_MARKS).split())


class Stretch(NamedTuple):
    """A stretch of text, in characters."""

    start: int
    end: int


class Change(NamedTuple):
    """A stretch of the old text and what stands in its place. Either can be empty."""

    old: Stretch
    new: Stretch


def length(stretch: Stretch) -> int:
    return stretch.end - stretch.start


def total_length(stretches: Iterable[Stretch]) -> int:
    return sum([end - start for start, end in stretches])


def is_lopsided(sizes: tuple[int, int]) -> bool:
    """What a few words share with the pages that they replace is chance."""
    return max(sizes) > 2000 + 10 * min(sizes)


def sides(changes: list[Change]) -> tuple[list[Stretch], list[Stretch]]:
    """What went from the old text, and what came into the new."""
    gone = [change.old for change in changes if change.old.end > change.old.start]
    come = [change.new for change in changes if change.new.end > change.new.start]
    return gone, come
