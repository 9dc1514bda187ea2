"""Ratings on any usual scale, as stars out of five."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from evenhand.files.tables import cell_text

YES_OR_NO = 1
"""The top of a scale of thumbs up and down, which are five stars and one."""

_NUMBER = re.compile(
    r"(?:rated |rating:? )?(\d{1,3}(?:[.,]\d+)?)(?: ?(?:/|out of|of) ?(\d{1,3})(?:[.,]0)?| ?(%))?"
    r"(?:[ -]?(?:stars?|bubbles?|★|⭐)\D*| ?[-–=:(] ?[^\W\d][a-z )]{0,30})?"
)
_BUBBLES = re.compile(r"(?:\w+ )?bubble[_-]([0-5][05])")
_STAR_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_THUMBS = dict.fromkeys(("true", "yes", "recommended", "👍"), 1) | dict.fromkeys(
    ("false", "no", "not recommended", "👎"), 0
)
_STATED = re.compile(r"(?:out of|/|\b[01] ?(?:-|–|to)) ?(4|5|6|7|10|20|100)\b", re.IGNORECASE)


class Rating(NamedTuple):
    value: float
    top: int | None = None
    """The top of its scale, if the cell itself shows that."""

    def stars(self, top: int) -> float | None:
        """None if it lies above its scale. ``top`` is its column's."""
        top = self.top or top
        if self.value > top:
            return None
        return 1.0 + 4 * self.value if top == YES_OR_NO else round(self.value * 5 / top, 2)


def parse_rating(cell: Any) -> Rating | None:
    """A cell such as 4, "4,5", "8/10", "5 - Excellent", "FOUR", "★★★☆☆", "bubble_40" or true."""
    return _parsed(cell_text(cell)[:80])


@lru_cache(maxsize=1000)
def _parsed(cell: str) -> Rating | None:
    text = unicodedata.normalize("NFKC", cell).strip().lower()
    if found := _NUMBER.fullmatch(text):
        top = 100 if found[3] else int(found[2] or 0) or None
        return Rating(float(found[1].replace(",", ".")), top)
    if found := _BUBBLES.fullmatch(text):
        return Rating(int(found[1]), 50)
    if text and not text.strip("★☆⭐\ufe0f "):
        return Rating(text.count("★") + text.count("⭐"))
    if text in _THUMBS:
        return Rating(_THUMBS[text], YES_OR_NO)
    stars = _STAR_WORDS.get(re.sub(r"[ -]stars?$", "", text))
    return Rating(stars, 5) if stars else None


def scale_top(header: str, cells: Sequence[str]) -> int | None:
    """The top of a column's scale, or None if most of its cells are ratings on no usual one."""
    ratings = list(filter(None, map(parse_rating, cells)))
    if len(ratings) * 2 <= len(cells):
        return None
    values = sorted(each.value for each in ratings if each.top is None)
    if not values:
        return ratings[0].top
    # A slip of the finger must not rescale all the others.
    highest = values[-1 - (len(values) >= 10) - len(values) // 100]
    if (stated := _STATED.search(header)) and highest <= int(stated[1]):
        return int(stated[1])
    if highest <= 5:
        return 5
    if highest <= 10:
        seven_points = highest == values[-1] == 7 and len(values) >= 20 and values[0] >= 1
        return 7 if seven_points and all(value % 1 == 0 for value in values) else 10
    if highest <= 50:
        return 50 if all(value % 5 == 0 for value in values if value <= highest) else None
    return 100 if highest <= 100 and values[len(values) // 2] >= 20 else None
