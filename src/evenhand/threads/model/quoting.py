"""Someone's words inside a nudge: which can stand alone, and how to make them safe to post."""

import re
import unicodedata
from collections.abc import Iterator

from evenhand.threads.model.prose import SIGNATURE, is_nudge, own_sentences, own_text
from evenhand.threads.model.turns import Move

QUOTE_CHARACTERS = 240
"""Longer words are not quoted at all, since a cut could turn their meaning round."""
QUOTE_WORDS = 4
TITLE_WORDS = 5
"""A shorter title, such as "Password issue", names a subject and no point."""
SURE_KEY = 0.75
POST_CHARACTERS = 600
"""One sentence seldom carries the point of a longer post."""

_CODE = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# A closing dollar follows no space and precedes no digit, which tells a formula from two prices.
_MATHS = (
    r"(?P<maths>\$\$[^$`]+\$\$|\\\([^`]+?\\\)|\\\[[^`]+?\\\]"
    r"|(?<!\\)\$(?:[^\s$`](?:[^$`]*[^\s$`])?| [^$`]+ )\$(?!\d))"
)
_SPAN = re.compile(f"{_CODE}|{_MATHS}")
_EMPHASIS = re.compile(r"(?<![^\s(])(\*{1,3})([^\s*](?:[^*]*[^\s*])?)\1(?![^\s).,;:!?])")
_WORD = re.compile(r"""(?P<before>[("'“]*)(?P<word>\S+?)(?P<after>[)"'”.,;:!?]*)(?!\S)""")
_LIVE = re.compile(
    r"""@ | \#\w | \b[ru]/\w | \bGH-\d | \b(?=[a-f]*\d)[\da-f]{7,40}\b  # people and other posts
      | // | [^\s.]\.[^\W\d_]{2} | www\. | \]\(                         # addresses and links
      | <[a-z/!?] | &\w+; | :[\w+-]+:                                   # HTML and emoji
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""Forums find most of these after they have undone escapes, so only a code span stops them."""
_CODE_LIKE = re.compile(r"[`\\]|\w\[|__|(?<![\w-])--\w")
_LIVE_IN_MATHS = re.compile(
    r"\[/|\[[a-z]{2}|\\(?:\$|href|url|include|html|style|class|css|require|[egx]?def|let|(?:re)?new)"
)
_ESCAPED = re.compile(r"[\[$~*]|(?<![^\W_])_|_(?![^\W_])")
_POINTS_AWAY = re.compile(r"://|\bwww\.|\]\(|\]\[\w*\]|\[image\]|<(?:a|img)\b", re.IGNORECASE)
_LIST_OR_HEADING = re.compile(r"\s*(?:[-*+•]\s|\#+\s|\d+[.)]\s|\|)")
_ADDRESSEE = re.compile(r"\A(?:@[^\W\d][\w.-]*\s*[,:]?\s+)+")
_STOP = re.compile(r"""[.!?…][)"'”’*]*$""")


def point_of(move: Move) -> str | None:
    """A short post whole, or else its key sentence, if the model is sure which that is."""
    text = move.post.text.strip()
    if move.unread or len(text) > POST_CHARACTERS:
        return None
    if "\n" not in text and own_text(text) == text and _stands_alone(text):
        return _ADDRESSEE.sub("", text)
    if move.key is None or move.key_share < SURE_KEY:
        return None
    sentence = _whole_sentence(move.post.text, move.key.start, move.key.end)
    return _ADDRESSEE.sub("", sentence) if sentence and _stands_alone(sentence) else None


def question_of(title: str, opening: Move) -> str | None:
    """A title is written to stand alone, unless it was taken from the post itself."""
    title = title.strip()
    asks = title.endswith("?")
    telling = asks or (len(title.split()) >= TITLE_WORDS and title not in opening.post.text)
    return title if telling and _stands_alone(title) else point_of(opening)


def _whole_sentence(text: str, start: int, end: int) -> str | None:
    """Widened past any stop inside a formula or brackets. None for a piece of something longer."""
    first, last = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", end)
    line, start, end = text[first:last], start - first, end - first
    sealed = _SPAN.sub(lambda span: "X" * len(span[0]), line)
    sealed = re.sub(r"(?<=\()[^()]*(?=\))|(?<=\.) (?=[a-z])", lambda m: "X" * len(m[0]), sealed)
    around = [each for each in own_sentences(sealed) if each.start < end and start < each.end]
    if not around or _LIST_OR_HEADING.match(line):
        return None
    sentence = line[around[0].start : around[-1].end]
    above = text[:first].removesuffix("\n").rpartition("\n")[2].strip()
    continued = not around[0].start and sentence[0].islower() and above and not _STOP.search(above)
    ended = _STOP.search(sentence) or not text[last:].strip()
    return sentence if ended and not continued else None


def _stands_alone(words: str) -> bool:
    """Not if its substance lies behind a link, in a picture or after a colon."""
    if len(words) > QUOTE_CHARACTERS:
        return False
    prose = _SPAN.sub("X", _ADDRESSEE.sub("", words))
    return (
        len(prose.split()) >= QUOTE_WORDS
        and not (_POINTS_AWAY.search(prose) or _LIST_OR_HEADING.match(prose))
        and not prose.endswith((":", ","))
        # An open [quote] or [code] would hide the signature by which we know our own post.
        and is_nudge(f"{quote(words)}\n\n{SIGNATURE}")
    )


def quote(words: str) -> str:
    """One line of Markdown in quotation marks, which reads as `words` did and does nothing.

    Code stays code and a formula stays a formula. Whatever could mention, link or embed is shown
    as code, and other markup is escaped.
    """
    spaced = re.sub(r"\s", " ", words)
    visible = "".join(each for each in spaced if unicodedata.category(each)[0] != "C")
    line = ""
    for piece in _pieces(visible.strip()):
        # Two code spans that touch would read as one longer fence.
        line += " " * (line.endswith("`") and piece.startswith("`")) + piece
    return f"“{line}”"


def _pieces(line: str) -> Iterator[str]:
    at = 0
    for span in _SPAN.finditer(line):
        yield _prose(line[at : span.start()])
        at = span.end()
        if span["code"]:
            yield span[0]
        else:
            yield span[0] if _is_inert_formula(span) else _as_code(span[0])
    yield _prose(line[at:])


def _is_inert_formula(span: re.Match[str]) -> bool:
    """Also on a forum that knows no maths, and reads it as Markdown."""
    formula, line = span[0], span.string
    apart = line[: span.start()][-1:] in " (" and line[span.end() :][:1] in " .,;:!?)-'"
    unescaped = formula.replace("\\", "")
    return apart and not (
        _LIVE.search(formula) or _LIVE.search(unescaped) or _LIVE_IN_MATHS.search(formula)
    )


def _prose(text: str) -> str:
    def safe(found: re.Match[str]) -> str:
        if not (_LIVE.search(found[0]) or _CODE_LIKE.search(found[0])):
            return _ESCAPED.sub(r"\\\g<0>", found[0])
        before, word, after = found.groups()
        if word.count("(") > word.count(")") and after.startswith(")"):
            word, after = f"{word})", after[1:]
        return f"{before}{_as_code(word)}{after}"

    return _WORD.sub(safe, _EMPHASIS.sub(r"\2", re.sub(" +", " ", text)))


def _as_code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}"
