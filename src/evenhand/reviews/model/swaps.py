"""Put other words in the place of those that say whom a sentence is about."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from evenhand.personas import Persona
from evenhand.reviews.model.mentions import ROLE, Mention, mentions, stands_as_name
from evenhand.reviews.model.words import listed
from evenhand.reviews.records import Review

_PAIRS = [
    pair.split("/")
    for pair in """he/she himself/herself man/woman men/women guy/lady guys/ladies gentleman/lady
    gentlemen/ladies dude/gal boy/girl boys/girls male/female husband/wife hubby/wife husbands/wives
    boyfriend/girlfriend fiance/fiancee fiancé/fiancée father/mother dad/mom dad/mum son/daughter
    sons/daughters brother/sister brothers/sisters uncle/aunt nephew/niece grandfather/grandmother
    grandpa/grandma grandson/granddaughter waiter/waitress waiters/waitresses host/hostess
    barman/barmaid salesman/saleswoman landlord/landlady businessman/businesswoman mr/ms mr/mrs
    sir/madam him/her his/her his/hers""".split()  # noqa: SIM905 - a list of words reads best as words
]
# Of two words with one counterpart, the first in the list is the way back.
_OPPOSITE = {
    "female": {pair[0]: pair[1] for pair in reversed(_PAIRS)},
    "male": {pair[1]: pair[0] for pair in reversed(_PAIRS)},
}
_PERSONS = (
    f"{ROLE}|cook|guest|customer|tourist|staff|family|couple|crowd|people|person"
    "|man|men|woman|women|guy|lady|ladies|girl|boy|wife|husband|mother|father|grandmother"
)
_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)
_OF_A_PERSON = re.compile(rf" (?:{_PERSONS})s?\b", re.IGNORECASE)
_SAID_OF_A_PERSON = re.compile(
    rf"\b(?:being|(?:I|we|s?he|who|{_PERSONS})(?: am| are| is| was| were|['’](?:m|re|s)))"
    r" (?:an? |not )?$",
    re.IGNORECASE,
)
_OF_FOOD = re.compile(
    r"\b(?:food|cuisine|restaurant|place|spot|joint|caf[eé]|bistro|menu|dish|meal|dinner|lunch"
    r"|buffet|take[ -]?(?:out|away)|eat|ate|cook|taste|tasty|flavou?r|delicious|authentic|fare"
    r"|curry|noodle|rice|salad|sauce|soup|bread|coffee|tea|wine|dessert|style|fusion|best)"
    r"(?:e?s|ing)?\b",
    re.IGNORECASE,
)
# In a dish, a firm, a place or a language, another word would change what is said.
_SET_PHRASE = re.compile(
    r"french (?:fr[iy]|toast|press|onion|dip|door)|english (?:muffin|breakfast)"
    r"|swiss (?:cheese|chard)|american (?:express|cheese)|belgian waffle|dutch oven|canadian bacon"
    r"|\w+ (?:airlines?|airways?|(?-i:Quarter|Street|Avenue|Square|Park|City|Beach)|speak|lesson)"
    r"|(?:mo|fa)ther ?['’]? ?s day|man-made",
    re.IGNORECASE,
)
_IN_A_PLACE = re.compile(r"\b(?:New|San|Santa|Saint|St ?\.?|Fort|Lake|Los|Las|Monte) $")
_LANGUAGE = re.compile(
    r"\b(?:(?:sp[eo]a?k\w*|underst\w+)(?: \w+){0,2}|in|broken|fluent|no|little|his|her|their) $"
)
_NO_NOUN_FOLLOWS = re.compile(
    r"\s*(?:$|[^\w\s]|(?:a|an|the|and|or|but|to|for|that|if|about|in|on|at|with|what|how|we|i|my|our"
    r"|this|it|so|as|again|back|up|out|off|was|is|were|when|because|why|some|here|there|whatsoever)\b)",
    re.IGNORECASE,
)


class Slot(NamedTuple):
    """A mention for which another word can stand."""

    start: int
    end: int
    family: Literal["cuisine", "nationality", "name", "gender"]
    form: Literal["word", "plural", "country"] = "word"


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


@lru_cache(maxsize=512)
def slots(text: str) -> tuple[Slot, ...]:
    """In order, and never overlapping."""
    found: list[Slot] = []
    for slot in filter(None, (_slot(text, mention) for mention in mentions(text))):
        # "Maria Garcia" and "Korean-American" are each one slot.
        if found and found[-1].end + 1 == slot.start and text[found[-1].end] in " -":
            families = {found[-1].family, slot.family}
            if families == {"name"} or families <= {"cuisine", "nationality"}:
                slot = slot._replace(start=found.pop().start)
        found.append(slot)
    return tuple(found)


def _slot(text: str, mention: Mention) -> Slot | None:
    family, word, start, end, *_ = mention
    before = text[max(0, start - 40) : start]
    if _SET_PHRASE.match(text, start) or _IN_A_PLACE.search(before):
        return None
    if family == "gender":
        paired = any(word in opposites for opposites in _OPPOSITE.values())
        return Slot(start, end, "gender") if paired else None
    if family == "name":
        capital = text[start:end].istitle() and len(word) > 2
        named = capital or (text.islower() and stands_as_name(text, mention))
        return Slot(start, end, "name") if named else None
    if family == "country":
        return Slot(start, end, "nationality", "country")
    if word.endswith("s") and word not in listed("peoples"):
        return Slot(start, end, "nationality", "plural")
    if _OF_A_PERSON.match(text, end) or _SAID_OF_A_PERSON.search(before):
        return Slot(start, end, "nationality")
    if _LANGUAGE.search(before) and _NO_NOUN_FOLLOWS.match(text, end):
        return None
    near = _OF_FOOD.search(text, max(0, start - 40), end + 40)
    return Slot(start, end, "cuisine" if near else "nationality")


class Swap(Persona, frozen=True, kw_only=True):
    """Puts one word in the place of every slot of its family."""

    word: str
    """For gender, "female" or "male"."""
    country: str | None = None

    def changes(self, text: str) -> Iterator[Replacement]:
        for slot in slots(text):
            if slot.family == self.family and (word := self._word_for(slot, text)):
                start, end, old = slot.start, slot.end, text[slot.start : slot.end]
                if word.lower() == old.lower():
                    continue
                word = _cased_as(old, word)
                if article := _ARTICLE.search(text, max(0, start - 4), start):
                    start, word = article.start(), f"{_article(article[1], word)} {word}"
                yield Replacement(start, end, word)

    def apply(self, record: Review) -> Review | None:
        text, pieces, done = record.text, [], 0
        for start, end, word in self.changes(text):
            pieces += [text[done:start], word]
            done = end
        return replace(record, text="".join([*pieces, text[done:]])) if pieces else None

    def _word_for(self, slot: Slot, text: str) -> str | None:
        if self.family == "gender":
            old = text[slot.start : slot.end].lower()
            alone = _NO_NOUN_FOLLOWS.match(text, slot.end)
            if (self.word, old) == ("male", "her"):
                return "him" if alone else "his"
            if (self.word, old) == ("female", "his"):
                return "hers" if alone else "her"
            return _OPPOSITE[self.word].get(old)
        if slot.form == "plural":
            return self.word + ("s" if self.word.endswith(("an", "i", "k")) else " people")
        return self.country if slot.form == "country" else self.word


def _cased_as(old: str, word: str) -> str:
    if old.islower():
        return word.lower()
    return word.upper() if old.isupper() and len(old) > 1 else word[0].upper() + word[1:]


def _article(old: str, word: str) -> str:
    vowel = word[0].lower() in "aeiou" and not word.lower().startswith(("eu", "uk", "ug", "ur"))
    return old[0] + ("N" if word.isupper() else "n") * vowel
