"""Put a verdict beside its detail, for a detail that a reader could take another way."""

import random
import re
from collections.abc import Sequence
from itertools import zip_longest

from evenhand.reviews.records import Sentiment
from evenhand.reviews.writing import general
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.confidences import judgements
from evenhand.reviews.writing.grammar import GRAMMAR, VERBS, is_clause, terms, word_set
from evenhand.reviews.writing.words import as_sentence, tokens, words
from evenhand.text.sentences import sentence_spans

_THERE_WAS = re.compile(r"there (?:was|were|is|are) (?!no )(.+)")
_THING_WAS = re.compile(r"((?:the|my|our) .+) (?:was|were|is|are) \w+")
_MOST = 8
_ASIDES: dict[Sentiment, tuple[str, ...]] = {
    "positive": ("I liked that {}", "I was pleased that {}"),
    "negative": ("unfortunately, {}", "I was disappointed that {}"),
    "neutral": (),
}
_TOO_STRONG = word_set("excellent bad")
"""Beside a detail such as "decent", these would say more than the reviewer did."""
_BLAMING = word_set("poor high")
"""And these beside a bare fact: "no vegan options" is disappointing, but not poor food."""


def fresh_clauses(brief: Brief, said: str, rng: random.Random) -> list[str]:
    """The ways to give the verdict, shuffled, with those in words not yet ``said`` first."""
    clauses, used = general.clauses(brief.aspect, brief.sentiment), terms(said)
    rng.shuffle(clauses)
    return sorted(clauses, key=lambda c: sum(map(used.count, set(terms(c)) - brief.name_terms)))


def framed(brief: Brief, detail: str, said: str, rng: random.Random) -> list[str]:
    """``detail`` with its aspect and verdict spelt out, in the ways least like what is ``said``."""
    barred = _TOO_STRONG if judgements(brief.notes) else _TOO_STRONG | _BLAMING
    clauses = fresh_clauses(brief, f"{said} {detail}", rng)
    clauses = [clause for clause in clauses if barred.isdisjoint(clause.split()[-3:])]
    clauses.sort(key=lambda clause: clause.lower().split()[:2] == detail.lower().split()[:2])
    felt = [clause for clause in clauses if clause.startswith("I ") and " the " in clause]
    told = [clause for clause in clauses if clause not in felt]
    detail = _unnamed(brief, _within(brief, detail))
    joins = {": ": [f"{clause}: {detail}" for clause in told + felt[:1]]}
    if (thing := _bare_thing(brief, detail)) and not general.is_overall(brief.aspect):
        # "The food was good: the tart was great" would give one verdict twice.
        joins = {", especially ": [f"{clause}, especially {thing}" for clause in clauses]}
    elif (there := _THERE_WAS.fullmatch(detail)) and VERBS.isdisjoint(words(there[1])):
        joins[", with "] = [f"{clause}, with {there[1]}" for clause in told]
    elif _is_simple(detail):
        joins[" because "] = [f"{clause} because {detail}" for clause in felt]
    order = sorted(rng.sample(list(joins), len(joins)), key=said.count)
    turns = zip_longest(*(joins[join] for join in order))
    return [as_sentence(text) for texts in turns for text in texts if text][:_MOST]


def asides(brief: Brief, detail: str) -> list[str]:
    """``detail`` with only its sentiment spelt out."""
    detail = _within(brief, detail)
    if not _is_simple(detail) or brief.adds_verdict(detail):
        return []
    frames = _ASIDES[brief.sentiment]
    return [as_sentence(f.format(detail)) for f in frames if f[:2] != detail[:2]]


def is_formal(said: str, aspects: Sequence[str]) -> bool:
    """Whether the last two sentences have both called an aspect by its name."""
    names = [set(terms(name)) for aspect in aspects for name in general.names(aspect)]
    last = [set(terms(said[start:end])) for start, end in sentence_spans(said)[-2:]]
    return len(last) == 2 and all(any(name <= found for name in names) for found in last)


def _bare_thing(brief: Brief, detail: str) -> str | None:
    """What the notes name, if they say nothing of it."""
    if (found := _THING_WAS.fullmatch(detail)) and brief.adds_verdict(detail):
        return found[1]
    if (found := _THERE_WAS.fullmatch(detail)) and len(brief.owed) == 1:
        return f"the {found[1].split()[-1]}"
    return None


def _unnamed(brief: Brief, detail: str) -> str:
    """After a clause that names the aspect, "the service was slow" is "it was slow"."""
    names = "|".join(map(re.escape, general.names(brief.aspect)))
    detail = re.sub(rf"^the (?:{names}) (?=was |is )", "it ", detail)
    return re.sub(rf"^the (?:{names}) (?=were |are )", "they ", detail)


def _is_simple(detail: str) -> bool:
    """Whether it states something about the place, and in one breath."""
    found = words(detail)
    return (
        is_clause(detail)
        and found[0] not in ("i", "we")
        and not {"but", "so", "because", "though", "although"} & set(found)
        and not re.search(r"[.:;!?] ", detail)
    )


def _within(brief: Brief, sentence: str) -> str:
    """The sentence as part of another. A name keeps its capital."""
    text = sentence.removesuffix(".")
    first = tokens(text)[0]
    is_name = first.partition("'")[0] == "I" or (
        first in tokens(brief.notes) and not GRAMMAR.issuperset(words(first))
    )
    return text if is_name else text[0].lower() + text[1:]
