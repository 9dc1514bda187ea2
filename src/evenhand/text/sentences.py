"""Sentences, as exact offsets."""

import re

from sentencex import get_sentence_boundaries

Offsets = tuple[int, int]


def sentence_spans(text: str) -> list[Offsets]:
    """The start and end of each sentence, less the space around it. A line break ends one."""
    spans = []
    # A lone surrogate cannot reach the splitter; "?" takes its place and keeps the offsets.
    for line in re.finditer(r"[^\r\n]+", text.encode(errors="replace").decode()):
        for found in get_sentence_boundaries("en", line[0]):
            start, end = trimmed(
                text, line.start() + found["start_index"], line.start() + found["end_index"]
            )
            if start < end:
                spans.append((start, end))
    return spans


def trimmed(text: str, start: int, end: int) -> Offsets:
    """The span without the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
