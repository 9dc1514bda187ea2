"""Named statistics of a change. NaN means that one has no value for this edit."""

import re
import zlib
from collections.abc import Iterable
from math import nan
from typing import NamedTuple

from rapidfuzz.distance import Indel

from evenhand.edits.model.diff import Diff
from evenhand.edits.model.lexicon import CATEGORIES, ENGLISH_CATEGORIES, Wording
from evenhand.edits.model.wikitext import URL, WORD, Stretch, total_length
from evenhand.edits.records import Edit

CONTEXT_CHARS = 300
_SHAPE_CHARS = 800
_NEAR_CHARS = 15_000
_WORDS_LOOKED_UP = 8

_REPEAT = re.compile(r"(\S{1,3}?)\1{2,}")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{5,}")
_CARELESS_STOP = re.compile(r"[.!?] [a-z]|(?<=[a-z]{2})[.,!?][a-zA-Z]{2}")
# What comes with text that was pasted from a web page, or written for a forum.
_HTML = re.compile(r"(?i)<(?:a |img|html|script|[pb]>|h\d>|marquee|nowiki)|\[url|\[(?:edit|\d)\]")
_PREFIXED_LINK = re.compile(r"\[\[[\w-]{2,20}:")
_NUMBER = re.compile(r"\d+")
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_DATE = re.compile(r"birth|death|born|died|\b(?:Jan|Febr)uary|March|April|June|July|August|ber\b")
_REDIRECT = re.compile(r"\s*#\w+:?\s*\[\[")
_SIGNATURE = re.compile(r"\d\d:\d\d, [^\n(]{6,30}\([A-Z]{3,4}\)|~~~~")
_CONTACT = re.compile(r"\d{3}[ .-]\d{3}[ .-]\d{4}|\+\d[\d -]{8,15}|\w@\w{2,30}\.\w")
_DOMAIN = re.compile(r"\w\.(?:com|net|biz|info|ru|xyz|top|shop|online|site|io)\b")
_SELLING_URL = re.compile(
    r"casino|poker|slot|\bbet|loan|cash|pill|pharm|cheap|buy|shop|best|deal|sale|outlet|promo"
    r"|discount|free|porn|xxx|sex|dating|crypto|\bseo|blogspot|wordpress|bit\.ly|[?&](?:aff|ref)"
    r"|\.(?:biz|xyz|top|click|online|site|club)\b"
)
_PUBLIC_URL = re.compile(r"\.(?:gov|edu|ac|org|int|mil)\b|wiki|archive|books\.|news|docs?\b")
# What the editing toolbar inserts when a button is pressed just to see what it does.
_PLACEHOLDER = re.compile(
    r"(?:Bold|Italic|Headline|Heading|[SU]\w{2,4}script|Small|Big|Strike-through) text|Link title"
    r"|Example\.(?:jpg|ogg)|Insert (?:\S+ ){1,2}here|www\.example\.com|Target page name"
)
_MARKS = {
    "links": "[[",
    "templates": "{{",
    "references": "<ref",
    "tags": "<",
    "headings": "\n==",
    "emphasis": "''",
    "pipes": "|",
    "list_items": "\n*",
    "lines": "\n",
}
_BRACKETS = (("[", "]"), ("{", "}"), ("(", ")"), ("<", ">"))
_SENTENCE_ENDS = tuple(".!?。।")


class Side(NamedTuple):
    """What an edit inserted, or what it removed."""

    text: str
    prose: str
    wording: Wording
    words: list[str]
    english: bool


