"""Mend a sentence's grammar, by trying other small words and asking which reads best.

A model that sees the notes copies their shorthand: "there was nice patio". Without them it knows
better, so the sentences here are scored alone.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.general import is_overall
from evenhand.reviews.writing.grammar import (
    DETERMINERS,
    GRAMMAR,
    LINKS,
    PREPOSITIONS,
    SUBJECTS,
    VERBS,
    is_clause,
    is_verb,
    starts_with_verb,
    terms,
)
from evenhand.reviews.writing.words import as_sentence, tokens, words

Costs = Callable[[list[str]], list[float]]
"""How unlikely a model finds each text, in nats."""

_LONGEST = 24
"""Words. Longer notes are mostly prose already, and the work grows with the square of this."""
_JOIN = re.compile(r"(,? (?:and|but|so) |[,.] )")
_STARTS = "there was|there was a|there were|it was|it was a|I was|we were"
_GOOD_STARTS = "they have|they have a"
_MINE = re.compile(r"(?:first|second|third|fourth|\d+(?:st|nd|rd|th)|(?:new )?favou?rite)\b")
_LATER_STARTS = "was|had a"
_MARGIN = 1.0
"""What a change must gain to overrule the model that saw the notes."""
_FRAGMENT = 6.0
"""The handicap of a first clause with no subject or no verb, which its shortness would favour."""
_LOOSE = 3.5
"""The same for a later clause, which may rightly lean on the first."""
_NOT_THERE = 3.0
"""The handicap of "it was a nice patio" and "the hair was in the soup", which want "there was"."""
_PLACED = re.compile(r"the [\w ]+ (?:was|were) (?:in|on) ")
_A_WORD = 1.5
_FAR = 4.0
_NEAR = 1.0
"""How much worse than the best an alternative may read."""


def cheapest(texts: Sequence[str], costs: Sequence[float]) -> list[str]:
    """The texts that read nearly as well as the best, best first, allowing for their lengths."""
    net = {
        text: cost - _A_WORD * len(text.split()) for text, cost in zip(texts, costs, strict=True)
    }
    return [
        text for text in sorted(net, key=net.__getitem__) if net[text] < min(net.values()) + _FAR
    ]


def revised(brief: Brief, sentence: str, costs: Costs) -> list[str]:
    """The sentence at its best, then any other wordings that read nearly as well."""
    if len(sentence.split()) > _LONGEST:
        return [sentence]
    parts = _JOIN.split(sentence.removesuffix("."))
    first = tokens(parts[0])[0]
    if first != "I" and (first not in tokens(brief.notes) or _is_grammar(first)):
        parts[0] = re.sub(r"^(?!I')\w", lambda letter: letter[0].lower(), parts[0])
    changes = [
        (at, clause)
        for at in range(0, len(parts), 2)
        for clause in dict.fromkeys(_wordings(brief, parts[at], first=not at))
        if clause != parts[at] and not brief.fault(_changed(parts, {at: clause}))
    ]
    if not changes:
        return [sentence]
    own, *others = costs([sentence, *(_changed(parts, dict([change])) for change in changes)])
    gains = {(at, parts[at]): 0.0 for at in range(0, len(parts), 2)}
    for (at, clause), cost in zip(changes, others, strict=True):
        old, new = (_handicap(brief, text, first=not at) for text in (parts[at], clause))
        gains[at, clause] = own + old - cost - new - _MARGIN
    ranked = sorted(gains, key=gains.__getitem__)
    best = dict(ranked)
    near = [
        {at: clause}
        for at, clause in reversed(ranked)
        if clause != parts[at] and gains[at, best[at]] - gains[at, clause] < _NEAR
    ]
    return list(dict.fromkeys(_changed(parts, best | change) for change in [{}, *near]))


def _wordings(brief: Brief, clause: str, *, first: bool) -> Iterator[str]:
    """The clause with one more small word, or with another start."""
    said, noted = clause.split(), set(words(brief.notes))
    link = next((at for at, word in enumerate(said[:-1]) if word in LINKS - noted), 0)
    described = link and said[0] in DETERMINERS and not _may_not_describe(said[link + 1])
    for at in range(1, len(said)):
        before, word = said[at - 1], said[at]
        if _is_grammar(word) or before in DETERMINERS or (described and at == link + 1):
            continue
        small = ["a", "the"] if before in PREPOSITIONS or is_verb(before) else ["a"]
        if not _is_grammar(before):
            small += [","] * (word in ("no", "nothing", "never") and not is_verb(before))
            small += ["with"] * (word == "no") + ["was", "were"] * VERBS.isdisjoint(said)
        yield from (" ".join([*said[:at], each, *said[at:]]) for each in small)
    if described:  # as in "the soup was cold", which needs no other start
        return
    core = [word for at, word in enumerate(said) if not link or at != link]
    yield from [" ".join(core)] * bool(link and starts_with_verb(said[link + 1]))
    while core and core[0].lower() in (GRAMMAR | set(brief.name_words)) - noted:
        del core[0]
    if not core or core[0].lower() in SUBJECTS:
        return
    rest = " ".join(core)
    if VERBS.isdisjoint(core):
        starts = [_STARTS, *[_LATER_STARTS] * (not first), *["it was my"] * bool(_MINE.match(rest))]
        starts += [_GOOD_STARTS] * (brief.sentiment == "positive")
        yield from (f"{start} {rest}" for start in "|".join(starts).split("|"))
    if len(said) == 2 and not first and _is_loose(clause):
        for noun, adjective in (said, reversed(said)):
            yield from (f"the {noun} {each} {adjective}" for each in ("was", "were"))
    if not _is_grammar(said[0]) and not starts_with_verb(clause):
        yield from (f"the {clause}", f"a {clause}")
    if starts_with_verb(rest) and said[0].lower() not in SUBJECTS:
        yield from (f"{start} {rest}" for start in ("I", "we", "they", "it"))
        yield from [f"I {rest} it"] * is_verb(core[-1])
    yield from [f"it {rest}"] * (first and (core[0].endswith("s") or said[0] == "they"))


def _may_not_describe(word: str) -> bool:
    return word in PREPOSITIONS or (is_verb(word) and not word.endswith("ed"))


def _is_loose(clause: str) -> bool:
    """Whether it is a few words with no verb, like the end of "it was dry and cold rice"."""
    return len(terms(clause)) > 1 and not is_clause(clause) and not starts_with_verb(clause)


def _is_grammar(word: str) -> bool:
    return word.lower() in GRAMMAR


def _handicap(brief: Brief, clause: str, *, first: bool) -> float:
    vague = clause.startswith(("it was a ", "it is a ")) and not is_overall(brief.aspect)
    fragment = _FRAGMENT * (not is_clause(clause)) if first else _LOOSE * _is_loose(clause)
    return fragment + _NOT_THERE * bool(vague or _PLACED.match(clause))


def _changed(parts: list[str], clauses: dict[int, str]) -> str:
    text = "".join(clauses.get(at, part) for at, part in enumerate(parts)).replace(" ,", ",")
    return as_sentence(re.sub(r"\ba (?=[aeio](?!ne|u)|u[nmp][^i]|hour|8)", "an ", text))
