"""Tables for the readers' tests."""

import csv
import io
from itertools import cycle, islice

ROWS = 30
SUBJECTS = ["soup", "lift", "garden", "shower", "queue", "music", "bed", "map", "desk", "bus"]
VERDICTS = ["was better than we had hoped", "needs some care", "kept us waiting for ages"]
COMMENTS = [f"the {subject} {verdict}" for verdict in VERDICTS for subject in SUBJECTS]
WISHES = [
    f"please {verb} the {subject}" for verb in ("mend", "move", "keep") for subject in SUBJECTS
]


def delimited(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def rows_of(*columns):
    """Thirty rows, in which each column repeats its cells."""
    return [list(row) for row in islice(zip(*map(cycle, columns), strict=False), ROWS)]


def table(columns):
    return delimited([list(columns), *rows_of(*columns.values())])
