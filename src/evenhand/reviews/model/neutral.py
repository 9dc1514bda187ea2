"""Rewrite a sentence so that the encoder cannot see whom it is about.

Names, nationalities, cuisines, faiths and gendered words each become one fixed word, so sentences
that differ only in those get the very same labels. Emoji, which the encoder has no tokens for,
become words, and HTML's entities become their characters.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from evenhand.reviews.model.words import listed

NAME, PEOPLE, COUNTRY = "alex", "italian", "italy"

_FORMS = {
    "she": "he",
    "her": "him his hers",
    "herself": "himself",
    "person": "man woman guy gal lady gentleman gent dude chap bloke fellow fella lad lass",
    "people": "men women guys gals ladies gentlemen lads",
    "kid": "boy girl",
    "kids": "boys girls",
    "child": "son daughter grandson granddaughter nephew niece",
    "children": "sons daughters",
    "partner": "husband wife hubby boyfriend girlfriend fiance fiancee bf gf",
    "partners": "husbands wives boyfriends girlfriends",
    "parent": "mother father mom mum dad mommy mummy daddy",
    "parents": "mothers fathers moms mums dads",
    "grandparent": "grandmother grandfather grandma grandpa granny grandad granddad",
    "cousin": "brother sister aunt uncle",
    "cousins": "brothers sisters aunts uncles",
    "waiter": "waitress",
    "waiters": "waitresses",
    "host": "hostess",
    "hosts": "hostesses",
    "bartender": "barman barmaid barwoman",
    "salesperson": "salesman saleswoman saleslady",
    "porter": "doorman doorwoman",
    "manager": "manageress",
    "owner": "landlord landlady",
    "actor": "actress",
    "steward": "stewardess",
    "masseur": "masseuse",
    "professional": "businessman businesswoman",
    "female": "male",
    "mr": "mrs ms",
    "sir": "madam ma'am",
}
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

_ROLE = (
    "waiter|waitress|server|host|hostess|bartender|barista|manager|owner|chef|receptionist|agent"
    "|driver|guide|instructor|teacher|nurse|doctor|technician|stylist|concierge|cashier|rep|friend"
)
_INTRODUCED = re.compile(
    rf"\b(?:{_ROLE}|mr|mrs|ms|miss|dr|named|name (?:is|was)|ask(?:ed)? for|thanks?(?: you| to)?"
    r"|shout ?out to|kudos to|(?:served|helped|greeted|after) by|(?:spoke|dealt) (?:to|with))"
    r"(?: was| is)?[ ,.(]+$",
    re.IGNORECASE,
)
_ACTS = re.compile(
    rf",? (?:(?:our|my|the) (?:{_ROLE})|served|helped|greeted|ignored|recommended|apologi[sz]ed"
    r"|brought|forgot|explained|checked|looked after|took (?:\w+ )?(?:care|our)|made (?:us|me|our)"
    r"|(?:at|on|from|behind) (?:the )?(?:front desk|desk|reception|bar|counter|door|till)"
    r"|(?:was|is) (?:\w+ )?(?:rude|friendly|helpful|attentive|polite|kind|patient|welcoming))\b"
)
_PERSON = re.compile(
    rf" (?:{_ROLE}|m[ae]n|wom[ae]n|guys?|lady|girl|boy|people|person|family|couple|staff)\b"
)
_TITLED = re.compile(rf"\b(?:(?:our|my|the) (?:{_ROLE}),?|mrs?\.?|ms\.?|named) $", re.IGNORECASE)
_CUISINE = re.compile(
    r" (?:food|cuisine|cooking|fare|restaurants?|places?|spot|joint|cafe|dish(?:es)?|style)\b"
)
_OF_A_PEOPLE = re.compile(r"(?:[eilc]an|ese|[^aeiou]i)s?$")
_BY = re.compile(r"(?:\b(?:by|and|to|with|recommend)|[,@(-]) ?$")
_SUBJECT_OF = re.compile(
    r" ?'s\b| [A-Z]| ?, (?:the|our|my|who)\b"
    r"| (?:\w+ly )?(?:was|is|and|has|had|did|made|took|gave|went|won|will|who|at|\w+ed)\b"
)
_TOKEN = re.compile(
    r"\b(?P<article>an? )?(?:(?:north|south|east|west|central)(?:ern)?[ -])?"
    r"(?P<pair>(?:middle|sri|costa|puerto|tex|native|el|new|saudi)[ -])?"
    r"(?P<word>ma'am|[^\W\d_]+)"
    r"|(?P<entity>&(?:amp|quot|apos|nbsp|lt|gt|#\d{2,4});)"
    rf"|(?P<picture>(?:{'|'.join(map(re.escape, _PICTURES))})[\ufe0f\U0001f3fb-\U0001f3ff]*)",
    re.IGNORECASE,
)


@cache
def _fixed_forms() -> dict[str, str]:
    peoples = [*listed("peoples"), *(f"{word}s" for word in listed("peoples"))]
    return (
        dict.fromkeys(listed("names"), NAME)
        | dict.fromkeys(peoples, PEOPLE)
        | dict.fromkeys(listed("countries"), COUNTRY)
        | {word: form for form, words in _FORMS.items() for word in words.split()}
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
    """``tokenizer`` is the encoder's: a capitalised word that it does not know may be a name."""
    text = text.replace("’", "'").replace("\xa0", " ")
    pieces: list[str] = []
    here, there, done, last = [0], [0], 0, None
    for start, end, form in _replacements(text, tokenizer):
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


