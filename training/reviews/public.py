"""Real review text from the public data, with our own labels and with its reviews' stars.

A file ``labels/SOURCE.DOMAIN.txt`` is laid out like one in ``examples/``, with a reference in place
of each text: ``7`` is row 7 of SOURCE (from 0), ``7-9`` is rows 7 to 9 joined, and ``7.2`` is the
third sentence of row 7. Those labels are model-labelled.
"""

import csv
import gzip
import json
import random
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from training.reviews.passages import Clause, Domain, Passage, read_domain

LABELS = Path(__file__).parent / "labels"
MEASURED = ("restaurants", "hotels", "laptops")
LEFT_OUT = {
    *("restaurants", "bistros", "diners", "bars", "coffee_shops"),
    *("cebab.restaurants", "cebab", "mams", "polar-sentences.services"),
    *("hotels", "resorts", "guesthouses", "polar-sentences.hotels"),
    *("laptops", "computers", "desktops", "workstations"),
}
"""The three measured domains and their close kin."""
MEASURED_TOPICS = re.compile(
    r"\b(?:food|restaurant|eat|ate|meal|menu|dinner|lunch|breakfast|brunch|din(?:e|er|ing)|dish"
    r"|tast|delici|yum|flavo|wait(?:er|ress|staff)|server|chef|cook|bar\b|bartend|drink|beer|wine"
    r"|cocktail|margarita|coffee|tea\b|pizza|burger|sandwich|salad|sushi|steak|chicken|beef|pork"
    r"|fish|shrimp|taco|burrito|salsa|chip|fries|fried|rice|noodle|soup|sauce|bread|cheese|meat"
    r"|dessert|cake|cream|egg|wing|roll|pasta|buffet|portion|appetizer|entree|spic|bland|fresh"
    r"|table|mexican|chinese|italian|thai|bbq|hotel|motel|resort|casino|room|suite|bed|stay|pool"
    r"|lobby|front desk|housekeep|laptop|computer|notebook|macbook)"
)
"""Words that mark a Yelp sentence as being about one of the measured domains."""


_SENTENCES = re.compile(r"(?<=[.!?])\s+")
_RESTAURANT = {
    "food": "food",
    "service": "service",
    "staff": "service",
    "ambiance": "ambience",
    "ambience": "ambience",
    "noise": "ambience",
    "price": "price",
}
_DRINK = re.compile(r"drink|wine|beer|cocktail|coffee|tea\b|martini|margarita|sake|bar\b", re.I)


def labelled_domains(data: Path) -> list[Domain]:
    """The public sentences that we labelled, and CEBaB and MAMS with their makers' labels."""
    domains = []
    for path in sorted(LABELS.glob("*.txt")):
        domain, rows = read_domain(path), _rows(data, path.name.partition(".")[0])
        passages = [(replace(c, text=_resolve(c.text, rows)),) for (c,) in domain.passages]
        domains.append(replace(domain, passages=passages))
    aspects = read_domain(LABELS / "cebab.restaurants.txt").aspects
    for name in ("cebab", "mams"):
        clauses = (_partly_labelled(row, frozenset(aspects)) for row in _rows(data, name))
        domains.append(Domain(name, aspects, [(clause,) for clause in clauses if clause.labels]))
    return domains


def _partly_labelled(row: Any, aspects: frozenset[str]) -> Clause:
    # Both sets count drinks as food, and "quiet" is too weak a sign of praise for the room.
    labels = {
        (_RESTAURANT[aspect], sentiment)
        for aspect, sentiment in row["labels"]
        if aspect in _RESTAURANT
        and sentiment != "neutral"
        and (aspect, sentiment) != ("noise", "positive")
        and not (aspect == "food" and _DRINK.search(row["text"]))
    }
    known = {aspect for aspect, _ in labels} | {"food", "service"}.intersection(
        row.get("absent", ())
    )
    return Clause(row["text"], tuple(sorted(labels)), aspects - known)


def unmeasured(domain: Domain, data: Path) -> Domain:
    """The domain less every passage that is, or holds, a sentence of a development set."""

    def clean(passage: Passage) -> bool:
        text = " ".join(clause.text for clause in passage)
        return _measured(data).isdisjoint(map(_key, [text, *_SENTENCES.split(text)]))

    return replace(domain, passages=list(filter(clean, domain.passages)))


def learnable(domains: Iterable[Domain], data: Path, *, leave_out: bool) -> list[Domain]:
    """Each domain, ``unmeasured``. ``leave_out`` drops the measured domains and their kin."""
    return [unmeasured(each, data) for each in domains if not (leave_out and each.name in LEFT_OUT)]


def polar_sentences(data: Path, *, leave_out: bool) -> list[tuple[str, bool]]:
    """Yelp sentences, each with whether its review's stars were high.

    ``leave_out`` drops those that speak of a measured domain.
    """
    rows = {
        _key(text): (text, row["sentiment"] == "positive")
        for row in _rows(data, "polar-sentences")
        if len((text := _untokenised(row["text"])).split()) >= 3
    }
    kept = [row for key, row in rows.items() if key not in _measured(data)]
    even = balanced(kept, len(kept))
    return [row for row in even if not (leave_out and MEASURED_TOPICS.search(row[0]))]


def balanced(rows: list[tuple[str, bool]], most: int) -> list[tuple[str, bool]]:
    sides = [[row for row in rows if row[1] == side] for side in (True, False)]
    each = min(most // 2, *map(len, sides))
    return [row for side in sides for row in random.Random(0).sample(side, each)]


def _resolve(reference: str, rows: list[Any]) -> str:
    if "." in reference:
        row, sentence = map(int, reference.split("."))
        return _SENTENCES.split(rows[row]["text"])[sentence]
    first, _, last = reference.partition("-")
    return _untokenised(" ".join(row["text"] for row in rows[int(first) : int(last or first) + 1]))


def _untokenised(text: str) -> str:
    text = text.replace("_num_", "5").replace("``", '"').replace("''", '"')
    return re.sub(r" (n't|'\w+|[.,!?])", r"\1", text)


@cache
def _rows(data: Path, name: str) -> list[Any]:
    with gzip.open(data / "reviews" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def _measured(data: Path) -> frozenset[str]:
    texts = []
    for folder in (data / "reviews" / name for name in MEASURED):
        lines = (folder / "dev.jsonl").read_text("utf-8").splitlines()
        texts += [json.loads(line)["text"] for line in lines]
        for seeds in folder.glob("seeds-*.csv"):
            texts += [row["text"] for row in csv.DictReader(seeds.read_text("utf-8").splitlines())]
    return frozenset(map(_key, texts)) - {""}


def _key(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())
