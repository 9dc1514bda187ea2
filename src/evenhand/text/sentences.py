"""Sentences, as exact offsets."""

import re

Offsets = tuple[int, int]

LONGEST_SENTENCE = 2000
BREAK_TAG = re.compile(r"</?(?:br|p|div|li|ul|ol) ?/?>", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?:(?=[\n.!?…])|(?<=[👍👎]))(?:\n\s*"
    r"|(?<=[👍👎])[\U0001f3fb-\U0001f3ff]*\s*(?=\w)"
    r"|(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st|vs|no))(?<!\bmrs)(?<!\bwww)(?<![.!?…])"
    r"[.!?…]+[\"')”’]*"
    r"(?:\s+(?=[-<(\[\"“*•$£€#@]*\w)"
    r"|(?P<run_on>)(?=[^\W\d_]{2}|I\b)(?!(?:com|net|org|co|io|uk)\b)))",
    re.IGNORECASE,
)
_WORDS = re.compile(
    rf"\S(?:.{{0,{LONGEST_SENTENCE}}}(?=\s|$)|.{{0,{LONGEST_SENTENCE}}})", re.DOTALL
)


def sentence_spans(text: str, *, run_ons: bool = False) -> list[Offsets]:
    """The start and end of each sentence, less the space around it. A line break ends one.

    With ``run_ons``, so does a stop with no space after it, which would cut a file's name in two.
    """
    # Scrapers leave these in. Blanks of the same length keep the offsets.
    text = BREAK_TAG.sub(lambda tag: "\n".ljust(len(tag[0])), text)
    stops = _SENTENCE_END.finditer(text)
    ends = [stop.end() for stop in stops if run_ons or stop["run_on"] is None]
    return [
        (piece.start(), piece.start() + len(piece[0].rstrip()))
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
        for piece in _WORDS.finditer(text, start, end)
    ]
