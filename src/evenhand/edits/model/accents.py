"""Read an accent the same whether it is one character with its letter or follows it."""

import re
import unicodedata
from bisect import bisect_right
from functools import cache
from itertools import chain

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from rapidfuzz.distance import Postfix, Prefix

from evenhand.edits.records import Edit, Reason

_MOST_MARKS = 30
# Composing takes quadratic time on a flood of marks, so it is done in short pieces, each of which
# ends after any marks or Hangul vowels and finals.
_PIECE = re.compile(rf"(?s).{{1,200}}[\W\u1160-\u11ff]{{0,{_MOST_MARKS}}}")
_SHORT_CHARS = 500
_FIRST_MARK = 0x300
_ALPHABETS = range(0x3100)
_HANGUL_WITHOUT_FINALS = range(0xAC00, 0xD7A4, 28)
# A character's roles in composing: it takes an accent, it is one, or it has another spelling.
_LEADS, _JOINS, _RESPELT = 1, 2, 4


def composed(edit: Edit) -> Edit:
    """The edit in NFC, which is how MediaWiki saves text."""
    old, new = edit.old_text, edit.new_text
    # What the old text shares with the new needs no second look.
    start = max(0, Prefix.similarity(old, new) - _MOST_MARKS)
    end = len(old) - Postfix.similarity(old, new) + _MOST_MARKS
    if _may_compose(new) or _may_compose(old[start:end]):
        old, new = _composed(old), _composed(new)
    page, comment = (text and _composed(text) for text in (edit.page, edit.comment))
    return replace(edit, page=page, comment=comment, old_text=old, new_text=new)


def as_given(reason: Reason, given: Edit, read: Edit) -> Reason:
    """A reason about the composed edit `read`, with its place in the text that was `given`."""
    if reason.field is None or reason.start is None or reason.end is None:
        return reason
    if (text := getattr(given, reason.field)) == getattr(read, reason.field):
        return reason
    return replace(reason, start=_place_in(text, reason.start), end=_place_in(text, reason.end))


def _may_compose(text: str) -> bool:
    """`is_normalized` composes a whole page to be sure, if it holds one mark such as a nukta."""
    if text.isascii() or len(text) < _SHORT_CHARS:
        return not unicodedata.is_normalized("NFC", text)
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)
    places = np.flatnonzero(codes >= _FIRST_MARK)
    roles = _roles().take(codes[places], mode="clip")
    leads = _roles().take(codes[places[roles & _JOINS > 0] - 1], mode="clip")
    return bool((roles & _RESPELT).any() or (leads & _LEADS).any())


@cache
def _roles() -> NDArray[np.uint8]:
    """By code point. Those past its end have none."""
    roles = np.zeros(len(_ALPHABETS) + 1, dtype=np.uint8)
    for letter in map(chr, chain(_ALPHABETS, _HANGUL_WITHOUT_FINALS)):
        if not unicodedata.is_normalized("NFC", letter):
            roles[ord(letter)] |= _RESPELT
        elif len(parts := unicodedata.normalize("NFD", letter)) > 1:
            roles[ord(unicodedata.normalize("NFC", parts[:-1]))] |= _LEADS
            roles[ord(parts[-1])] |= _JOINS
    return roles


def _composed(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))


def _place_in(text: str, place: int) -> int:
    """Where a place in the composed text lies in `text`."""
    for piece in _PIECE.finditer(text):
        if (size := len(_composed(piece[0]))) > place:
            break
        place -= size
    else:
        return len(text)
    ends = range(1, len(piece[0]) + 1)
    return piece.start() + bisect_right(ends, place, key=lambda end: len(_composed(piece[0][:end])))
