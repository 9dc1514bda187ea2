"""People's labels: tables of seeds, tables of labels by id, and a review table's own column."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.json import id_text
from evenhand.files.log import ReadLog
from evenhand.files.tables import Row, Table, cell_text, read_table
from evenhand.reviews.readers.clues import VOCABULARY
from evenhand.reviews.readers.columns import text_columns
from evenhand.reviews.records import (
    SENTIMENTS,
    Pairs,
    Review,
    Seed,
    Sentiment,
    aspect_name,
    checked_aspect,
)

_ASPECT_NAMES = ("aspect", "category", "topic", "label")
_SENTIMENT_NAMES = ("sentiment", "polarity")
_SPELLINGS: dict[str, Sentiment] = {
    spelling: sentiment for sentiment in SENTIMENTS for spelling in (sentiment, sentiment[:3])
}


def holds_seeds(table: Table) -> bool:
    """Whether this is a table of seeds or of labels, where one of reviews has more to it."""
    beside = table.find("aspect") or table.find(*_SENTIMENT_NAMES)
    return bool(table.find(*_ASPECT_NAMES) and beside) and (
        len(table.columns) <= 3 or bool(table.find("aspect"))
    )


def read_seeds(path: str | os.PathLike[str], *, log: ReadLog | None = None) -> list[Seed]:
    """A table of text, aspect and sentiment. The sentiment may be left out."""
    log = log or ReadLog()
    seeds = []
    for file in unpack_all(path, log):
        table = read_table(file, log, VOCABULARY)
        aspect, sentiment = table.need(*_ASPECT_NAMES), table.find(*_SENTIMENT_NAMES)
        others = [name for name in table.columns if name not in (aspect, sentiment)]
        found = others if len(others) == 1 else text_columns(table).chosen
        text = found[0] if len(found) == 1 and not table.find("text") else table.need("text")
        log.read_as(f'seeds (text "{text}", aspect "{aspect}")')
        for row in table.rows:
            if not _cell(row, text) or not _cell(row, aspect):
                log.skip(row.place, "a seed needs both a text and an aspect")
                continue
            try:
                name = checked_aspect(_cell(row, aspect))
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from error
            seeds.append(Seed(_cell(row, text), name, _sentiment(row, sentiment)))
    return seeds


def with_labels(
    reviews: Iterable[Review], path: str | os.PathLike[str], *, log: ReadLog | None = None
) -> Iterator[Review]:
    """Label reviews from a table of id, aspect and sentiment, with a row for each label.

    A row with an id alone says that the review holds no opinion.
    """
    log = log or ReadLog()
    labels: dict[str, Pairs] = {}
    for file in unpack_all(path, log):
        table = read_table(file, log, VOCABULARY)
        key, aspect = table.need("id", "review_id"), table.need(*_ASPECT_NAMES, "labels")
        sentiment = table.find(*_SENTIMENT_NAMES)
        log.read_as(f'labels (id "{key}", aspect "{aspect}")')
        for row in table.rows:
            name, said = aspect_name(_cell(row, aspect)), _sentiment(row, sentiment)
            if said and not name:
                raise InputError(f"{row.place} has a sentiment and no aspect. Fill in its aspect.")
            pairs = ((name, said),) if name and said else parse_pairs(row.cells.get(aspect) or [])
            if pairs is None:
                raise InputError(
                    f'{row.place}: "{name[:40]}" has no sentiment. Add a sentiment column, or '
                    'write labels as "food:positive".'
                )
            id_ = id_text(row.cells.get(key))
            labels[id_] = labels.get(id_, ()) + pairs
    seen: set[str] = set()
    for review in reviews:
        if review.id in labels:
            if review.id in seen:
                raise InputError(
                    f"Two reviews have the id {review.id}, so {path} cannot tell them apart. "
                    "Give the reviews an id column with no repeats."
                )
            seen.add(review.id)
            review = msgspec.structs.replace(review, labels=labels[review.id])
        yield review
    log.count("labelled ids that no review has", len(labels) - len(seen))


def parse_pairs(value: Any) -> Pairs | None:
    """The labels in a list of pairs, its JSON, or "food:positive; price:negative". Else None."""
    try:
        if isinstance(value, str) and value.lstrip().startswith("["):
            # Data frames write lists with Python's quotes.
            value = msgspec.json.decode(value if '"' in value else value.replace("'", '"'))
        elif isinstance(value, str):
            value = [part.rsplit(":", 1) for part in value.split(";")]
        pairs = msgspec.convert(value, list[tuple[str, str]])
        return tuple((aspect_name(a), _SPELLINGS[aspect_name(s)]) for a, s in pairs)
    except (msgspec.DecodeError, KeyError, RecursionError):
        return None


def _cell(row: Row, column: str | None) -> str:
    return cell_text(row.cells.get(column)).strip() if column else ""


def _sentiment(row: Row, column: str | None) -> Sentiment | None:
    text = aspect_name(_cell(row, column))
    if text and text not in _SPELLINGS:
        raise InputError(
            f'{row.place}: "{text[:40]}" is not a sentiment. Write positive, negative or neutral.'
        )
    return _SPELLINGS.get(text)
