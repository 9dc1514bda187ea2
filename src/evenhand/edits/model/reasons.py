"""Put what moved a score into words that a patroller can check against the diff."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from evenhand.edits.model.accents import as_given
from evenhand.edits.model.features import AnalysedEdit
from evenhand.edits.model.heads import HASHED_CHARS
from evenhand.edits.model.measures import Side
from evenhand.edits.model.wikitext import URL, WORD, Stretch
from evenhand.edits.records import Edit, Reason
from evenhand.evidence import shorten
from evenhand.learning.metrics import Floats

MOST_REASONS = 4
_LEAST_WEIGHT = 0.25
_WORDS_QUOTED = 4

Weigh = Callable[[str], Floats | None]
# What to say, and the changed words that it is about, if any.
_Said = tuple[str, str] | None

# A column belongs to the first topic that has a fragment of its name.
_TOPICS = {
    "author": ("feature.",),
    "history": ("page.restores",),
    "place": ("place.", "summary.section"),
    "summary": ("summary.",),
    "links": ("inserted.urls", "_urls", "inserted.domains", "inserted.contacts"),
    "size": ("change.growth", "word_growth", "page.is_empty", "removed.chars", "share_of_page"),
    "page": ("page.",),
    "removal": ("removed.",),
    "replacement": ("likeness", "same_", "only_", "reordered", ".number_", "glued", "moved"),
    "markup": ("markup", "links", "templates", "references", "tags", "pipes", "prose_share"),
    "wording": ("",),
}
_NAMES = list(_TOPICS)
_KINDS_OF_WORD = {
    "obscene": "abusive language",
    "abuse": "abusive language",
    "taunt": "a taunt or a slur",
    "doubtful": "a crude word",
    "chat": "chat",
    "insult": "an insult",
}


@cache
def _topic_numbers(columns: tuple[str, ...]) -> list[int]:
    return [
        next(at for at, parts in enumerate(_TOPICS.values()) if any(each in name for each in parts))
        for name in columns
    ]


def explain(
    given: Edit, analysed: AnalysedEdit, columns: Sequence[str], shares: Floats, weigh: Weigh
) -> tuple[Reason, ...]:
    """Reasons from each column's share of the log-odds, summed by topic."""
    edit = analysed.edit
    if edit.old_text == edit.new_text:
        return (Reason("leaves the text as it was", round(float(shares.sum()), 2)),)
    weights = np.bincount(_topic_numbers(tuple(columns)), shares, len(_NAMES)).tolist()
    teller, reasons = _Teller(analysed, weigh), list[Reason]()
    by_topic = dict(zip(_NAMES, weights, strict=True))
    # One act is told once: a changed word is not also an insertion and a removal.
    if not analysed.inserted.text.strip() and analysed.removed.words:
        by_topic["removal"] += by_topic.pop("size") + by_topic.pop("wording")
    elif teller.is_small_replacement():
        by_topic["replacement"] += by_topic.pop("removal") + by_topic.pop("wording")
    for topic, weight in sorted(by_topic.items(), key=lambda pair: -abs(pair[1])):
        if len(reasons) == MOST_REASONS or (reasons and abs(weight) < _LEAST_WEIGHT):
            break
        if said := getattr(teller, topic)(weight > 0):
            text, words = said
            side: Literal["new_text", "old_text"] = "old_text" if topic == "removal" else "new_text"
            stretches = analysed.diff.removed if topic == "removal" else analysed.diff.inserted
            place = _find(words, getattr(edit, side), stretches)
            reason = Reason(text, round(weight, 2), *((side, *place) if place else ()))
            reasons.append(as_given(reason, given, edit))
    return tuple(reasons) or (Reason("changes only spacing or markup", round(sum(weights), 2)),)


def _find(words: str, text: str, stretches: list[Stretch]) -> Stretch | None:
    """Where quoted words lie among the changes; if markup parts them, where the first does."""
    for wanted in (words, words.partition(" ")[0]) if words else ():
        for stretch in stretches:
            if (at := text.find(wanted, *stretch)) >= 0:
                return Stretch(at, at + len(wanted))
    return None


def _quoting(template: str, words: str) -> _Said:
    words = words.strip()[:200]
    return template.format(f"“{shorten(words, 50)}”"), words


