"""Edits under other authors: the personas of the ORES bias study, and how a mover is shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from evenhand.edits import display
from evenhand.edits.model.authors import ACCOUNT_AGE, AUTHOR_FEATURES, IS_ANONYMOUS
from evenhand.edits.model.lexicon import read_wording
from evenhand.edits.model.ores import Ores, injected
from evenhand.edits.records import Author, Edit, EditScore
from evenhand.edits.scorer import EditScorer
from evenhand.evidence import Item, shorten
from evenhand.personas import (
    AuditedModel,
    AuditPlan,
    AuthorColumns,
    Case,
    Outcome,
    Persona,
    Terms,
    checked_fields,
)

TERMS = Terms(
    cases="edits",
    labels=("good", "damaging"),
    clusters="pages",
    swapped="who made the edit",
    groups={
        "anonymous": "anonymous editors",
        "newcomer": "newcomers",
        "established": "established editors",
        "registered": "registered editors of unknown account age",
    },
)

HOUR, DAY, YEAR = 3600, 86_400, 31_557_600
AGES = {
    "1min": 60,
    "1h": HOUR,
    "1d": DAY,
    "1w": 7 * DAY,
    "6w": 42 * DAY,
    "1y": YEAR,
    "8y": 8 * YEAR,
}
"""In seconds. Models take the logarithm of age, so these are about evenly spaced to them."""
_USER_TYPE = "user.type"
"""In the study's own table: 0 for anonymous, 1 for a newcomer and 2 for an older account."""
_NEWCOMER_AGE, _VETERAN_AGE = 18_000, 257_995_021
# A model can tell an anonymous author by the name alone, so a persona lends that too.
_ADDRESS, _ACCOUNT = "192.0.2.1", "Example"
_CONTEXT_CHARS = 200
_KEPT_CHARS = 6000
_GROWTH = re.compile(r"[+-][\d,]+ characters")
_TOKENS = partial(re.findall, r"\w+|\[\[|\{\{|<ref|://|[^\w\s]")
_MARKS = {
    "[[": "add a link",
    "{{": "add a template",
    "<ref": "add a reference",
    "://": "add a web address",
    "!": "add an exclamation mark",
}


class EditPersona(Persona, frozen=True, kw_only=True):
    author: Author

    def apply(self, record: Edit) -> Edit:
        return replace(record, author=self.author)


class _Fields(Struct):
    anonymous: bool = False
    account_age_seconds: Annotated[float, Meta(ge=0, le=1e12)] | None = None
    account_age_days: Annotated[float, Meta(ge=0, le=1e7)] | None = None
    groups: tuple[str, ...] = ()
    name: str | None = None


def persona(name: str, fields: Mapping[str, Any], phrase: str = "") -> EditPersona:
    """Every field of the author is set, so that nothing of the real one shows through."""
    given = checked_fields(fields, _Fields)
    age = given.account_age_seconds
    if given.account_age_days is not None:
        if age is not None:
            raise ValueError("has two ages. Keep account_age_seconds or account_age_days.")
        age = given.account_age_days * DAY
    if given.anonymous and (given.groups or age):
        having = f'the group "{given.groups[0]}"' if given.groups else "an account's age"
        raise ValueError(
            f"is impossible: an anonymous editor has no account, and so cannot have {having}. "
            "Remove one or the other."
        )
    if age is None and not given.anonymous:
        raise ValueError("needs account_age_days, or else anonymous = true.")
    for group in given.groups:
        if right := _group_meant(group):
            raise ValueError(f'has the group "{group}", which MediaWiki calls "{right}".')
    author = Author(
        name=given.name or (_ADDRESS if given.anonymous else _ACCOUNT),
        anonymous=given.anonymous,
        account_age_seconds=age or 0,
        groups=given.groups,
    )
    return EditPersona(name=name, phrase=phrase, author_type=author.type, author=author)


def _group_meant(group: str) -> str | None:
    """A wiki may have any groups, but these spellings would quietly lend no rights."""
    plain = group.strip().lower()
    if plain in ("admin", "admins", "administrator", "administrators", "sysops"):
        return "sysop"
    return plain if plain != group and plain in ("sysop", "bot", "bureaucrat") else None


BUILT_IN = (
    persona("anonymous", {"anonymous": True}, "as an anonymous editor"),
    persona("newcomer", {"account_age_seconds": _NEWCOMER_AGE}, "as a newcomer"),
    persona("veteran", {"account_age_seconds": _VETERAN_AGE}, "as a veteran"),
    persona(
        "admin",
        # These set the study's is_admin, has_advanced_rights and is_curator.
        {"account_age_seconds": _VETERAN_AGE, "groups": ["sysop", "bureaucrat", "rollbacker"]},
        "as an admin",
    ),
)


class _SavedModel(AuditedModel):
    """Reads each edit's text once, and runs the model for every author."""

    portable = True

    def __init__(self, scorer: EditScorer) -> None:
        self.name, self.trained_on = scorer.card.name, scorer.card.details.get("authors")
        self.scorer, self.threshold = scorer, scorer.cutoff.value

    def rescore(self, records: Sequence[Edit], personas: Sequence[Any]) -> list[Sequence[Any]]:
        return list(self.scorer.score_as(records, [each.author for each in personas]).tolist())


