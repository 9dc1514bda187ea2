"""Tables of labels by id, for inputs that carry none."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from evenhand.errors import InputError
from evenhand.files.headers import Vocabulary
from evenhand.files.inputs import unpack_all
from evenhand.files.json import id_text
from evenhand.files.log import ReadLog
from evenhand.files.tables import Table, cell_text, read_table

T = TypeVar("T")


def read_labels(
    path: str | os.PathLike[str],
    *columns: str,
    ids: Sequence[str] = (),
    parse: Callable[[str], T],
    log: ReadLog,
) -> dict[str, T]:
    """Labels by id, from the first of ``columns`` that the table has, or its only other column.

    ``parse`` gets a cell in lower case and raises ValueError, saying what it accepts, if it is no
    label. An empty cell leaves its id unlabelled. ``ids`` are other names for the id's column.
    """
    labels: dict[str, T] = {}
    cells = label_cells(
        path, columns, ids=ids, parse=parse, log=log, choose=lambda t: [t.need(*columns, "label")]
    )
    for place, key, label in cells:
        if labels.setdefault(key, label) != label:
            raise relabelled(place, key)
    return labels


def label_cells(
    path: str | os.PathLike[str],
    columns: Sequence[str],
    *,
    ids: Sequence[str] = (),
    parse: Callable[[str], T],
    log: ReadLog,
    choose: Callable[[Table], Sequence[str]],
) -> Iterator[tuple[str, str, T]]:
    """Each label with its place and id. ``choose`` picks the columns of a table with several."""
    for file in unpack_all(path, log):
        table = read_table(file, log, Vocabulary(names=columns))
        id_column = table.need("id", *ids)
        others = [column for column in table.columns if column != id_column]
        chosen = others if len(others) == 1 else choose(table)
        named = " and ".join(f'"{column}"' for column in chosen)
        log.read_as(f'labels (id "{id_column}", label {named})')
        for row in table.rows:
            texts = (cell_text(row.cells.get(column)).strip() for column in chosen)
            for text in filter(None, texts):
                try:
                    label = parse(text.lower())
                except ValueError as error:
                    problem = f'{row.place}: "{text[:40]}" is not a label. {error}'
                    raise InputError(problem) from error
                yield row.place, id_text(row.cells.get(id_column)), label


def relabelled(place: str, key: str) -> InputError:
    return InputError(f"{place}: id {key} already has another label. Keep one.")


def parse_bool(text: str) -> bool:
    """A yes or a no, for ``read_labels``."""
    if text in ("true", "yes", "y", "t", "1", "1.0"):
        return True
    if text in ("false", "no", "n", "f", "0", "0.0"):
        return False
    raise ValueError("Write true or false.")
