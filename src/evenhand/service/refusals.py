"""Requests that we turn down, and how an unforeseen failure is logged."""

import logging
import traceback
from collections.abc import Mapping
from typing import Any

from evenhand.errors import EvenhandError, NoRoom, Note, TooLarge
from evenhand.files.disk import TEMPORARY_FULL, is_full, sqlite_code
from evenhand.files.remote import SiteError
from evenhand.service.wording import worded

DISK_FULL = "The disk that holds the service's data is full. Free some room, then try again."
DAMAGED = (
    "The database is damaged. Stop the service, and run: evenhand restore BACKUP --data FOLDER"
)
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


class Refusal(EvenhandError):
    """A mistake with its own HTTP status. Any other ``EvenhandError`` is a 400."""

    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooMany(Refusal):
    status = 429


class Busy(Refusal):
    status = 503


def bad_parameter(fault: Mapping[str, Any]) -> str:
    """Why FastAPI refused a part of a request's path, query or form, as a sentence."""
    place, *path = fault["loc"]
    name = next((part for part in path if isinstance(part, str)), place)
    wording = _WORDINGS.get(fault["type"]) or _WORDINGS.get(fault["type"].partition("_")[0])
    wording = (wording or "is not in a form that is allowed").format(
        name=name, **fault.get("ctx", {})
    )
    wording = wording.replace("'", '"')
    return f'In the {"form" if place == "body" else place}, "{name}" {wording}.'


def is_damage(error: BaseException) -> bool:
    return sqlite_code(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def status_of(error: Exception) -> int:
    if isinstance(error, Refusal):
        return error.status
    if isinstance(error, TooLarge):
        return 413
    if isinstance(error, NoRoom) or is_full(error):
        return 507
    if isinstance(error, SiteError) or is_damage(error):
        return 503
    return 400 if isinstance(error, EvenhandError) else 500


def explain(error: Exception, during: str) -> str:
    return worded(notes_on(error, during))


def notes_on(error: Exception, during: str) -> list[Note]:
    """What to tell the user. Our own fault is logged less its message, which may quote text."""
    if is_full(error) and str(error) != TEMPORARY_FULL:
        return [Note(DISK_FULL)]
    if isinstance(error, EvenhandError):
        return error.notes
    if is_damage(error):
        return [Note(DAMAGED)]
    name = type(error).__name__
    if code := sqlite_code(error):
        name += f", {code}"
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("evenhand.service").error("%s failed (%s):\n%s", during, name, frames)
    return [Note(f"{during} failed ({name}). The service's log says where.")]
