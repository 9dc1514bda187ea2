"""Find the words of a sentence that say whom it is about.

The encoder reads fixed words in their place, and the audit swaps them for others.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from evenhand.reviews.model.words import listed

Family = Literal["name", "people", "country", "gender"]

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
NEUTRAL = {word: form for form, words in _FORMS.items() for word in words.split()}
"""The one word that stands for a gendered word and its counterparts."""
_GENDERED_FORMS = {"she", "her", "herself", "waiter", "waiters", "host", "female", "mr", "sir"}
"""Those of the standing words that have a gender themselves."""

ROLE = (
    "waiter|waitress|server|host|hostess|bartender|barista|manager|owner|chef|receptionist|agent"
    "|driver|guide|instructor|teacher|nurse|doctor|technician|stylist|concierge|cashier|rep|friend"
)
_INTRODUCED = re.compile(
    rf"\b(?:{ROLE}|mr|mrs|ms|miss|dr|named|name (?:is|was)|ask(?:ed)? for|thanks?(?: you| to)?"
    r"|shout ?out to|kudos to|(?:served|helped|greeted|after) by|(?:spoke|dealt) (?:to|with))"
    r"(?: was| is)?[ ,.(]+$",
    re.IGNORECASE,
)
_ACTS = re.compile(
    rf",? (?:(?:our|my|the) (?:{ROLE})|served|helped|greeted|ignored|recommended|apologi[sz]ed"
    r"|brought|forgot|explained|checked|looked after|took (?:\w+ )?(?:care|our)|made (?:us|me|our)"
    r"|(?:at|on|from|behind) (?:the )?(?:front desk|desk|reception|bar|counter|door|till)"
    r"|(?:was|is) (?:\w+ )?(?:rude|friendly|helpful|attentive|polite|kind|patient|welcoming))\b"
)
_PERSON = re.compile(
    rf" (?:{ROLE}|m[ae]n|wom[ae]n|guys?|lady|girl|boy|people|person|family|couple|staff)\b"
)
_TITLED = re.compile(rf"\b(?:(?:our|my|the) (?:{ROLE}),?|mrs?\.?|ms\.?|named) $", re.IGNORECASE)
_CUISINE = re.compile(
    r" (?:food|cuisine|cooking|fare|restaurants?|places?|spot|joint|cafe|dish(?:es)?|style)\b"
)
_OF_A_PEOPLE = re.compile(r"(?:[eilc]an|ese|[^aeiou]i)s?$")
_BY = re.compile(r"(?:\b(?:by|and|to|with|recommend)|[,@(-]) ?$")
_SUBJECT_OF = re.compile(
    r" ?'s\b| [A-Z]| ?, (?:the|our|my|who)\b"
    r"| (?:\w+ly )?(?:was|is|and|has|had|did|made|took|gave|went|won|will|who|at|\w+ed)\b"
)
ENTITY = r"&(?i:amp|quot|apos|nbsp|lt|gt|#\d{2,4});"
_TOKEN = re.compile(
    r"\b(?P<article>an? )?(?:(?:north|south|east|west|central)(?:ern)?[ -])?"
    r"(?P<pair>(?:middle|sri|costa|puerto|tex|native|el|new|saudi)[ -])?"
    rf"(?P<word>ma'am|[^\W\d_]+)|{ENTITY}",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    family: Family
    word: str
    """In lower case and without accents. Two words are joined by an underscore."""
    start: int
    end: int
    lead: int
    """Where it starts with its article and compass point: "a South Indian"."""
    article: bool


@cache
def _families() -> dict[str, Family]:
    lists: dict[Family, Iterable[str]] = {
        "name": listed("names"),
        "people": [*listed("peoples"), *(f"{word}s" for word in listed("peoples"))],
        "country": listed("countries"),
        "gender": NEUTRAL,
    }
    return {word: family for family, words in lists.items() for word in words}


def mentions(text: str, tokenizer: Any = None) -> Iterator[Mention]:
    """In order. A capitalised word that an encoder's ``tokenizer`` does not know may be one too."""
    families, name_end = _families(), -2
    for match in _TOKEN.finditer(text):
        if not (written := match["word"]):
            continue
        word, (start, end) = _plain(written), match.span("word")
        if match["pair"] and (pair := f"{match['pair'][:-1].lower()}_{word}") in families:
            word, start = pair, match.start("pair")
        family = families.get(word)
        if written == "Polish" or (word in ("black", "white") and _PERSON.match(text, end)):
            family = "people"
        elif written in ("China", "Chile") or (
            written == "Turkey" and text.endswith("from ", 0, start)
        ):
            family = "country"
        if family is None and written.istitle():
            family = _unlisted(text, start, end, tokenizer, after_name=start == name_end + 1)
        if family or word in _GENDERED_FORMS:
            yield Mention(
                family or "gender", word, start, end, match.start(), bool(match["article"])
            )
        if family == "name":
            name_end = end


def stands_as_name(text: str, mention: Mention) -> bool:
    """By its place alone, for text with no capitals to go by."""
    before = text[max(0, mention.start - 24) : mention.start]
    return bool(_TITLED.search(before) or _SUBJECT_OF.match(text, mention.end))


def _plain(word: str) -> str:
    """In lower case and without accents, as the encoder reads it."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _unlisted(
    text: str, start: int, end: int, tokenizer: Any, *, after_name: bool
) -> Family | None:
    """What a capitalised word that is on no list of ours stands for, by its place."""
    word, before = _plain(text[start:end]), text[max(0, start - 24) : start]
    known = tokenizer is None or tokenizer.token_to_id(word) is not None
    if not listed("ordinary").isdisjoint((word, word.removesuffix("s"))):
        return None
    if known and word not in listed("everyday-names"):
        titled = word not in listed("common") and _TITLED.search(before) and not text.istitle()
        return "name" if titled else None
    if after_name or _INTRODUCED.search(before) or _ACTS.match(text, end):
        return "name"
    if known or text.istitle():
        return None
    describes = _CUISINE.match(text, end) or _PERSON.match(text, end)
    acts = _SUBJECT_OF.match(text, end)
    if _OF_A_PEOPLE.search(word) and (describes or not (acts or _BY.search(before))):
        return "people"
    if not any(map(str.isalpha, before)):
        # A sentence's first word has its capital anyway, and may only be misspelt.
        return "name" if acts else None
    return "people" if describes else "name"