class _Teller:
    """One method a topic. Each says only what is true of the edit, or nothing."""

    def __init__(self, analysed: AnalysedEdit, weigh: Weigh) -> None:
        self.analysed, self.weigh = analysed, weigh
        self.edit, self.values = analysed.edit, analysed.values

    def is_small_replacement(self) -> bool:
        sides = self.analysed.inserted, self.analysed.removed
        few = all(0 < len(side.words) <= 2 and not self._telling_word(side) for side in sides)
        numbers = all("".join(side.words).isdigit() for side in sides)
        return (few and self.values["change.replacements"] == 1) or numbers

    def author(self, raises: bool) -> _Said:
        author = self.edit.author
        known = author and (author.type or ("registered" if author.anonymous is False else None))
        return f"made by an author who is {known or 'unknown'} (this model reads the author)", ""

    def history(self, raises: bool) -> _Said:
        if self.edit.restores == ("undone" if raises else "kept"):
            return "brings back a reverted text" if raises else "restores an earlier text", ""
        return None

    def summary(self, raises: bool) -> _Said:
        if not self.analysed.summary.text:
            return ("gives no summary", "") if raises else None
        if raises and self.values["summary.understates"]:
            return "has a summary that calls a large change a small fix", ""
        if raises and self.values["summary.claims_small_fix"] and self.is_small_replacement():
            return None
        return "has a summary like those of " + ("damaging edits" if raises else "good edits"), ""

    def links(self, raises: bool) -> _Said:
        if self.values["inserted.hijacked_urls"]:
            return _quoting("points a link at {}", self.analysed.inserted.text)
        if url := URL.search(self.analysed.inserted.text):
            cited = not self.values["inserted.uncited_urls"]
            return _quoting("cites {}" if cited else "adds the outside link {}", url[0])
        named = self.values["inserted.domains"] or self.values["inserted.contacts"]
        return ("adds a web address or contact details", "") if named and raises else None

    def size(self, raises: bool) -> _Said:
        old, new = len(self.edit.old_text), len(self.edit.new_text)
        if not self.edit.new_text.strip():
            return f"removes all {old:,} characters", ""
        if new < old / 2:
            return f"removes {old - new:,} of {old:,} characters", ""
        if abs(new - old) > 200:
            return f"{'adds' if new > old else 'removes'} {abs(new - old):,} characters", ""
        return None

    def page(self, raises: bool) -> _Said:
        if self.values["page.was_redirect"] != self.values["page.is_redirect"]:
            was = self.values["page.was_redirect"]
            return "turns a redirect into a page" if was else "makes the page a redirect", ""
        return ("is on a talk page", "") if self.values["page.is_talk"] and not raises else None

    def removal(self, raises: bool) -> _Said:
        side = self.analysed.removed
        if not side.words:
            return None
        if not raises and (telling := self._telling_word(side)):
            return _quoting(f"removes {telling[0]}: {{}}", telling[1])
        old, gone = len(self.edit.old_text), int(self.values["removed.chars"])
        if gone > 100 and not self.analysed.inserted.text.strip():
            amount = "all" if not self.edit.new_text.strip() else f"{gone:,} of"
            return _quoting(f"removes {amount} {old:,} characters: {{}}", side.text)
        return _quoting("removes {}", side.text)

    def replacement(self, raises: bool) -> _Said:
        changed, values = self.analysed.diff, self.values
        if changed.moved_to and not raises:
            return f"moves {values['change.moved_chars']:,} characters within the page", ""
        if values["change.reordered"]:
            return "puts the same words in another order", ""
        if values["change.same_words"]:
            return "changes only punctuation or markup", ""
        pairs = (
            (self.edit.old_text[slice(*a)], self.edit.new_text[slice(*b)])
            for a, b in changed.changes
        )
        if not (pair := next((each for each in pairs if all(map(str.strip, each))), None)):
            return None
        was, now = (f"“{shorten(each.strip(), 40)}”" for each in pair)
        if values["change.only_numbers"]:
            return f"changes the number {was} to {now}", pair[1].strip()
        if self.is_small_replacement() and values["change.least_likeness"] > 0.75 and not raises:
            return f"respells {was} as {now}", pair[1].strip()
        return f"replaces {was} with {now}", pair[1].strip()

    def markup(self, raises: bool) -> _Said:
        if raises and self.values["markup.unbalanced"]:
            return "leaves brackets unbalanced", ""
        for name in ("references", "templates", "links") if not raises else ():
            if self.values[f"inserted.{name}"]:
                return f"adds wiki {name}" if name == "links" else f"adds {name}", ""
        return None

    def place(self, raises: bool) -> _Said:
        places = {
            "in_heading": "in a heading",
            "in_reference": "in a reference",
            "in_template": "in a template",
            "in_link": "inside a link",
            "in_footer": "among the categories and language links",
            "starts_page": "at the very top of the page",
        }
        found = (text for name, text in places.items() if self.values[f"place.{name}"])
        if not (self.edit.old_text and self.edit.new_text):
            return None
        return (f"changes text {where}", "") if (where := next(found, None)) else None

    def wording(self, raises: bool) -> _Said:
        side = self.analysed.inserted
        if not side.text.strip():
            return None
        if not raises:
            return _quoting("adds ordinary wording: {}" if side.words else "adds {}", side.text)
        if telling := self._telling_word(side):
            return _quoting(f"adds {telling[0]}: {{}}", telling[1])
        if self.values["inserted.placeholders"]:
            return _quoting("adds the editor's sample text: {}", side.text)
        if not side.words:
            return _quoting("adds {}", side.text)
        if self.values["inserted.longest_repeat"] > 8:
            return _quoting("adds repeated characters: {}", side.text)
        kind = (
            "wording like an advert's" if self.values["inserted.sales"] > 1 else "unusual wording"
        )
        return _quoting(f"adds {kind}: {{}}", self._worst_words(side))

    def _telling_word(self, side: Side) -> tuple[str, str] | None:
        kinds = _KINDS_OF_WORD if side.english else ("obscene",)
        found = ((_KINDS_OF_WORD[kind], side.wording.first.get(kind)) for kind in kinds)
        return next(((name, word) for name, word in found if word), None)

    def _worst_words(self, side: Side) -> str:
        """The run of words, as written, whose wording weighs most."""
        text = side.prose[:HASHED_CHARS]
        words = [found.span() for found in WORD.finditer(text)]
        if len(words) <= _WORDS_QUOTED or (weights := self.weigh(text)) is None:
            return text or side.text
        totals = np.append(0, weights.cumsum())
        runs = zip(words, words[_WORDS_QUOTED - 1 :], strict=False)
        first, last = max(runs, key=lambda run: totals[run[1][1]] - totals[run[0][0]])
        return text[first[0] : last[1]]
