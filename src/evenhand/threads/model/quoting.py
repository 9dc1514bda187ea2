"""Quote a contributor in a post of ours, so that the words can do nothing but be read."""

import re
import unicodedata

from evenhand.evidence import shorten

QUOTE_CHARACTERS = 140

_LINK = re.compile(r"\b(?:[a-z][a-z0-9+]{1,15}://|www\.)\S+", re.IGNORECASE)
_LABELLED_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MENTION = re.compile(r"(?<!\w)(?:@+|/?u/)\w[\w.-]*[,:]?")
# Look-alikes keep code such as a[i] < b legible, and mean nothing to Markdown, BBCode or HTML.
_INERT = str.maketrans(
    {mark: chr(ord(mark) + 0xFEE0) for mark in "@#<>[]{}*_~|\\&$^"}
    | {"`": "", "“": "'", "”": "'", '"': "'"}
)
# Forums turn bare domains into links, r/name into a link, and :word: into a picture.
_JOINTS = re.compile(r"(?<=\w)\.(?=[^\W\d])|:(?=\S)|(?<=\b[ru])/|/(?=/)")
_INERT_JOINTS = {".": "\u2024", ":": "\ua789", "/": "\u2215"}


def quote(text: str) -> str:
    """One short line in quotation marks, with no mention, link or markup."""
    start = " ".join(unicodedata.normalize("NFKC", text[: QUOTE_CHARACTERS * 8]).split())
    visible = "".join(letter for letter in start if unicodedata.category(letter)[0] != "C")
    plain = _MENTION.sub("", _LINK.sub("(link)", _LABELLED_LINK.sub(r"\1", visible))).translate(
        _INERT
    )
    line = _JOINTS.sub(lambda joint: _INERT_JOINTS[joint[0]], plain)
    return f"“{shorten(line, QUOTE_CHARACTERS)}”"
