"""Which verdicts are kept back from training."""

import hashlib
from typing import Any

from evenhand.edits.records import Edit

ONE_IN = 4


def group_of(record: Any) -> str:
    """An edit and its revert share text, so a page's edits of one day stay together."""
    if isinstance(record, Edit) and record.page:
        return f"{record.page}\n{record.created.date() if record.created else ''}"
    return str(record.id)


def is_held_out(record: Any) -> bool:
    """It depends on the record alone, so no earlier retraining has learnt from it either."""
    return hashlib.sha256(group_of(record).encode(errors="replace")).digest()[-1] % ONE_IN == 0
