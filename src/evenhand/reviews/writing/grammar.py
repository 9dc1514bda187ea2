"""The small words that carry no fact, and the stems of those that do."""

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