def sizes(edit: Edit, changed: Diff) -> dict[str, float]:
    old, new = len(edit.old_text), len(edit.new_text)
    inserted, removed = total_length(changed.inserted), total_length(changed.removed)
    return {
        "inserted.chars": inserted,
        "inserted.places": len(changed.inserted),
        "removed.chars": removed,
        "removed.places": len(changed.removed),
        "removed.share_of_page": removed / old if old else nan,
        "page.chars": old,
        "change.growth_share": (new - old) / old if old else nan,
        "change.growth": new - old,
        "change.moved_chars": total_length(changed.moved_to),
        "change.inserted_share": _share(inserted, inserted + removed),
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else nan


def shape(side: Side) -> dict[str, float]:
    text, words = side.wording.text, side.words
    opening = text[:_SHAPE_CHARS]
    letters = "".join(words)[:_SHAPE_CHARS]
    upper, lower = sum(map(str.isupper, letters)), sum(map(str.islower, letters))
    data = text.encode(errors="replace")
    values = {
        "words": len(words),
        "prose_share": _share(min(len(text), len(side.text)), len(side.text.strip())),
        "capitals": _share(upper, upper + lower),
        "capitalised_words": _share(sum(map(str.istitle, words)), len(words) * bool(upper + lower)),
        "shouted_words": sum(len(word) > 3 and word.isupper() for word in words),
        "digits": _share(sum(map(str.isdigit, letters)), len(letters)),
        "symbols": _share(len(text) - sum(map(len, words)) - text.count(" "), len(text)),
        "exclamations": text.count("!") + text.count("?"),
        "longest_word": max(map(len, words), default=0),
        "longest_repeat": max((len(each[0]) for each in _REPEAT.finditer(opening)), default=0),
        "distinct_words": _share(len(set(words[:60])), len(words[:60])),
        "compression": _share(len(zlib.compress(data[:400], 1)), len(data[:400]) + 11),
        "consonant_run": max(map(len, _CONSONANTS.findall(opening.lower())), default=0),
        "careless_stops": len(_CARELESS_STOP.findall(opening)),
        "starts_lower": text[0].islower() if upper + lower else nan,
        "ends_sentence": text.endswith(_SENTENCE_ENDS) if words else nan,
    }
    for category in CATEGORIES:
        # Elsewhere "ha", "dick" and "fart" are everyday words.
        known = side.english or category not in ENGLISH_CATEGORIES
        values[category] = side.wording.counts[category] if known else nan
    telling = sum(side.wording.counts.values()) - side.wording.counts["sales"]
    values["informal_share"] = _share(telling, len(words)) if side.english else nan
    values["sales_share"] = _share(values["sales"], len(words) + 5)
    return values


def markup(text: str) -> dict[str, float]:
    lined = f"\n{text}"
    values: dict[str, float] = {name: lined.count(mark) for name, mark in _MARKS.items()}
    urls = list(URL.finditer(text))
    values["prefixed_links"] = len(_PREFIXED_LINK.findall(text))
    values["urls"] = len(urls)
    values["uncited_urls"] = sum(not _is_cited(text, url.start()) for url in urls)
    values["selling_urls"] = sum(bool(_SELLING_URL.search(url[0].lower())) for url in urls)
    values["public_urls"] = sum(bool(_PUBLIC_URL.search(url[0])) for url in urls)
    values["domains"] = len(_DOMAIN.findall(text)) if not urls else 0
    values["contacts"] = len(_CONTACT.findall(text))
    values["placeholders"] = len(_PLACEHOLDER.findall(text))
    values["foreign_markup"] = len(_HTML.findall(text))
    data = text[:_SHAPE_CHARS].encode(errors="replace")
    values["variety"] = len(zlib.compress(data, 1)) / len(data) if len(data) > 150 else nan
    values["signatures"] = len(_SIGNATURE.findall(text))
    return values


def redirected_link(inserted: str, lead: str) -> dict[str, float]:
    """Spammers also change the address in a link that is already there."""
    within = "://" in lead.rpartition(" ")[2].rpartition("\n")[2]
    selling = within and bool(_SELLING_URL.search(inserted[:100].lower()))
    return {"inserted.hijacked_urls": selling}


def _is_cited(text: str, at: int) -> bool:
    lead = text[max(0, at - CONTEXT_CHARS) : at]
    return _is_open(lead, "<ref", "</ref") or _is_open(lead, "{{", "}}")


def _is_open(lead: str, opening: str, closing: str) -> bool:
    return lead.rfind(opening) > lead.rfind(closing)


def familiarity(side: Side, page: str, at: int, title: str) -> dict[str, float]:
    """How much of a side the rest of the page has too, around the place `at`."""
    near = page[max(0, at - _NEAR_CHARS) : at + _NEAR_CHARS]
    # Words as written: a neutral stand-in would be found on no page.
    words = sorted(dict.fromkeys(WORD.findall(side.text[:400])), key=len, reverse=True)
    words = [word for word in words if word in side.wording.text]
    # Less their first letter, words match at the start of a sentence too.
    stems = [word[1:] for word in words if len(word) > 3 and not word.isdigit()][:_WORDS_LOOKED_UP]
    numbers = [word for word in words if len(word) > 2 and word.isdigit()][:2]
    middle = side.text[len(side.text) // 2 :][:60]
    return {
        "words_on_page": _share(sum(stem in near for stem in stems), len(stems) * bool(page)),
        "words_in_title": _share(sum(stem in title for stem in stems), len(stems)),
        "numbers_on_page": _share(sum(each in near for each in numbers), len(numbers) * bool(page)),
        "uses_on_page": near.count(stems[0]) if page and 0 < len(stems) < 3 else nan,
        "copy_on_page": middle in page if len(middle) > 30 else nan,
    }


def place(main: Stretch, page_chars: int, lead: str, trail: str) -> dict[str, float]:
    """Where the largest change lies."""
    line, rest = lead.rpartition("\n")[2], trail.partition("\n")[0]
    return {
        "place.share_of_page": main.start / (page_chars + 1),
        "place.starts_page": not lead,
        "place.ends_page": not trail.strip(),
        "place.starts_line": not line,
        "place.ends_line": not rest.strip(),
        "place.after_sentence": line.rstrip().endswith((*_SENTENCE_ENDS, "</ref>")),
        "place.after_space": line.endswith(" "),
        "place.after_markup": line.endswith(("]]", "}}", "==", ">")),
        "place.in_link": _is_open(line, "[[", "]]"),
        "place.in_template": _is_open(lead, "{{", "}}") or line.lstrip().startswith("|"),
        "place.in_reference": _is_open(line, "<ref", "</ref"),
        "place.in_url": "://" in line.rpartition(" ")[2],
        "place.in_heading": line.startswith("="),
        "place.in_list": line.startswith(("*", "#")),
        "place.in_footer": bool(_PREFIXED_LINK.match(line or lead.rstrip().rpartition("\n")[2])),
        "place.near_date": bool(_DATE.search(f"{line[-30:]} {rest[:20]}")),
        # Figures of this year change honestly, and those of long ago seldom do.
        "place.year": min(map(int, _YEAR.findall(f"{line[-25:]} {rest[:25]}")), default=nan),
        "place.in_comment": _is_open(lead, "<!--", "-->"),
    }


def replacements(old: str, new: str, changed: Diff) -> dict[str, float]:
    """How the new text relates to the text that it replaces."""
    pairs = [
        (old[slice(*each.old)][:500].strip(), new[slice(*each.new)][:500].strip())
        for each in changed.changes[:50]
    ]
    swaps = [(was, now) for was, now in pairs if was and now]
    likeness = [Indel.normalized_similarity(was.lower(), now.lower()) for was, now in swaps]
    was_words, now_words = (WORD.findall(" ".join(pair[at] for pair in pairs)) for at in (0, 1))
    was_text, now_text = " ".join(was_words), " ".join(now_words)
    numbers = [_NUMBER.findall(text) for text in (was_text, now_text)]
    return {
        "change.replacements": _share(len(swaps), len(pairs)),
        "change.likeness": _share(sum(likeness), len(likeness)),
        "change.least_likeness": min(likeness, default=nan),
        "change.same_words": was_words == now_words,
        "change.only_case": was_text != now_text and was_text.lower() == now_text.lower(),
        "change.reordered": was_words != now_words and sorted(was_words) == sorted(now_words),
        "change.only_numbers": numbers[0] != numbers[1]
        and _NUMBER.sub("0", was_text) == _NUMBER.sub("0", now_text),
        "change.number_replaced_year": min(map(int, _YEAR.findall(was_text)), default=nan),
        "change.number_gap": _gap(*numbers),
        "change.same_letters": was_words != now_words and "".join(was_words) == "".join(now_words),
        "change.word_growth": len(now_words) - len(was_words),
        # "cat" to "catlol": letters typed straight on to a word.
        "change.glued_chars": max(_glued(swaps), default=0),
    }


def _gap(was: list[str], now: list[str]) -> float:
    if len(was) != len(now):
        return nan
    pairs = ((int(a[:15]), int(b[:15])) for a, b in zip(was, now, strict=True) if a != b)
    return max((abs(a - b) / (min(a, b) + 1) for a, b in pairs), default=nan)


def _glued(swaps: list[tuple[str, str]]) -> Iterable[int]:
    for was, now in swaps:
        if was.isalpha() and len(was) > 1 and (now.startswith(was) or now.endswith(was)):
            yield len(now) - len(was)


def balance(inserted: str, removed: str) -> dict[str, float]:
    def growth(mark: str) -> int:
        return inserted.count(mark) - removed.count(mark)

    return {
        "markup.unbalanced": sum(abs(growth(left) - growth(right)) for left, right in _BRACKETS),
        "markup.heading_growth": f"\n{inserted}".count("\n==") - f"\n{removed}".count("\n=="),
        "markup.link_growth": growth("[["),
        "markup.template_growth": growth("{{"),
        "markup.reference_growth": growth("<ref"),
    }


def page_kind(edit: Edit) -> dict[str, float]:
    namespace = edit.namespace or 0
    return {
        "page.is_talk": namespace % 2 == 1,
        "page.is_article": namespace == 0,
        "page.was_redirect": bool(_REDIRECT.match(edit.old_text)),
        "page.is_redirect": bool(_REDIRECT.match(edit.new_text)),
        "page.was_empty": not edit.old_text,
        "page.is_empty": not edit.new_text,
        "page.restores": {None: nan, "kept": -1, "nothing": 0, "undone": 1}[edit.restores],
    }
