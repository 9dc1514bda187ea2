"""Tell a spreadsheet's row of totals from the rows that it sums up."""

import re
from collections.abc import Sequence

from evenhand.files.headers import Cells

_NUMBER = re.compile(r"[-+$€£]?\d[\d.,]*+ ?(?:%|reviews|responses|rows)?")
_COUNTED = r"(?:[ :=(]+(?:[\d.,]+|of|reviews|responses|rows|count|rating|score|stars)){0,3}\W?"
_TOTAL = re.compile(rf"(?:(?:grand |sub-?)?totals?|sum){_COUNTED}", re.IGNORECASE)
_AVERAGE = re.compile(rf"(?:overall )?(?:average|avg|mean|median|count){_COUNTED}", re.IGNORECASE)


def is_totals(row: Cells, sample: Sequence[Cells], *, last: bool) -> bool:
    """``sample`` is the table's first rows, and ``last`` says whether ``row`` is its very last."""
    labels = []
    for cell in filter(None, map(str.strip, row)):
        if not _NUMBER.fullmatch(cell):
            if not _TOTAL.fullmatch(cell) and not _AVERAGE.fullmatch(cell):
                return False
            labels.append(cell)
    if not labels and not (last and not all(row)):
        return False
    # "Average" can be a whole review, and a bare number a rating. Their figures must stand out.
    others = [each for each in sample if each is not row]
    return any(map(_TOTAL.fullmatch, labels)) or any(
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
