"""Rewrite a sentence so that the encoder cannot see whom it is about.

Names, nationalities, cuisines, faiths and gendered words each become one fixed word, so sentences
that differ only in those get the very same labels. Emoji, which the encoder has no tokens for,
become words, and HTML's entities become their characters.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenhand.reviews.model.mentions import ENTITY, NEUTRAL, mentions

_FIXED = {"name": "alex", "people": "italian", "country": "italy"}
_EMOJI = {
    "great": "👍👌👏🙌💯🔥⭐🌟✨🎉🥳🤩😎💪✅🏆🥇🙏🤗",
    "love it": "❤♥💕💖💗💙💚💛💜🧡🤍💞💓😍🥰😘🫶",
    "happy": "😀😃😄😁😊☺🙂😇😌",
    "delicious": "😋🤤",
    "awful": "👎😡😠🤬💩😤🖕❌🚫🗑",
    "disgusting": "🤮🤢",
    "disappointing": "😞😔😢😭☹🙁😟😩😫😣😖💔😒🙄😑🤦😕",
}
_FACES = {":)": "happy", ":-)": "happy", ":(": "disappointing", ":-(": "disappointing"}
_PICTURES = {picture: word for word, pictures in _EMOJI.items() for picture in pictures} | _FACES

# The look-ahead passes over letters and spaces, which makes the search five times as fast.
_SYMBOL = re.compile(
    rf"(?=[^\w\s])(?:{ENTITY}"
    rf"|(?P<picture>{'|'.join(map(re.escape, _PICTURES))})[\ufe0f\U0001f3fb-\U0001f3ff]*)"
)


@dataclass(frozen=True)
class Neutral:
    """A rewritten sentence, and the way back to the original's offsets."""

    text: str
    _here: list[int]
    _there: list[int]

    def original(self, offset: int) -> int:
        """Where the word that starts at ``offset`` of ``text`` starts in the original."""
        piece = bisect_right(self._here, offset) - 1
        # Odd pieces are replacements, whose insides have no counterpart.
        return self._there[piece] + (0 if piece % 2 else offset - self._here[piece])


def neutralise(text: str, tokenizer: Any) -> Neutral:
    """``tokenizer`` is the encoder's."""
    text = text.replace("’", "'").replace("\xa0", " ")
    pieces: list[str] = []
    here, there, done, last = [0], [0], 0, None
    for start, end, form in sorted([*_identities(text, tokenizer), *_symbols(text)]):
        between = text[done:start]
        if form == last and between in ("", " ", "-"):
            # "Maria Garcia", "Korean-American" and a row of hearts are each one thing.
            there[-1] = done = end
            continue
        pieces += [between, form]
        here += [here[-1] + len(between), here[-1] + len(between) + len(form)]
        there += [start, end]
        done, last = end, form.removeprefix("an ")
    return Neutral("".join([*pieces, text[done:]]), here, there)


def _identities(text: str, tokenizer: Any) -> Iterator[tuple[int, int, str]]:
    for each in mentions(text, tokenizer):
        form = _FIXED.get(each.family) or NEUTRAL.get(each.word)
        # The article and a compass point go too: "a South Indian" is "an Italian".
        if each.article and form in (*_FIXED.values(), "owner"):
            yield each.lead, each.end, f"an {form}"
        elif form:
            yield each.lead if each.family in ("people", "country") else each.start, each.end, form


def _symbols(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _SYMBOL.finditer(text):
        if match["picture"]:
            yield *match.span(), f" {_PICTURES[match['picture']]} "
        else:
            yield *match.span(), html.unescape(match[0]).replace("’", "'")
