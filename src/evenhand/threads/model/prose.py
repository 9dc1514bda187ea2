"""The writer's own words in a post: no quotes, code, logs, pictures, links or names."""

import re
from unicodedata import normalize

from msgspec import Struct

from evenhand.text.sentences import sentence_spans

SIGNATURE = "This is an automatic message from Evenhand."
"""Ends every nudge, which is also how we know our own posts when a thread comes back."""

_FENCED = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[^`\n]*(?:\n.*?(?:\1|\Z)|\Z)"
    r"|```.*?```"
    r"|\[(quote|code)\b[^\]\n]{0,200}\].*?(?:\[/\2\]|\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
# Mail programs add these lines above a signature, or above the message that is being answered.
_MAIL_TRAILER = re.compile(
    r"^(?:-- ?$|-{2,} ?Original Message ?-{2,}$|From: .*\n(?:Sent|Date|To|Subject): "
    r"|On .{4,200} wrote:[ \t]*\n\s{0,20}+(?!>))",
    re.MULTILINE,
)
_ATTRIBUTION = re.compile(r"On .{4,200} wrote:\s*$")
_LINE = re.compile(r"[^\n]+")
_QUOTE_END = "[/quote]"
_QUOTED_LINE = re.compile(r"[ ]{0,3}>(?!>>)")
_MACHINE_LINE = re.compile(
    r"""[ \t]*(?:
        Traceback\ \(most | File\ "[^"]+",\ line | at\ [\w.$<>]+\ ?\(.*\)\s*$ | >>>\  | \$\ \w
      | [\w.]*[a-z](?:Error|Exception|Warning)(?::|\s*$) | Exception\ in\ thread
      | (?:fatal\ )?(?:error|warning)(?:\[\w+\]|\ [A-Z]+\d+)?: | fatal: | npm\ ERR! | \#include\b
      | \[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TRACE|FAILED|PASSED)[\]:]
      | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d | \[?\d\d:\d\d:\d\d | \[\w{3}\ \w{3}\ +\d+\ \d\d:
      | \S+\.\w{1,4}(?::\d+|\(\d+\))[:\ ]
      | [{}\[\]();,\ ]+$ | \S*[=(].*[;{]\s*$
    )""",
    re.VERBOSE,
)
_INDENTED = re.compile(r"(?: {4}|\t)\s*(?![-*+] |\d+[.)] )\S")
_INLINE = re.compile(
    # The first look spares trying every branch at every letter.
    r"(?=[`!:@\"“👍👎]|https?:|www\.)(?:"
    r"(?P<code>`[^`\n]{1,500}`)"
    r"|(?P<picture>!\[[^\[\]\n]{0,200}\]\([^()\s]{1,500}\))"
    r"|(?P<link>\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\]])"
    r"|(?P<up>👍[🏻-🏿]?|:(?:\+1|thumbsup):)|(?P<down>👎[🏻-🏿]?|:(?:-1|thumbsdown):)"
    r"|(?P<emoji>(?<![\w:]):[a-z][a-z_]{2,30}:(?![\w:]))"
    r"|(?P<name>(?<!\w)@\w(?:[\w.-]*\w)?)"
    r"|(?P<quote>(?<!\w)[\"“](?=\S)[^\s\"“”]*(?: [^\s\"“”]+){2,80}[\"”]))"
)
_STAND_INS = {
    "code": "`code`",
    "picture": "",
    "link": "link",
    "name": "@",
    "quote": '"..."',
    "up": " +1 ",
    "down": " -1 ",
    "emoji": "",
}
_MARKUP = re.compile(r"(?=[*_])(?:\*+|(?<!\w)_+|_+(?!\w))")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


class OwnSentence(Struct, frozen=True):
    """A sentence's place in the post, and the words of it that the model reads."""

    start: int
    end: int
    words: str


def own_sentences(text: str) -> list[OwnSentence]:
    """The sentences that the writer wrote, with offsets into `text`."""
    own = own_text(text)
    # A full stop inside a link, code or a quotation must not end the sentence around it.
    sealed = _INLINE.sub(lambda match: "X" * len(match[0]), own)
    sentences = (
        OwnSentence(start, end, _words(own[start:end])) for start, end in sentence_spans(sealed)
    )
    return [sentence for sentence in sentences if sentence.words]


def own_words(text: str) -> str:
    """What the writer wrote, on one line, when the sentences' places are not needed."""
    return _words(own_text(text))


def own_text(text: str) -> str:
    """`text` with line breaks in place of its quotes, code blocks, logs and signature."""
    own = _FENCED.sub(lambda match: "\n" * len(match[0]), text)
    if (end := own.rfind(_QUOTE_END)) >= 0:
        # A closing tag is left over from nested quotes, or one whose opening tag the export lost.
        start, end = max(text.find("[quote", 0, end), 0), end + len(_QUOTE_END)
        own = own[:start] + "\n" * (end - start) + own[end:]
    if (trailer := _MAIL_TRAILER.search(own)) and own[: trailer.start()].strip():
        own = own[: trailer.start()].ljust(len(own), "\n")
    return _LINE.sub(_unless_borrowed, own)


def _unless_borrowed(found: re.Match[str]) -> str:
    line = found[0]
    borrowed = _QUOTED_LINE.match(line) or _ATTRIBUTION.match(line) or _is_output(line)
    return "\n" * len(line) if borrowed else line


def is_nudge(text: str) -> bool:
    """Whether we wrote this post. One that only quotes a nudge is a person's."""
    return SIGNATURE in text and own_words(text).endswith(SIGNATURE)


def shows_output(text: str) -> bool:
    """Whether a post holds code or a program's output."""
    return "```" in text or any(_is_output(line) for line in text.split("\n"))


def _is_output(line: str) -> bool:
    head = line[:300]
    return bool(_INDENTED.match(head) or _MACHINE_LINE.match(head))


def _words(text: str) -> str:
    plain = _INLINE.sub(lambda match: _STAND_INS[str(match.lastgroup)], normalize("NFC", text))
    return " ".join(_MARKUP.sub("", plain).translate(_PLAIN_QUOTES).split())
