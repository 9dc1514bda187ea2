"""Tell a table's data from its titles, its header (on several rows, or missing) and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

Cells = Sequence[str]

_FIELDS = ("id", "text", "body", "content", "title", "date", "rating")
_NAMES = ("comment", "comments", "stars", "score", "name", "author", "label", "labels", "message")
_VALUE = re.compile(r"[-+$€£]?\d[\d\s.,:/%+TZ-]*+(?:[AP]M\b.*)?")
_WORDS = re.compile(r"[^\W\d_]{5}")
_RANGE = re.compile(r"[01] ?(?:-|–|to) ?\d+")
_KIND_OF_TEXT = re.compile(r"-?|[(\[]?(?:(?:free|open)[ -])?(?:text|string)[)\]]?", re.IGNORECASE)
_QUALTRICS_IDS = re.compile(r"""\{\s*["']ImportId""")
_WHOLE_ANSWER = ("Response", "Open-Ended Response")
_TYPED_IN = re.compile(r"\b(?:other|specify|comments?)\b", re.IGNORECASE)


class Vocabulary:
    """The words by which a table's header and totals are known. A reader adds its own.

    ``noun`` is what a row holds, such as "order", and ``names`` are usual for its columns.
    """

    def __init__(self, noun: str = "", names: Sequence[str] = ()) -> None:
        self.plural = noun and f"{noun}s"
        rows = "|".join(filter(None, [self.plural, "responses", "rows"]))
        counted = rf"(?:[ :=(]+(?:[\d.,]+|of|{rows}|count|rating|score|stars)){{0,3}}\W?"
        self.number = re.compile(rf"[-+$€£]?\d[\d.,]*+ ?(?:%|{rows})?")
        self.total = re.compile(rf"(?i)(?:(?:grand |sub-?)?totals?|sum){counted}")
        self.average = re.compile(rf"(?i)(?:overall )?(?:average|avg|mean|median|count){counted}")
        self._names = {noun, *_FIELDS, *(noun + each for each in _FIELDS), *_NAMES, *names} - {""}

    def usual_names(self, cells: Cells) -> int:
        return sum(column_key(cell) in self._names for cell in cells)


@dataclass(frozen=True)
class Header:
    titles: int
    """How many rows lie above it."""
    rows: Sequence[Cells]
    width: int
    places: dict[str, list[int]]
    """Where each column lies. A question with a place for each of its choices is one column."""
    questions: dict[str, str] = field(default_factory=dict)
    """What a second row says of columns that the first names only by a code, such as Q5."""

    def cells(self, row: Cells) -> dict[str, str]:
        row = [*row, *[""] * (self.width - len(row))]
        return {
            name: row[at[0]] if len(at) == 1 else ", ".join(row[i] for i in at if row[i].strip())
            for name, at in self.places.items()
        }


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def is_value(cell: str) -> bool:
    """Whether this is a number, or a date in figures."""
    return bool(_VALUE.fullmatch(cell.strip()))


def value_places(rows: Sequence[Cells]) -> list[int]:
    """The places that hold numbers or dates in most of the rows that fill them."""
    votes: Counter[int] = Counter()
    for row in rows[:50]:
        votes.update({at: 1 if is_value(cell) else -1 for at, cell in enumerate(row) if cell})
    return [at for at, vote in votes.items() if vote > 0]


def could_be_header(cells: Cells) -> bool:
    """Most headers are short names. A sentence cut at its commas has long or closing parts."""
    names = [cell.strip() for cell in cells if cell.strip()]
    return sum(len(name) > 60 or name.endswith((".", "!")) for name in names) * 2 < len(names)


def find_header(rows: Sequence[Cells], words: Vocabulary) -> Header:
    """``rows`` are a table's first that are not empty. A column with nothing in it is dropped."""
    top = header_index(rows, words)
    first, *rest = rows[top:]
    used = sorted({at for row in rows[top:] for at, cell in enumerate(row[: len(first)]) if cell})
    if _is_data(first, rest) and not words.usual_names(first):
        return Header(top, [], len(first), _places([("", [at]) for at in used]))
    if rest and _divides(first, rest[0]):
        return Header(top, [first, rest[0]], len(first), _divided(first, rest[0], rest[1:], used))
    places = _places([(first[at], [at]) for at in used])
    if rest and _gives_units(rest[0], rest[1:]):
        return Header(top, [first, rest[0]], len(first), places)
    if not rest or not _describes(first, rest[0], rest[1:]):
        return Header(top, [first], len(first), places)
    ids = [row for row in rest[1:2] if _QUALTRICS_IDS.match(row[0])]
    questions = {name: _cell(rest[0], at) for name, [at] in places.items()}
    return Header(top, [first, rest[0], *ids], len(first), places, questions)


def header_index(rows: Sequence[Cells], words: Vocabulary) -> int:
    """Those above the header are titles. A stray separator must not make a row of data one."""
    full = _first_full(rows)
    for index in range(max(0, full - 2), full):
        if filled(rows[index]) > 2 and _divides(rows[index], rows[index + 1]):
            return index
    if rows and not words.usual_names(rows[full]):
        below = set(map(filled, rows[full:]))
        for index, row in enumerate(rows[:full]):
            if filled(row) > 1 and words.usual_names(row) + (filled(row) in below) > 1:
                return index
    return full


def _first_full(rows: Sequence[Cells]) -> int:
    """The first row that is about as full as the rows below it."""
    widths = Counter(map(len, rows))
    usual_width = max(widths, key=lambda width: (widths[width], width), default=0)
    usual_filled = sorted(map(filled, rows))[len(rows) // 2] if rows else 0
    for index, row in enumerate(rows[: min(20, len(rows) - 1)]):
        # A data frame's index column has no name, and a row of data may have gaps.
        unnamed_index = len(row) > 1 and not row[0].strip()
        if len(row) >= usual_width - 1 and filled(row) + unnamed_index >= max(
            min(2, usual_filled), 0.75 * usual_filled
        ):
            following = rows[index + 1]
            shorter = len(row) < min(len(following), usual_width)
            narrower = shorter and filled(row) < filled(following)
            if not (narrower and could_be_header(following)) and not row[0].startswith("# "):
                return index
    return 0


def _cell(row: Cells, at: int) -> str:
    return " ".join(row[at].split()) if at < len(row) else ""


def _is_data(first: Cells, rest: Sequence[Cells]) -> bool:
    """A first row with a number or date wherever the others have one is no header."""
    places = value_places(rest)
    counting = list(filter(None, first)) == [str(n) for n in range(filled(first))]
    alike = bool(places) and all(is_value(_cell(first, at)) for at in places)
    return alike and not counting


def _describes(first: Cells, second: Cells, rest: Sequence[Cells]) -> bool:
    """Whether the second row gives each column's question, as Qualtrics' does."""
    if any(_QUALTRICS_IDS.match(row[0]) for row in [second, *rest[:1]]):
        return True
    if filled(second) < max(2, filled(first)) or second == first or any(map(is_value, second)):
        return False
    over_values = sum(bool(_WORDS.search(_cell(second, at))) for at in value_places(rest))
    echoes = sum(column_key(a) == column_key(b) != "" for a, b in zip(first, second, strict=False))
    asks = sum(cell.rstrip().endswith("?") for cell in second)
    coded = sum(bool(re.match(r"[QV]\d", cell)) for cell in first)
    return over_values + echoes + min(asks, coded) > 1 + (not echoes and not coded)


def _gives_units(second: Cells, rest: Sequence[Cells]) -> bool:
    """Whether the second row only says how each column is filled in, as "min" or "1-5" do."""
    places = value_places(rest)
    over = [cell for at in places if (cell := _cell(second, at))]
    beside = (cell.strip() for at, cell in enumerate(second) if at not in places)
    if not over or not all(map(_KIND_OF_TEXT.fullmatch, beside)):
        return False
    return all(_RANGE.fullmatch(cell) or not re.match(r"\d", cell) for cell in over)


def _divides(first: Cells, second: Cells) -> bool:
    """Whether the second row names the parts of the first's questions, as SurveyMonkey's does."""
    if not _cell(first, 0) or _cell(second, 0):
        return False
    last = max(at for row in (first, second) for at, cell in enumerate(row) if cell.strip())
    gaps = [_cell(second, at) for at in range(last + 1) if not _cell(first, at)]
    return (len(gaps) > 1 and all(gaps)) or any(cell in _WHOLE_ANSWER for cell in second)


def _divided(
    first: Cells, second: Cells, rest: Sequence[Cells], used: Sequence[int]
) -> dict[str, list[int]]:
    columns: list[tuple[str, list[int]]] = []
    question, choices = "", dict[str, list[int]]()
    for at in used:
        if _cell(first, at):
            question, choices = _cell(first, at), {}
        part = "" if _cell(second, at) in _WHOLE_ANSWER else _cell(second, at)
        # In a grid of questions, a choice is headed "Breakfast - Good".
        subject, _, choice = f" {part}".rpartition(" - ")
        if choice and not _TYPED_IN.search(choice) and _holds_only(choice.strip(), at, rest):
            part = subject.strip()
            if part in choices:
                choices[part].append(at)
                continue
            place = choices[part] = [at]
        else:
            place = [at]
        columns.append((f"{question} - {part}" if part else question, place))
    return _places(columns)


def _holds_only(choice: str, at: int, rows: Sequence[Cells]) -> bool:
    return all(_cell(row, at) in ("", choice) for row in rows)


def _places(columns: Sequence[tuple[str, list[int]]]) -> dict[str, list[int]]:
    """Gives every column a name, and no two the same."""
    places: dict[str, list[int]] = {}
    for title, at in columns:
        name = " ".join(title.split()) or f"column {at[0] + 1}"
        places[f"{name} {at[0] + 1}" if name in places else name] = at
    return places


def is_totals(row: Cells, sample: Sequence[Cells], words: Vocabulary, *, last: bool) -> bool:
    """``sample`` is the table's first rows, and ``last`` says whether ``row`` is its very last."""
    labels = []
    for cell in filter(None, map(str.strip, row)):
        if not words.number.fullmatch(cell):
            if not words.total.fullmatch(cell) and not words.average.fullmatch(cell):
                return False
            labels.append(cell)
    if not labels and not (last and not all(row)):
        return False
    # "Average" can be a whole answer, and a bare number a rating. Their figures must stand out.
    others = [each for each in sample if each is not row]
    return any(map(words.total.fullmatch, labels)) or any(
        _stands_out(cell.strip(), [each[at].strip() for each in others if at < len(each)])
        for at, cell in enumerate(row)
    )


def _stands_out(cell: str, column: Sequence[str]) -> bool:
    """Whether a cell is the sum of a column of whole numbers, or a fraction as their mean is."""
    numbers = [int(each) for each in column if each.isdecimal() and len(each) < 16]
    if len(numbers) < 3 or len(numbers) < sum(map(bool, column)):
        return False
    if fraction := re.fullmatch(r"(\d{1,15})[.,]\d*[1-9]\d*", cell):
        return min(numbers) <= int(fraction[1]) < max(numbers)
    return cell.isdecimal() and len(cell) < 16 and int(cell) >= sum(numbers) > 2 * max(numbers)
