"""An edit as the models see it: its changed words, its summary, and statistics for any language."""

import re
from functools import cache
from typing import NamedTuple

from evenhand.edits.model import measures
from evenhand.edits.model.accents import composed
from evenhand.edits.model.diff import Diff, diff
from evenhand.edits.model.lexicon import read_wording
from evenhand.edits.model.measures import CONTEXT_CHARS, Side
from evenhand.edits.model.wikitext import WORD, Stretch, length, prose, total_length
from evenhand.edits.records import Edit
from evenhand.text.language import is_english

# Of a longer insertion or removal, the start and the end are read.
_MOST_INSERTED = 4000
_MOST_REMOVED = 1500
_MANY_PLACES = 40
_SCRAP_CHARS = 20
_LANGUAGE_CHARS = 200
_OUTLINE = re.compile(
    rf"(?P<markup>\{{\{{[\w-]+|</?[a-z]+|\[\[(?:Category|Image|File):)|{WORD.pattern}"
)

SMALL_FIX_CHARS = 150
"""An edit that grows or shrinks a page by more than this is no small fix."""
_MOST_SUMMARY_CHARS = 500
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


class AnalysedEdit(NamedTuple):
    """Everything about an edit that the models use. None of it comes from its author."""

    edit: Edit
    """With its accents composed. Places are in its texts."""
    diff: Diff
    inserted: Side
    removed: Side
    topic: str
    """The page's title, and the prose around the largest change."""
    outline: str
    """The largest change and what it touches, with each word cut down to its case."""
    summary: SummaryWording
    values: dict[str, float]
    """The statistics by name. NaN means that one has no value for this edit."""


class _Around(NamedTuple):
    before: str
    after: str
    title: str
    english: bool | None
    """The page's language, or None if there is no prose to tell it by."""


def analyse(edit: Edit) -> AnalysedEdit:
    edit = composed(edit)
    old, new, title = edit.old_text, edit.new_text, edit.page or ""
    changed = diff(old, new)
    main = max(changed.inserted, key=length, default=None) or next(
        (change.new for change in changed.changes), Stretch(0, 0)
    )
    lead = new[max(0, main.start - CONTEXT_CHARS) : main.start]
    trail = new[main.end : main.end + CONTEXT_CHARS]
    before, after = prose(lead), prose(trail)
    near = f"{before[-100:]} {after[:100]}"
    around = _Around(before, after, title, _is_english_page(near, old))
    inserted = _side(_joined(new, changed.inserted, _MOST_INSERTED), around, old)
    removed = _side(_joined(old, changed.removed, _MOST_REMOVED), around, new)
    summary = _read_summary(
        edit.comment, inserted=inserted.wording.text, growth=len(new) - len(old)
    )
    values = (
        measures.sizes(edit, changed)
        | measures.place(main, len(new), lead, trail)
        | measures.replacements(old, new, changed)
        | measures.balance(inserted.text, removed.text)
        | measures.redirected_link(inserted.text, lead)
        | measures.page_kind(edit)
        | summary.values
    )
    for name, side, page in (("inserted", inserted, old), ("removed", removed, new)):
        described = measures.shape(side) | measures.markup(side.text)
        described |= measures.familiarity(side, page, main.start, title)
        values.update(zip(_names(name, *described), described.values(), strict=True))
    edges = f"{lead[-4:]}\x02{new[main.start : min(main.end, main.start + 150)]}\x03{trail[:4]}"
    topic = read_wording(f"{title[:60]} {near}").text
    outline = _OUTLINE.sub(_outline_word, edges)
    return AnalysedEdit(edit, changed, inserted, removed, topic, outline, summary, values)


@cache
def _names(side: str, *statistics: str) -> list[str]:
    """Made once, so that the edits held for training share them."""
    return [f"{side}.{name}" for name in statistics]


def _outline_word(found: re.Match[str]) -> str:
    word = found[0]
    if found["markup"]:
        return word
    return "0" if word.isdigit() else "u" if word.isupper() else "a" if word.islower() else "t"


def _joined(text: str, stretches: list[Stretch], most: int) -> str:
    pieces = [text[start:end] for start, end in stretches]
    if len(pieces) > _MANY_PLACES and total_length(stretches) < _SCRAP_CHARS * len(pieces):
        # An insult among a thousand new figures must not be the part that goes unread.
        pieces.sort(key=_letters, reverse=True)
    whole = "\n".join(pieces)
    return whole if len(whole) <= most else f"{whole[: most // 2]}\n{whole[-most // 2 :]}"


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text[:_MOST_INSERTED]))


def _is_english_page(near: str, page: str) -> bool | None:
    # The words nearby can be a list of names or of links to other wikis, so the middle counts too.
    middle = len(page) // 2
    sample = f"{near} {prose(page[middle : middle + _LANGUAGE_CHARS]) if middle > 500 else ''}"
    return is_english(sample) if WORD.search(sample) else None


def _side(text: str, around: _Around, page: str) -> Side:
    seen = prose(text)
    before, after, title, english = around
    wording = read_wording(seen, before=before, after=after, title=title, page=page)
    words, opening = WORD.findall(wording.text), seen[:_LANGUAGE_CHARS]
    # A word or two, such as "de" or "café", show no language, nor does "yo yo"; the page does.
    slang = sum(wording.counts[name] for name in ("obscene", "abuse", "taunt", "chat"))
    if english is None:
        english = slang * 2 >= len(words) or is_english(opening)
    elif english and ((len(words) > 2 and slang * 4 < len(words)) or not _is_latin(opening)):
        english = is_english(opening)
    return Side(text, seen, wording, words, english)


def _is_latin(text: str) -> bool:
    return max(text, default="") < "\u0250"


def _read_summary(comment: str | None, *, inserted: str, growth: int) -> SummaryWording:
    """A hidden or missing summary reads as an empty one."""
    whole = (comment or "")[:_MOST_SUMMARY_CHARS]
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
