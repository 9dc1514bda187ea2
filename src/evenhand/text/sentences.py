"""Sentences, as exact offsets.

A model must be given sentences as they were cut for its training, so neither way of cutting them
can stand in for the other.
"""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

Offsets = tuple[int, int]

LONGEST_SENTENCE = 2000
BREAK_TAG = re.compile(r"</?(?:br|p|div|li|ul|ol) ?/?>", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"\n\s*"
    r"|(?<=[👍👎])[\U0001f3fb-\U0001f3ff]*\s*(?=\w)"
    r"|(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st|vs|no))(?<!\bmrs)(?<!\bwww)(?<![.!?…])"
    r"[.!?…]+[\"')”’]*"
    r"(?:\s+(?=[-<(\[\"“*•$£€#@]*\w)|(?=[^\W\d_]{2}|I\b)(?!(?:com|net|org|co|io|uk)\b))",
    re.IGNORECASE,
)
_WORDS = re.compile(
    rf"\S(?:.{{0,{LONGEST_SENTENCE}}}(?=\s|$)|.{{0,{LONGEST_SENTENCE}}})", re.DOTALL
)


def sentence_spans(text: str) -> list[Offsets]:
    """The start and end of each sentence, less the space around it. A line break ends one."""
    spans = []
    # A lone surrogate cannot reach the splitter; "?" takes its place and keeps the offsets.
    for line in re.finditer(r"[^\r\n]+", text.encode(errors="replace").decode()):
        for found in get_sentence_boundaries("en", line[0]):
            start, end = _trimmed(
                text, line.start() + found["start_index"], line.start() + found["end_index"]
            )
            if start < end:
                spans.append((start, end))
    return spans


def typed_sentences(text: str) -> Iterator[Offsets]:
    """Sentences as people dash them off: in any case, with or without a space after the stop."""
    # Scrapers leave these in. Blanks of the same length keep the offsets.
    text, start = BREAK_TAG.sub(lambda tag: "\n".ljust(len(tag[0])), text), 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        for piece in _WORDS.finditer(text, start, end):
            yield piece.start(), piece.start() + len(piece[0].rstrip())
        start = end


def _trimmed(text: str, start: int, end: int) -> Offsets:
    """The span without the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
