"""The ways in which the same words reach us as different characters."""

import html
import re
import unicodedata
from collections.abc import Sequence

BREAK_TAG = re.compile(r"</?(?:br|p|div|li|ul|ol) ?/?>", re.IGNORECASE)
# Any other tag is more likely something that the reviewer typed, and stays.
_LEFTOVER = re.compile(
    rf"(?P<breaks>{BREAK_TAG.pattern})|(?P<entity>&#?\w{{1,8}};)"
    r"|</?(?:a|span)(?: [\w-]+=[^<>]*+)?>",
    re.IGNORECASE,
)
_MOST_ACCENTS = 30
"""On one letter. Putting more in order would take quadratic time."""


def plain(text: str) -> str:
    """Without the line breaks, links and entities of HTML that scrapers leave in."""
    return _LEFTOVER.sub(
        lambda found: "\n" if found["breaks"] else html.unescape(found["entity"] or ""), text
    )


def composed(text: str) -> tuple[str, Sequence[int]]:
    """With each accent joined to its letter, and the offset in ``text`` of each of its offsets."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    starts = [0]
    for at in range(1, len(text)):
        if not unicodedata.combining(text[at]) or at - starts[-1] > _MOST_ACCENTS:
            starts.append(at)
    ends = [*starts[1:], len(text)]
    letters = [unicodedata.normalize("NFC", text[a:b]) for a, b in zip(starts, ends, strict=True)]
    offsets = [start for start, letter in zip(starts, letters, strict=True) for _ in letter]
    return "".join(letters), [*offsets, len(text)]
