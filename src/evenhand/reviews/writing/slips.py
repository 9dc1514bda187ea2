"""Notes leave out who did a thing. These are the wrong guesses that small words can make."""

import re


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
