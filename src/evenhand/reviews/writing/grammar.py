"""The small words that carry no fact, the slips that they can make, and the other words' stems."""

import re
from functools import lru_cache
from itertools import takewhile

from evenhand.errors import require
from evenhand.reviews.writing.words import BREAK, words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKS = word_set("is are was were")
VERBS = LINKS | word_set("am has have had")
DETERMINERS = word_set("the a an my our their its")
SUBJECTS = word_set("i we it they there")
JOINS = word_set("and but so") | {BREAK}
PREPOSITIONS = word_set("of for to with in on at from by")
GRAMMAR = (
    VERBS
    | DETERMINERS
    | SUBJECTS
    | JOINS
    | PREPOSITIONS
    | word_set("be been do does did this that which also some got get felt tasted took")
)
"""Words that may be added to the notes."""
DEGREES = word_set("very really quite so pretty absolutely also just truly extremely rather")
LINKING = LINKS | word_set("felt tasted looked seemed feels tastes looks seems been")
WANTING = GRAMMAR - {"it"} | DEGREES | LINKING | word_set("not never too would will can")
"""Words after which a sentence must go on."""
_OTHER_VERBS = word_set(
    """ate became began bought broke brought came chose cost cut did do does drank fell felt forgot
    found gave got heard held hit kept knew left let lost made met paid put ran said sat saw sent
    set slept smelt sold spent spoke stood took told thought threw went woke won wore can will would
    should must avoid hate like love need recommend regret want wish"""
)
_ADVERB = re.compile(r"never|always|even|just|also|still|already|\w{3,}ly")


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    # A stemmer keeps state as it works, so threads cannot share one.
    return str(require("snowballstemmer", extra="write").stemmer("english").stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry a fact, in order."""
    return [stem(word) for word in words(text) if word not in GRAMMAR]


def is_verb(word: str) -> bool:
    """A guess from the spelling alone, which misses verbs such as "rattles"."""
    return word in VERBS or word in _OTHER_VERBS or bool(re.fullmatch(r"\w{2,}[^e]ed", word))


def starts_with_verb(text: str) -> bool:
    return any(map(is_verb, [word for word in words(text) if not _ADVERB.fullmatch(word)][:1]))


def is_clause(text: str) -> bool:
    """Whether it seems to start with a subject, and to have a verb."""
    first, *rest = words(text) or [""]
    if first in SUBJECTS:
        return True
    # In "the best pie I have had", the verb is not the pie's.
    rest = list(takewhile(lambda word: word not in ("i", "we"), rest))
    if first in PREPOSITIONS or starts_with_verb(text):
        return False
    if first in DETERMINERS or text[:1].isupper():
        subject = list(takewhile(lambda word: word not in PREPOSITIONS | JOINS, rest))
        return any(map(is_verb, rest)) or any(word.endswith("s") for word in subject[1:-1])
    # With no article and no name, "20% added to the bill" is as likely as not a fragment.
    return not VERBS.isdisjoint(rest)


# Notes leave out who did a thing. These are the wrong guesses that small words can make.
def _any_of(patterns: str) -> str:
    return rf"(?:{'|'.join(patterns.split())})\b"


_DONE_TO_A_CUSTOMER = _any_of(
    r"""accommodated add(?:ed)? answer(?:ed)? apologi[sz]ed? argued br(?:ing|ought) burn(?:t|ed)
    cancell?ed care[ds]? (?:over)?charged? cleaned cleared comped \w+cooked deliver(?:ed)? dropped
    explain(?:ed)? fix(?:ed)? forg[eo]t g[ai]ve greet(?:ed)? helped ignored lost messed mixed
    offer(?:ed)? ran refill(?:ed)? refund(?:ed)? refused? remember(?:ed)? replaced? repl(?:y|ied)
    respond(?:ed)? rushed seated served? spil(?:t|led) upgraded yelled"""
)
_DONE_BY_A_CUSTOMER = _any_of(
    "booked enjoyed hated liked loved ordered paid queued regret sat spent waited"
)
_TRUE_OF_A_CUSTOMER = _any_of(
    r"(?!over(?:priced|hyped|rated|cooked)|cramped|crowded)\w+ed (?!\w+thing)\w+ing"
    r" (?:un)?happy able given kept left told"
)
_ONLY_PAST = _any_of(
    "arrived ate became came drank fell forgot gave got knew queued ran saw took waited went"
)
_BETWEEN = "(?:{} )*+".format(
    _any_of("did do have would will can not never even also just already very really quite still")
)
_SLIPS = {
    # "I was charged" and "I am not returning" are fine. "I am not worth the hype" is not.
    "makes the reviewer the subject": (
        rf"(?:i|we) (?:am|was|are|were) {_BETWEEN}(?!{_TRUE_OF_A_CUSTOMER}|$)"
    ),
    "changes who did it": (
        rf"(?:i|we) {_BETWEEN}{_DONE_TO_A_CUSTOMER}|(?:they|it) {_BETWEEN}{_DONE_BY_A_CUSTOMER}"
        r"|(?:it|service|staff|price) (?:was|were) (?:ignored|(?:over)?charged|forgotten|seated)\b"
    ),
    "is ungrammatical": (
        r"(?:i|we|they) (?!was|always|sometimes)(?:\w*[^s ]s|too|very|the|an?)\b"
        r"|(?:i|we|they) (?:next|near|never again|in|on|at|to|from|with|for|no|not)\b"
        rf"|(?:an?|the|to|was|were|is|are) {_ONLY_PAST}"
        r"|it was sat\b|there (?:was|were) (?:sat|stood|\w+ed (?:\d+|for|the|my|our|an?))\b"
        r"|they ha(?:ve|d) (?:[$£€₹¥]|tasted|felt)|it tasted (?:an?|the|my|our)\b"
        r"|(?:i|we) avoid\b|the (?:wife|husband|m[ou]m|dad|[a-z]*friend|son|daughter)\b"
        r"|(?:was|were) (?:\w+ed|made|left|kept|told) (?:me|us)\b"
    ),
}


def new_slip(noted: list[str], said: list[str]) -> str | None:
    """What is wrong with the words ``said``, unless the reviewer ``noted`` as much themselves."""
    for name, pattern in _SLIPS.items():
        before, after = (
            re.findall(rf"\b(?:{pattern})", " ".join([*text, ""])) for text in (noted, said)
        )
        if len(after) > len(before):
            return name
    return None