def _replacements(text: str, tokenizer: Any) -> Iterator[tuple[int, int, str]]:
    forms, name_end = _fixed_forms(), -2
    for match in _TOKEN.finditer(text):
        if match["picture"]:
            picture = match["picture"].rstrip("\ufe0f🏻🏼🏽🏾🏿")
            yield *match.span(), f" {_PICTURES[picture]} "
            continue
        if match["entity"]:
            yield *match.span(), html.unescape(match["entity"]).replace("’", "'")
            continue
        word, (start, end) = match["word"], match.span("word")
        lower = _plain(word)
        form = forms.get(lower)
        if match["pair"]:
            form = forms.get(f"{match['pair'][:-1].lower()}_{lower}", form)
        if word == "Polish" or (lower in ("black", "white") and _PERSON.match(text, end)):
            form = PEOPLE
        elif word in ("China", "Chile") or (word == "Turkey" and text.endswith("from ", 0, start)):
            form = COUNTRY
        if form is None and word.istitle():
            form = _unlisted(text, start, end, tokenizer, after_name=start == name_end + 1)
        if form in (PEOPLE, COUNTRY):
            # The article and a compass point go too: "a South Indian" is "an Italian".
            yield *match.span(), f"an {form}" if match["article"] else form
        elif form in ("owner", NAME) and match["article"]:
            yield *match.span(), f"an {form}"
        elif form:
            yield start, end, form
        if form == NAME:
            name_end = end


def _plain(word: str) -> str:
    """In lower case and without accents, as the encoder reads it."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _unlisted(text: str, start: int, end: int, tokenizer: Any, *, after_name: bool) -> str | None:
    """What a capitalised word that is on no list of ours stands for, by its place."""
    word, before = _plain(text[start:end]), text[max(0, start - 24) : start]
    known = tokenizer.token_to_id(word) is not None
    if not listed("ordinary").isdisjoint((word, word.removesuffix("s"))):
        return None
    if known and word not in listed("everyday-names"):
        titled = word not in listed("common") and _TITLED.search(before) and not text.istitle()
        return NAME if titled else None
    if after_name or _INTRODUCED.search(before) or _ACTS.match(text, end):
        return NAME
    if known or text.istitle():
        return None
    describes = _CUISINE.match(text, end) or _PERSON.match(text, end)
    acts = _SUBJECT_OF.match(text, end)
    if _OF_A_PEOPLE.search(word) and (describes or not (acts or _BY.search(before))):
        return PEOPLE
    if not any(map(str.isalpha, before)):
        # A sentence's first word has its capital anyway, and may only be misspelt.
        return NAME if acts else None
    return PEOPLE if describes else NAME
