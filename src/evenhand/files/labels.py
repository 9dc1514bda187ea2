"""Tables of labels by id, for inputs that carry none."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from evenhand.errors import InputError
from evenhand.files.headers import Vocabulary
from evenhand.files.inputs import unpack_all
from evenhand.files.json import id_text
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text, read_table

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
    for file in unpack_all(path, log):
        table = read_table(file, log, Vocabulary(names=columns))
        id_column = table.need("id", *ids)
        others = [column for column in table.columns if column != id_column]
        label_column = others[0] if len(others) == 1 else table.need(*columns, "label")
        log.read_as(f'labels (id "{id_column}", label "{label_column}")')
        for row in table.rows:
            key = id_text(row.cells.get(id_column))
            if not (text := cell_text(row.cells.get(label_column)).strip()):
                continue
            try:
                label = parse(text.lower())
            except ValueError as error:
                raise InputError(f'{row.place}: "{text[:40]}" is not a label. {error}') from error
            if labels.setdefault(key, label) != label:
                raise InputError(f"{row.place}: id {key} already has another label. Keep one.")
    return labels


def parse_bool(text: str) -> bool:
    """A yes or a no, for ``read_labels``."""
    if text in ("true", "yes", "y", "t", "1", "1.0"):
        return True
    if text in ("false", "no", "n", "f", "0", "0.0"):
        return False
    raise ValueError("Write true or false.")
