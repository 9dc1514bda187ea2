"""Write scored records to a file, in the format that its ending names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from evenhand.errors import InputError
from evenhand.evidence import Item
from evenhand.files.atomic import atomic
from evenhand.files.log import ReadLog
from evenhand.files.writers import write_csv, write_parquet
from evenhand.kind import Kind, Summary
from evenhand.learning.modelfile import Card, card_panels
from evenhand.reports.page import ranked, write_page

R = TypeVar("R")
S = TypeVar("S")

ENDINGS = (".html", ".jsonl", ".csv", ".parquet")


def check_ending(path: str | os.PathLike[str], endings: Sequence[str] = ENDINGS) -> str:
    if (ending := Path(path).suffix.lower()) not in endings:
        raise InputError(f"Cannot tell a format from {path}. End it in {', '.join(endings)}.")
    return ending


def write_scores(
    path: str | os.PathLike[str],
    kind: Kind[R, S],
    scored: Iterable[tuple[R, S]],
    *,
    card: Card | None = None,
    source: str = "",
    log: ReadLog | None = None,
    summary: Summary[R, S] | None = None,
) -> int:
    """Write ``scorer.stream(records)``, and return how many there were.

    A report is ranked, and names its ``source``, its model and what the reader skipped. The other
    formats keep the input's order.
    """
    ending, count = check_ending(path), 0

    def counted() -> Iterator[tuple[R, S]]:
        nonlocal count
        for pair in scored:
            count += 1
            yield pair

    def items(tally: Summary[R, S]) -> Iterator[Item]:
        for record, score in counted():
            tally.add(record, score)
            yield kind.item(record, score)

    with atomic(path) as file:
        if ending == ".jsonl":
            file.writelines(msgspec.json.encode(score) + b"\n" for _, score in counted())
        elif ending == ".html":
            summary = summary or kind.summary()
            with ranked(items(summary)) as ranking:
                write_page(
                    file,
                    title=kind.title,
                    subtitle=source,
                    panels=summary.panels(),
                    ranking=ranking,
                    noun=kind.name,
                    notes=log.lines() if log else (),
                    about=card_panels(card) if card else (),
                )
        else:
            write = write_csv if ending == ".csv" else write_parquet
            write(file, (row for pair in counted() for row in kind.rows(*pair)))
    return count
