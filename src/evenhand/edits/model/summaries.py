"""What an edit summary says, apart from whom it names."""

import re
from typing import NamedTuple

from evenhand.edits.model.lexicon import read_wording
from evenhand.edits.model.wikitext import WORD, prose

SMALL_FIX_CHARS = 150
"""An edit that grows or shrinks a page by more than this is no small fix."""
_MOST_CHARS = 500
_SECTION = re.compile(r"/\*(.*?)\*/")
# MediaWiki writes these itself when the editor leaves the summary empty.
_AUTOMATIC = re.compile(
    r"(?:\[\[[^\]|]*\|.\]\]|←)?\s*"
    r"(?:(?P<emptied>Blanked the page|Replac(?:ed|ing) (?:content|page) with|Removing all content)"
    r"|Created page with|New page:|Redirected page to).*",
    re.DOTALL,
)
_PERSON = re.compile(
    r"\[\[(?:User|Special:Contrib)[^\]]*\]\]|\b\d{1,3}(?:\.\d{1,3}){3}\b", re.IGNORECASE
)
_CLAIMS = {
    name: re.compile(rf"\b(?:{pattern})", re.IGNORECASE)
    for name, pattern in {
        "revert": r"rvv?\b|rvt|rev\b|revert|undid|undo|roll(?:ed|ing)? ?back|restor|vandal",
        "small_fix": r"typo|spell|sp\b|gramm|punct|fix|correct|minor|c/?e\b|copy ?ed|tweak|format",
        "removal": r"rmv?\b|remov|delet|trim|cut\b|un(?:sourc|cit)|redundant|duplicat|spam|n?pov",
        "move": r"archiv|mov(?:ed?|ing)\b|merg|split|redirect",
    }.items()
}


class SummaryWording(NamedTuple):
    text: str
    """The editor's own words: no section name, user name or text that the wiki supplied."""
    section: str
    values: dict[str, float]


def read_summary(comment: str | None, *, inserted: str, growth: int) -> SummaryWording:
    """A hidden or missing summary reads as an empty one."""
    whole = (comment or "")[:_MOST_CHARS]
    own = _SECTION.sub(" ", whole).strip()
    automatic = _AUTOMATIC.match(own)
    own = "" if automatic else own
    wording = read_wording(prose(_PERSON.sub(" ", own)))
    letters = "".join(WORD.findall(wording.text))
    values: dict[str, float] = {
        "summary.chars": len(wording.text),
        "summary.names_section": "/*" in whole,
        "summary.page_emptied": bool(automatic and automatic["emptied"]),
        "summary.links": own.count("[["),
        "summary.capitals": sum(map(str.isupper, letters)) / (len(letters) + 3),
        "summary.informal": sum(
            wording.counts[name] for name in ("obscene", "abuse", "chat", "taunt")
        ),
    }
    values |= {f"summary.claims_{name}": bool(claim.search(own)) for name, claim in _CLAIMS.items()}
    small = values["summary.claims_small_fix"] and not values["summary.claims_removal"]
    values["summary.understates"] = small and abs(growth) > SMALL_FIX_CHARS
    values["summary.repeats_edit"] = len(letters) > 3 and wording.text.lower() in inserted.lower()
    section = _SECTION.search(whole)
    heading = read_wording(section[1].strip()).text if section else ""
    return SummaryWording(wording.text, heading, values)
