"""Read an accent the same whether it is one character with its letter or follows it."""

import re
import unicodedata
from bisect import bisect_right

from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from evenhand.edits.records import Edit, Reason

_MOST_MARKS = 30
# Composing takes quadratic time on a flood of marks, so it is done in short pieces, each of which
# ends after any marks or Hangul vowels and finals.
_PIECE = re.compile(rf"(?s).{{1,200}}[\W\u1160-\u11ff]{{0,{_MOST_MARKS}}}")


def composed(edit: Edit) -> Edit:
    """The edit in NFC, which is how MediaWiki saves text."""
    old, new = edit.old_text, _composed(edit.new_text)
    # What the old text shares with the new needs no second look.
    start = max(0, Prefix.similarity(old, new) - _MOST_MARKS)
    end = len(old) - Postfix.similarity(old, new) + _MOST_MARKS
    if not unicodedata.is_normalized("NFC", old[start:end]):
        old = _composed(old)
    page, comment = (text and _composed(text) for text in (edit.page, edit.comment))
    return replace(edit, page=page, comment=comment, old_text=old, new_text=new)


def as_given(reason: Reason, given: Edit, read: Edit) -> Reason:
    """A reason about the composed edit `read`, with its place in the text that was `given`."""
    if reason.field is None or reason.start is None or reason.end is None:
        return reason
    if (text := getattr(given, reason.field)) == getattr(read, reason.field):
        return reason
    return replace(reason, start=_place_in(text, reason.start), end=_place_in(text, reason.end))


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
