"""Why FastAPI refused a part of a request's path, query or form, in words for people."""

from collections.abc import Mapping
from typing import Any

_WORDINGS = {
    "missing": "is missing",
    "int": "must be a whole number",
    "float": "must be a number",
    "finite_number": "must be a number",
    "bool": "must be true or false",
    "date": "must be a day such as 2026-03-01",
    "datetime": "must be a time such as 2026-03-01T09:30:00Z",
    "literal_error": "must be {expected}",
    "greater_than": "must be over {gt:,.15g}",
    "greater_than_equal": "must be at least {ge:,.15g}",
    "less_than": "must be under {lt:,.15g}",
    "less_than_equal": "must be at most {le:,.15g}",
    "string_too_short": "must hold at least {min_length:,} characters",
    "string_too_long": "must hold at most {max_length:,} characters",
    "too_long": "must hold at most {max_length:,} values",
    "string_type": "must be text, not a file",
    # Our only check that is not pydantic's own is that of an upload.
    "value_error": "must be a file, as in curl -F {name}=@FILE",
}
"""By pydantic's type of error, or by its first word."""


def plainly(fault: Mapping[str, Any]) -> str:
    """One of a ``RequestValidationError``'s faults, as a sentence."""
    place, *path = fault["loc"]
    name = next((part for part in path if isinstance(part, str)), place)
    wording = _WORDINGS.get(fault["type"]) or _WORDINGS.get(fault["type"].partition("_")[0])
    wording = (wording or "is not in a form that is allowed").format(
        name=name, **fault.get("ctx", {})
    )
    wording = wording.replace("'", '"')
    return f'In the {"form" if place == "body" else place}, "{name}" {wording}.'
