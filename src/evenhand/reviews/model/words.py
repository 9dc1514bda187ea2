"""A review's plain words, however they were typed or scraped, and the lists in ``assets/``."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from evenhand.registry import assets_of
from evenhand.text.language import is_english
from evenhand.text.sentences import BREAK_TAG, Offsets

# Any other tag is more likely something that the reviewer typed, and stays.
_LEFTOVER = re.compile(
    rf"(?P<breaks>{BREAK_TAG.pattern}|\[/?(?:h[1-3r]|o?list|quote|\*)\])|(?P<entity>&#?\w{{1,8}};)"
    r"|</?(?:a|span)(?: [\w-]+=[^<>]*+)?>|\[/?(?:[biu]|spoiler|url(?:=[^\[\]]*+)?)\]",
    re.IGNORECASE,
)
_TRANSLATION_MARK = re.compile(r"\((?:Translated by Google|Original)\)")
_MOST_ACCENTS = 30
"""On one letter. Putting more in order would take quadratic time."""


@cache
def listed(name: str) -> frozenset[str]:
    """The words of one list."""
    lines = (assets_of("reviews") / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def content_words(text: str) -> list[str]:
    """The words in lower case, less the commonest. "Wasn't" gives "wasn" and "t"."""
    common = listed("common")
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in common]


def plain(text: str) -> str:
    """Without the HTML that scrapers leave in, or the BBCode of sites such as Steam."""
    return _LEFTOVER.sub(_meant, text)


def readable(text: str) -> tuple[str, Sequence[int]]:
    """Plain, with accents joined to letters, and where each of its offsets lies in ``text``."""
    if unicodedata.is_normalized("NFC", text) and not _LEFTOVER.search(text):
        return text, range(len(text) + 1)
    pieces, done = list[tuple[int, str]](), 0
    for found in _LEFTOVER.finditer(text):
        if _meant(found) == found[0]:
            continue
        pieces += [*_letters(text, done, found.start()), (found.start(), _meant(found))]
        done = found.end()
    pieces += _letters(text, done, len(text))
    offsets = [start for start, piece in pieces for _ in piece]
    return "".join(piece for _, piece in pieces), [*offsets, len(text)]


def english_span(text: str) -> Offsets | None:
    """All of an English text, or the English side of one that Google has translated."""
    marks = [edge for mark in _TRANSLATION_MARK.finditer(text) for edge in mark.span()]
    edges = [0, *marks, len(text)]
    sides = [
        span for span in zip(edges[::2], edges[1::2], strict=True) if text[slice(*span)].strip()
    ]
    if len(sides) > 1 and "(Original)" not in text:
        # With no mark for it, the original comes first.
        sides.reverse()
    return next((span for span in sides or [(0, 0)] if is_english(text[slice(*span)])), None)


def _meant(leftover: re.Match[str]) -> str:
    return "\n" if leftover["breaks"] else html.unescape(leftover["entity"] or "")


def _letters(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Each letter with its accents, and where it starts."""
    for at in range(start + 1, end + 1):
        if at == end or not unicodedata.combining(text[at]) or at - start > _MOST_ACCENTS:
            yield start, unicodedata.normalize("NFC", text[start:at])
            start = at
