"""HTML to plain text that still shows what was code and what was quoted."""

import re
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = frozenset(
    ["p", "div", "li", "ul", "ol", "tr", "table", "br", "hr", "dt", "dd", "details", "summary"]
) | {f"h{level}" for level in range(1, 7)}
_UNSEEN = frozenset(["script", "style", "svg", "template", "head", "-comment"])
_QUOTES = frozenset(["blockquote", "aside"])
_MAX_QUOTE_MARKS = 3
# HTML needs no closing tag. An opening one shows it only by its name, since List<int> is text.
_TAG = re.compile(
    r"</[a-z][a-z0-9]{0,20}>"
    rf"|<(?:{'|'.join(sorted(_BLOCKS | _QUOTES))}|img|a|span|pre|code|strong|em|b|i|u|font)"
    r"(?:\s+[\w-]{1,40}\s*=[^<>]*+|\s*/?)>",
    re.IGNORECASE,
)
_CODE_OR_COMMENT = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[^`\n]*+$.*?(?:^[ \t]*\1|\Z)|`[^`\n]*+`"
    r"|(?P<comment>^ {0,3}<!--.*?(?:-->|\Z))|<!--.*?(?:(?P<closed>-->)|\Z)",
    re.DOTALL | re.MULTILINE,
)
_PICTURE = re.compile(r"!\[|<(?:img|image|video)\b(?![^<>]{0,500}emoji)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,31};")


def plain_text(text: str) -> str:
    """Text from a field that may or may not hold HTML. "a < b" and "R&D" stay as they are."""
    if _TAG.search(text):
        return html_to_text(text)
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def without_comments(markdown: str) -> str:
    """Markdown less its HTML comments, which nobody sees. Inside code they are shown, and stay."""
    if "<!--" not in markdown:
        return markdown
    return _CODE_OR_COMMENT.sub(lambda it: "" if it["comment"] or it["closed"] else it[0], markdown)


def shows_picture(markup: str) -> bool:
    """Whether HTML or Markdown holds a picture that is more than an emoji."""
    return bool(_PICTURE.search(markup))


def html_to_text(html: str) -> str:
    """A block a line, with code between backticks or fences and quoted lines after "> "."""
    lines: list[str] = []
    pieces: list[str] = []
    depth = 0

    def end_line() -> None:
        if line := " ".join("".join(pieces).split()):
            lines.append("> " * min(depth, _MAX_QUOTE_MARKS) + line)
        pieces.clear()

    page = LexborHTMLParser(html)
    # Discourse writes a picture's file name and size under it, which nobody said.
    for caption in reversed(page.css(".lightbox .meta")) if "lightbox" in html else ():
        caption.decompose()
    # Our own stack, since posts can nest deeper than Python may recurse.
    stack: list[tuple[Any, bool]] = [(page.body, False)]
    while stack:
        node, closing = stack.pop()
        tag = node.tag if node is not None else "head"
        if tag in _BLOCKS or tag in _QUOTES or tag == "pre":
            end_line()
        if closing:
            depth -= tag in _QUOTES
        elif tag == "-text":
            pieces.append(node.text())
        elif tag == "pre":
            code = ["```", *node.text().strip("\n").splitlines(), "```"]
            lines += ["> " * min(depth, _MAX_QUOTE_MARKS) + line for line in code]
        elif tag == "code":
            pieces.append(f"`{node.text()}`")
        elif tag == "img":
            if "emoji" in (node.attributes.get("class") or ""):
                pieces.append(node.attributes.get("alt") or "")
        elif tag not in _UNSEEN:
            pieces.append(" " if tag in ("td", "th") else "")
            depth += tag in _QUOTES
            stack.append((node, True))
            stack += [(child, False) for child in reversed(list(node.iter(include_text=True)))]
    end_line()
    return "\n".join(lines)
