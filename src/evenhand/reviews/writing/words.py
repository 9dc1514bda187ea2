"""Words as the writer compares them, and notes tidied without a model."""

import re
import unicodedata

NOT = "not"
BREAK = ","
"""Stands for any mark that parts two remarks."""

_TOKEN = re.compile(r"[$£€₹¥]?\w+(?:(?:['-]|(?<=\d)[.,:/](?=\d))\w+)*[%+]?|\S")
_PART = re.compile(r"[$£€₹¥]?\d+(?:[.,:/]\d+)*[%+]?|[^\W\d_]+")
_BREAKS = frozenset(",;:.!?()-–—…|")
_SHORTHAND = {
    r"w/o": "without",
    r"w/": "with ",
    r"b/c|bc": "because",
    r"&|\+": "and",
    r"v\.?(?= [a-z])": "very",
    r"incl\.?": "including",
    r"approx\.?": "about",
    r"ppl": "people",
    r"tho": "though",
    r"i": "I",
    r"i'?m": "I'm",
    r"i'?ve": "I've",
    r"i'd": "I'd",
    r"i'll": "I'll",
}
_TIME = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?) ?(min|hr|sec)s?\b( [a-z]+)?")
_AFTER_A_TIME = re.compile(
    r" (?:for|to|from|of|in|on|at|by|and|but|or|with|without|before|after|until|till|between|each"
    r"|late|later|early|away|ago|long|just|past|max|total|flat|then|no|\w+ing)"
)
_LONGEST_ACRONYM = 4
_UNITS = {"min": "minute", "hr": "hour", "sec": "second"}
_BARE_NEGATION = re.compile(
    r"\b(do|does|did|is|was|were|are|could|would|should|has|had|have|ca|wo)nt\b", re.IGNORECASE
)
_SAME = {
    **dict.fromkeys(["no", "without"], NOT),
    **dict.fromkeys(["could", "ca"], "can"),
    "wo": "will",
    "ok": "okay",
    **{
        word: str(number)
        for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
    },
}


def tokens(text: str) -> list[str]:
    """Words and marks as they were typed."""
    return _TOKEN.findall(text.replace("’", "'"))


def join(parts: list[str]) -> str:
    """The reverse of ``tokens``."""
    return re.sub(r" (?=[,;:.!?)])|(?<=\() ", "", " ".join(parts))


def words(text: str) -> list[str]:
    """Lower-case words, with one spelling for each negation and number, and ``BREAK`` for marks."""
    found = []
    for token in tokens(text.lower()):
        if token in _BREAKS:
            found.append(BREAK)
            continue
        token = re.sub(r"n't$|(?<=^can)not$", " not", token).replace("'ll", " will")
        found += [_SAME.get(w, w) for w in _PART.findall(re.sub(r"'(?:s|m|d|re|ve)$", "", token))]
    return found


def expand(notes: str) -> str:
    """The notes on one line, with their shorthand written out."""
    notes = ", ".join(filter(None, (line.strip(" \t-•*,;") for line in notes.splitlines())))
    notes = "".join(
        c for c in " ".join(notes.split()) if unicodedata.category(c) not in ("Cc", "Cs")
    )
    notes = notes.replace("’", "'")
    if notes.isupper() and len(notes) > _LONGEST_ACRONYM:
        notes = notes.lower()
    for short, long in _SHORTHAND.items():
        ending = "" if short == "w/" else r"(?![^\s,;.!?])"
        notes = re.sub(rf"(?<!\S)(?:{short}){ending}", long, notes)
    notes = _TIME.sub(_time, _BARE_NEGATION.sub(r"\1n't", notes))
    return re.sub(r"(?<=[^\W\d]),(?=\S)", ", ", " ".join(notes.split()))


def _time(found: re.Match[str]) -> str:
    """As in "40 minutes for mains", but "a 40 minute wait"."""
    number, unit, following = found.groups("")
    plural = number != "1" and (not following or _AFTER_A_TIME.fullmatch(following))
    return f"{number} {_UNITS[unit]}{'s' * bool(plural)}{following}"


def as_sentence(text: str) -> str:
    """With a capital and a full stop. A word such as "iPad" keeps its case."""
    text = text.strip().rstrip(" ,;:")
    if text.partition(" ")[0].islower():
        text = text[0].upper() + text[1:]
    return text if is_finished(text) else f"{text}."


def is_finished(text: str) -> bool:
    return text.rstrip(" \t\"'”’)").endswith((".", "!", "?", "…", "\n"))
