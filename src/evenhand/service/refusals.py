"""Requests that we turn down, and how an unforeseen failure is logged."""

import logging
import traceback

from evenhand.errors import EvenhandError


class Refusal(EvenhandError):
    """A mistake with its own HTTP status. Any other ``EvenhandError`` is a 400."""

    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429


class Busy(Refusal):
    status = 503


def explain(error: Exception, during: str) -> str:
    """What to tell the user. Our own fault is logged less its message, which may quote text."""
    if isinstance(error, EvenhandError):
        return str(error)
    name = type(error).__name__
    if code := getattr(getattr(error, "orig", None), "sqlite_errorname", None):
        name += f", {code}"
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("evenhand.service").error("%s failed (%s):\n%s", during, name, frames)
    return f"{during} failed ({name}). The service's log says where."
