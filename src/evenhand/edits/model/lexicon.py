"""Find the words that bear on damage, and the innocent uses that must not count against an edit."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from evenhand.edits.model import wordlists

NEUTRAL_WORD = "local"
"""Stands in for identity words and innocent look-alikes, so that no model can react to them."""

_PATTERNS = {
    "identity": wordlists.IDENTITY,
    "obscene": wordlists.OBSCENE,
    "abuse": wordlists.ABUSE,
    "doubtful": wordlists.DOUBTFUL,
    "insult": wordlists.INSULT,
    "chat": wordlists.CHAT,
    "gush": wordlists.GUSH,
    "personal": wordlists.PERSONAL,
    "sales": wordlists.SALES,
}
CATEGORIES = (*list(_PATTERNS)[1:], "taunt")
ENGLISH_CATEGORIES = tuple(name for name in CATEGORIES if name != "obscene")
_COARSE = ("obscene", "abuse", "doubtful")

_CATEGORY = re.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.VERBOSE
)
_CANDIDATE = re.compile(r"[^\W_](?:[\w$@*#!]*[\w$])?|[$@]\w[\w$]+")
_SPELT_OUT = re.compile(r"\b(?:[a-zA-Z][ .\-]){3,12}[a-zA-Z]\b")
# Digits, signs and Cyrillic letters that pass for Latin ones.
_DISGUISES = str.maketrans("013457$@!аеіорусѕк", "oieastsaiaeiopycsk")
_MISTYPED = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in wordlists.MISTYPED.split()
    for at in range(1, len(word) - 1)
}
_LONG_RUN = re.compile(r"(.)\1{2,}")
_LONGEST_WORD = 30

# An identity word is an insult only as a jeer: "is so gay", "ur gay", or "is gay" left hanging.
_JEERED = ("gay", "queer", "homosexual", "lesbian", "jew")
_TAUNT = re.compile(
    rf"""\b(?: (?:is|are|was|r|be)
              \ (?:so+|very|really|totally|super|(?:such\ )?a\ (?:big|dirty|fat))
            | ur | your | youre | you\ are | u\ r | u | im | thats | its
          )\ (?:{"|".join(_JEERED)})\b(?!\ [a-z]{{4}})
      | \b(?:is|are|was|r|iz)\ (?:gay|queer)\ ?(?:$|!|lol)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# After "that", it is someone else's claim that is being reported.
