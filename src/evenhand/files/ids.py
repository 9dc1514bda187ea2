"""Ids as tables and JSON spell them."""

import re

_WHOLE = re.compile(r"(\d+)\.0")


def id_text(value: object) -> str:
    """An id as a string, or "" for none. A data frame with a gap writes 101 as 101.0."""
    if value is None or value != value:
        return ""
    text = str(value).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
