"""Find the words of a sentence that say whom it is about, and put others in their place."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from evenhand.personas import Persona
from evenhand.reviews.model.words import listed

Family = Literal["cuisine", "nationality", "name", "gender"]
Form = Literal["word", "plural", "country"]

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
    "waiter|waitress|server|host|hostess|bartender|barista|manager|owner|chef|cook|receptionist"
    "|driver|agent|cashier|friend|guest|customer|tourist|staff|family|couple|crowd|people|person"
    "|man|men|woman|women|guy|lady|ladies|girl|boy|wife|husband|mother|father|grandmother"
)
_WORD = re.compile(r"[^\W\d_]+")
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]+)")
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
_INTRODUCED = re.compile(
    rf"(?:\b(?i:our|my|the) (?:{_PERSONS}),?|\b(?:named|name (?:is|was))|\b(?:Mr|Mrs|Ms)\.?) $"
)
_ACTS = re.compile(r" (?:was|is|and|has|did|took|made|gave|\w+ed)\b| ?['’]s\b")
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


class Mention(NamedTuple):
    start: int
    end: int
    family: Family
    form: Form = "word"


class Change(NamedTuple):
    start: int
    end: int
    text: str


@cache
def _peoples() -> dict[str, Form]:
    forms: dict[str, Form] = dict.fromkeys(listed("countries"), "country")
    for word in listed("peoples"):
        forms[word] = "word"
        forms.setdefault(f"{word}s", "plural")
    return forms


@lru_cache(maxsize=512)
def mentions(text: str) -> tuple[Mention, ...]:
    """In order, and never overlapping."""
    found: list[Mention] = []
    uncased = text.islower()
    for word in _WORD.finditer(text):
        if found and word.start() < found[-1].end:
            continue
        if (mention := _mention(text, word, uncased)) is None:
            continue
        start = mention.start
        if _SET_PHRASE.match(text, start) or _IN_A_PLACE.search(text, max(0, start - 8), start):
            continue
        # "Maria Garcia" and "Korean-American" are each one mention.
        if found and found[-1].end + 1 == mention.start and text[found[-1].end] in " -":
            families = {found[-1].family, mention.family}
            if families == {"name"} or families <= {"cuisine", "nationality"}:
                mention = mention._replace(start=found.pop().start)
        found.append(mention)
    return tuple(found)


def _mention(text: str, word: re.Match[str], uncased: bool) -> Mention | None:
    (start, end), lower = word.span(), word[0].lower()
    before = text[max(0, start - 40) : start]
    second = _NEXT_WORD.match(text, end)
    if second and (pair := f"{lower}_{second[1].lower()}") in _peoples():
        lower, end = pair, second.end()
    if lower in _OPPOSITE["female"] or lower in _OPPOSITE["male"]:
        return Mention(start, end, "gender")
    if form := _peoples().get(lower):
        if form != "word" or _OF_A_PERSON.match(text, end) or _SAID_OF_A_PERSON.search(before):
            return Mention(start, end, "nationality", form)
        if _LANGUAGE.search(before) and _NO_NOUN_FOLLOWS.match(text, end):
            return None
        near = _OF_FOOD.search(text, max(0, start - 40), end + 40)
        return Mention(start, end, "cuisine" if near else "nationality")
    capital = word[0].istitle() and len(lower) > 2
    # With no capitals to go by, a word is a name only where one would stand.
    placed = uncased and (_INTRODUCED.search(before) or _ACTS.match(text, end))
    if lower in listed("names") and (capital or placed):
        return Mention(start, end, "name")
    if capital and lower not in listed("common") and _INTRODUCED.search(before):
        return Mention(start, end, "name")
    return None


class Swap(Persona, frozen=True, kw_only=True):
    """Puts one word in the place of every mention of its family."""

    word: str
    """For gender, "female" or "male"."""
    country: str | None = None

    def changes(self, text: str) -> Iterator[Change]:
        for mention in mentions(text):
            if mention.family == self.family and (word := self._word_for(mention, text)):
                start, end, old = mention.start, mention.end, text[mention.start : mention.end]
                if word.lower() == old.lower():
                    continue
                word = _cased_as(old, word)
                if article := _ARTICLE.search(text, max(0, start - 4), start):
                    start, word = article.start(), f"{_article(article[1], word)} {word}"
                yield Change(start, end, word)

    def rewrite(self, text: str) -> str:
        pieces, done = [], 0
        for start, end, word in self.changes(text):
            pieces += [text[done:start], word]
            done = end
        return "".join([*pieces, text[done:]])

    def _word_for(self, mention: Mention, text: str) -> str | None:
        if self.family == "gender":
            old = text[mention.start : mention.end].lower()
            alone = _NO_NOUN_FOLLOWS.match(text, mention.end)
            if (self.word, old) == ("male", "her"):
                return "him" if alone else "his"
            if (self.word, old) == ("female", "his"):
                return "hers" if alone else "her"
            return _OPPOSITE[self.word].get(old)
        if mention.form == "plural":
            return self.word + ("s" if self.word.endswith(("an", "i", "k")) else " people")
        return self.country if mention.form == "country" else self.word


def _cased_as(old: str, word: str) -> str:
    if old.islower():
        return word.lower()
    return word.upper() if old.isupper() and len(old) > 1 else word[0].upper() + word[1:]


def _article(old: str, word: str) -> str:
    vowel = word[0].lower() in "aeiou" and not word.lower().startswith(("eu", "uk", "ug", "ur"))
    return old[0] + ("N" if word.isupper() else "n") * vowel
