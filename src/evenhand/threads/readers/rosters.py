"""A list of staff as people save one: a name on each line, or a roster's table."""

import os
import re
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.files.headers import Vocabulary, is_totals
from evenhand.files.inputs import UnpackedFile, unpack_all
from evenhand.files.json import json_document
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text, read_cells
from evenhand.threads.staff import is_staff_role

Person = tuple[str, ...]
"""Every name that the list has for them."""

_WORDS = Vocabulary(names=("email", "emailaddress", "username", "login", "fullname", "role"))
_TITLE_ROWS = 20
# These match a header in lower case, with a space between its words.
_FIRST = re.compile(r"(?:first|given|fore) ?name|first")
_LAST = re.compile(r"(?:last|family|sur) ?name|last")
_NAMING = re.compile(
    r"(?:\w+ ){0,2}(?:(?:user|full|display|nick)?name|e ?mail(?: ?address(?:es)?)?|login|handle"
    r"|(?:user|author|login|net) ?id|uid)s?|ids?|users?|authors?|mail|github"
)
_HEADING = re.compile(r"(?:course |teaching )?(?:staff|team)|tas|instructors|moderators")
_NOT_STAFF = re.compile(r"student|learner|participant|observer|auditor|guest", re.IGNORECASE)
_SURNAME_FIRST = re.compile(r"([^,@\d]+), ?([^,@\d]+)")


def read_roster(path: str | os.PathLike[str], log: ReadLog) -> list[Person]:
    people = [person for file in unpack_all(path, log) for person in _people(file, log) if person]
    if not people:
        raise InputError(f"{path} names no staff. Write a name, an address or an id on each line.")
    return people


def _people(file: UnpackedFile, log: ReadLog) -> list[Person]:
    rows = [row for row in _rows(file, log) if not re.match(r"#\s*[^\s,]", row[0])]
    top = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if _is_header(row, at)), None)
    header = [] if top is None else rows[top]
    # Above the heading of one column, nothing tells a title from a name.
    rows = rows[top:] if len(header) > 1 else rows
    rows = [row for row in rows if row != header]
    rows = [row for row in rows if not is_totals(row, rows[:50], _WORDS, last=False)]
    staff = [row for row in rows if len(row) == 1 or not any(map(_NOT_STAFF.fullmatch, row))]
    log.leave_out("row(s) of the list of staff with a student's role", len(rows) - len(staff))
    counters = _row_numbers(rows)
    if len(header) < 2:
        log.read_as("a list of staff")
        lines = [",".join(c for at, c in enumerate(row) if at not in counters) for row in staff]
        people = list(map(_typed, lines))
        one_line = len(people) == 1 and len(people[0]) > 2
        return [(name,) for name in people[0]] if one_line else people
    columns = {at: _words(name) for at, name in enumerate(header) if at not in counters}
    columns = {at: name for at, name in columns.items() if _names_people(name)}
    log.read_as(f"""a list of staff ({", ".join(f'"{header[at]}"' for at in columns)})""")
    return [
        _tabled([(name, row[at]) for at, name in columns.items() if at < len(row)]) for row in staff
    ]


def _rows(file: UnpackedFile, log: ReadLog) -> list[list[str]]:
    if re.match(r'\[\s*["\d]', file.start):
        return [[cell_text(name)] for name in json_document(file)]
    return read_cells(file, log, _WORDS) if file.start else []


def _words(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|@", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()))


def _names_people(column: str) -> bool:
    return any(each.fullmatch(column) for each in (_NAMING, _FIRST, _LAST))


def _is_header(row: Sequence[str], at: int) -> bool:
    names = [_words(cell) for cell in row if cell]
    heading = not at and len(names) == 1 and _HEADING.fullmatch(names[0])
    return bool(heading) or (any(map(_names_people, names)) and "@" not in "".join(names))


def _row_numbers(rows: Sequence[Sequence[str]]) -> set[int]:
    """The columns that only count the rows. Taken for ids, they would name the first users."""
    counts = [[str(n) for n in range(start, start + len(rows))] for start in (0, 1)]
    columns = [list(column) for column in zip(*rows, strict=False)]
    return {at for at, column in enumerate(columns) if len(columns) > 1 and column in counts}


def _tabled(cells: Sequence[tuple[str, str]]) -> Person:
    """Half a name would match strangers, so first and last names count only together."""
    first, last = (
        [cell for name, cell in cells if part.fullmatch(name)] for part in (_FIRST, _LAST)
    )
    names = [
        cell for name, cell in cells if not _FIRST.fullmatch(name) and not _LAST.fullmatch(name)
    ]
    if last and not first:
        first = [cell for name, cell in cells if name == "name"]
        names = [name for name in names if name not in first]
    whole = " ".join(first[:1] + last[:1]).strip()
    return tuple(name for cell in (whole, *names) if cell for name in (cell, *_turned(cell)))


def _typed(line: str) -> Person:
    """A line such as "ana", "Ruiz, Ana", "Ana Ruiz <ana@example.org>" or "ana,Ana Ruiz,TA"."""
    line = re.sub(r"^[-*•] +|\s#.*", "", line.strip(" ,;"))
    parts = [part.strip(' "') for part in re.split(r"[,;|\t<>()]", line) if part.strip(' "')]
    parts[1:] = [part for part in parts[1:] if "@" in part or not is_staff_role(part)]
    halves = [part for part in parts if "@" not in part]
    if halves == parts[:2] and sum(part.istitle() and " " not in part for part in halves) == 2:
        parts[:2] = [f"{parts[1]} {parts[0]}", f"{parts[0]} {parts[1]}"]
    return tuple(dict.fromkeys([*parts, *_turned(line)]))


def _turned(name: str) -> list[str]:
    found = _SURNAME_FIRST.fullmatch(name)
    return [f"{found[2]} {found[1]}"] if found else []
