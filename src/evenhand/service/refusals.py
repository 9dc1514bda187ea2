"""Requests that we turn down, and how an unforeseen failure is logged."""

import logging
import traceback

from evenhand.errors import EvenhandError, NoRoom, TooLarge
from evenhand.files.disk import TEMPORARY_FULL, is_full, sqlite_code
from evenhand.files.remote import SiteError
from evenhand.hints import Note
from evenhand.service.wording import worded

DISK_FULL = "The disk that holds the service's data is full. Free some room, then try again."
DAMAGED = (
    "The database is damaged. Stop the service, and run: evenhand restore BACKUP --data FOLDER"
)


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