_HATE = re.compile(
    rf"""(?<!that\ )\b(?:{wordlists.IDENTITY})\ (?:people\ )?(?:{wordlists.HOSTILE})\b
      | \b(?:kill|gas|deport|death\ to|i\ hate)\ (?:all\ )?(?:the\ )?(?:{wordlists.IDENTITY})\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Fixed phrases in which a doubtful or abusive word means something else.
_INNOCENT_BEFORE = re.compile(
    r"\b(?:blue|great|coal|marsh|willow|crested|bearded|tailed|penduline|wild|magna|summa|same"
    r"|opposite|either|each|both|by|water|rifle|oilseed|golf|tennis|cricket|pine|spotted|footed"
    r"|brown|european|varied|sombre|azure|per|\d+) ?-?$",
    re.IGNORECASE,
)
_INNOCENT_AFTER = re.compile(
    r"[ -](?:for tat|laude|sapiens|erectus|habilis|willows?|ratios?|chromosomes?|determination"
    r"|education|differences|discrimination|mole|eye|fins?|joints?|germany|party|regime|of the"
    r"|pheasants?|robins?|sparrows?|crows?|seeds?|oil)\b",
    re.IGNORECASE,
)
_NAME_BEFORE = re.compile(r"\b(?:[A-Z][a-z]+|[A-Z]\.?|van|de)[ -]$")
_NAME_AFTER = re.compile(r"s?[ -](?:[A-Z][a-z]|[A-Z]\.)")


class Wording(NamedTuple):
    """A text with its innocent words made neutral, and the telling words left in it."""

    text: str
    counts: Counter[str]
    first: dict[str, str]
    """The first word of each category, as it was written."""


@lru_cache(maxsize=100_000)
def _category(word: str) -> str | None:
    word = word.lower()
    plain = _LONG_RUN.sub(r"\1\1", word)[:_LONGEST_WORD]
    if found := _CATEGORY.fullmatch(_MISTYPED.get(plain, plain)):
        return found.lastgroup
    # "sh1t" and "stuuupid", but not "A55" or "455", which are a road and a number.
    if sum(map(str.isalpha, plain)) * 2 >= len(plain) or "$" in plain:
        bare = unicodedata.normalize("NFKD", plain.translate(_DISGUISES)).encode("ascii", "ignore")
        for guess in (bare.decode(), _LONG_RUN.sub(r"\1", word)[:_LONGEST_WORD]):
            disguised = guess != plain and len(guess) >= max(3, len(plain) - 3)
            found = _CATEGORY.fullmatch(guess) if disguised else None
            if found and found.lastgroup in (*_COARSE, "insult"):
                return "insult" if found.lastgroup == "insult" else "abuse"
    return None


def read_wording(
    text: str, *, before: str = "", after: str = "", title: str = "", page: str = ""
) -> Wording:
    """Sort the words of some prose, given the prose around it and the rest of its page."""
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}

    def count(category: str, words: str) -> None:
        counts[category] += 1
        first.setdefault(category, words)

    # The pattern is slow, and few texts hold any of its words.
    if any(map(text.lower().__contains__, _JEERED)):
        # "She is gay" is a statement if the sentence then ends or goes on as sentences do.
        for taunt in _TAUNT.finditer(text + after[:1] * after.startswith((".", ",", ";"))):
            count("taunt", taunt[0])
    for spelt in _SPELT_OUT.findall(text):
        if (category := _category(spelt[::2])) in ("obscene", "abuse"):
            count(category, spelt)
    pieces, done, on_topic = [], 0, dict[str, bool]()
    for found in _CANDIDATE.finditer(text):
        if not (category := _category(word := found[0][: 4 * _LONGEST_WORD])):
            continue
        start, end = found.span()
        innocent = category == "identity"
        if innocent and (hate := _HATE.search(text, max(0, start - 20), end + 50)):
            count("taunt", hate[0])
        if category in _COARSE:
            lead = (f"{before} " * (start < 30) + text[max(0, start - 30) : start])[-30:]
            trail = text[end : end + 30] + f" {after[:30]}"
            if word not in on_topic:
                on_topic[word] = len(on_topic) < 8 and _is_topic(word, category, title, page)
            innocent = on_topic[word] or (
                category == "doubtful" and _is_innocent(word, lead, trail)
            )
        if innocent:
            pieces += [text[done:start], _neutral(word)]
            done = end
        elif not (category == "personal" and word == "I" and _is_numeral(text, start)):
            count(category, word)
    return Wording("".join([*pieces, text[done:]]), counts, first)


def _neutral(word: str) -> str:
    # Capitals are the proper spelling of LGBT, and no sign of shouting.
    if word.istitle() or word.startswith("LGBT"):
        return NEUTRAL_WORD.title()
    return NEUTRAL_WORD.upper() if word.isupper() else NEUTRAL_WORD


def _is_innocent(word: str, lead: str, trail: str) -> bool:
    """Whether a doubtful word is part of a name or of a fixed phrase."""
    named = word.istitle() and (_NAME_BEFORE.search(lead) or _NAME_AFTER.match(trail))
    return bool(named or _INNOCENT_BEFORE.search(lead) or _INNOCENT_AFTER.match(trail))


def _is_topic(word: str, category: str, title: str, page: str) -> bool:
    """Whether the page uses the word so often that it is its subject, and no earlier damage."""
    # A page's creator chooses its title too, so there the title cannot vouch for abuse.
    stem = word.lower().removesuffix("s")
    if (page or category == "doubtful") and re.search(
        rf"\b{re.escape(stem)}(?:e?s)?\b", title.lower()
    ):
        return True
    return category != "obscene" and page.count(f" {word} ") >= (2 if category == "doubtful" else 4)


def _is_numeral(text: str, start: int) -> bool:
    """As in "Elizabeth I" and "World War I"."""
    return bool(_NAME_BEFORE.search(text[max(0, start - 20) : start]))