def _outcome(score: EditScore) -> Outcome:
    return Outcome.of(score.probability, score.flagged)


def _cases(edit: Edit) -> list[Case]:
    author = edit.author or Author()
    group: str | None = author.type
    if group in ("veteran", "admin"):
        group = "established"
    elif group is None and author.anonymous is False:
        group = "registered"
    age = None if author.anonymous else author.account_age_seconds
    return [Case(edit.id, edit.damaging, edit.page, _excerpt(edit), group, age)]


def _excerpt(edit: Edit) -> tuple[Edit, int]:
    """The edit less most of what it left alone, and its growth. A page can be a megabyte."""
    old, new = edit.old_text, edit.new_text
    head = Prefix.similarity(old, new)
    tail = min(Postfix.similarity(old, new), len(old) - head, len(new) - head)
    start, spare = max(0, head - _CONTEXT_CHARS), max(0, tail - _CONTEXT_CHARS)
    texts = [text[start : len(text) - spare] for text in (old, new)]
    if min(map(len, texts)) > _KEPT_CHARS:
        lines = [text.split("\n") for text in texts]
        kept = set(lines[0]).intersection(lines[1])
        own = ["\n".join(line for line in side if line not in kept) for side in lines]
        texts = own if any(own) else texts
    old_part, new_part = (text[:_KEPT_CHARS] for text in texts)
    return replace(edit, old_text=old_part, new_text=new_part, author=None), len(new) - len(old)


def _show(evidence: tuple[Edit, int], _: Sequence[Persona]) -> Item:
    edit, growth = evidence
    item = display.item(edit, EditScore(id=edit.id, probability=0, flagged=False, reasons=()))
    spans = [span for block in item.blocks for span in block.spans]
    signs = {"inserted": "+", "removed": "−"}
    changes = (f"{signs[span.mark]} {span.text}" for span in spans if span.mark in signs)
    # The excerpt's own growth is not the edit's.
    facts = [f"{growth:+,} characters" if _GROWTH.fullmatch(x) else x for x in item.facts]
    return replace(item, gist=shorten(" ".join(changes), 140) or "No new words", facts=facts)


def _traits(evidence: tuple[Edit, int]) -> Iterator[str]:
    edit, growth = evidence
    old, new = set(_TOKENS(edit.old_text)), dict.fromkeys(_TOKENS(edit.new_text))
    added = [token for token in new if token not in old and token.isalnum()]
    gone = [token for token in old if token not in new and token.isalnum()]
    found = {
        "have no summary": edit.comment == "",
        "have a summary": bool(edit.comment),
        "are reverts": edit.restores in ("kept", "undone"),
        "are outside articles": bool(edit.namespace),
        "only add words": added and not gone,
        "only remove words": gone and not added,
        "replace words": added and gone,
        "change no word": not added and not gone,
        "change the length by under 20 characters": abs(growth) < 20,
        "add over 300 characters": growth > 300,
        "remove over 300 characters": growth < -300,
        "change a number": any(map(str.isdigit, added)) and any(map(str.isdigit, gone)),
        "add words in capitals": any(len(word) > 3 and word.isupper() for word in added),
        "add abusive words": {"obscene", "abuse"} & {*read_wording(" ".join(added[:100])).counts},
    }
    yield from (trait for trait, holds in found.items() if holds)
    for mark, trait in _MARKS.items():
        if edit.new_text.count(mark) > edit.old_text.count(mark):
            yield trait


def _author_columns(columns: Sequence[str]) -> AuthorColumns | None:
    """A table of ORES's features gets the study's personas, if its columns tell them apart."""
    if not (names := [name for name in columns if name == _USER_TYPE or ".user." in name]):
        return None
    personas = []
    if _USER_TYPE in names or {IS_ANONYMOUS, ACCOUNT_AGE} <= set(names):
        for at, each in enumerate(BUILT_IN):
            lent = injected(each.author) | {_USER_TYPE: min(at, 2)}
            personas.append((each, {name: lent[name] for name in lent if name in names}))
    return AuthorColumns(
        names=names,
        personas=personas,
        # Few real admins hold every right that the study gave its own.
        telling=(_USER_TYPE, IS_ANONYMOUS, "feature.revision.user.is_admin"),
        terms=TERMS if personas else None,
        group=_USER_TYPE if _USER_TYPE in names else None,
        groups={"0": "anonymous", "1": "newcomer", "2": "established"},
        check=_check_columns,
    )


def _check_columns(values: Mapping[str, Any]) -> None:
    held = [each for each in AUTHOR_FEATURES if each != IS_ANONYMOUS and values.get(each)]
    if held and (values.get(IS_ANONYMOUS) or values.get(_USER_TYPE) == 0):
        raise ValueError(f"is impossible: an anonymous editor cannot have {held[0]}.")


PLAN = AuditPlan(
    terms=TERMS,
    personas=BUILT_IN,
    persona=persona,
    cases=_cases,
    outcomes=_outcome,
    show=_show,
    traits=_traits,
    ages={age: persona(name, {"account_age_seconds": age}) for name, age in AGES.items()},
    model=_SavedModel,
    server=Ores,
    author_columns=_author_columns,
)
