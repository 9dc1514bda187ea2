"""What a person may call an aspect."""

import unicodedata

from evenhand.errors import InputError
from evenhand.reviews.display import NO_ASPECT

LONGEST_NAME = 60
_RESERVED = (NO_ASPECT, "no label", "no opinion", "no text", "not english")
"""Tags and verdicts say these of a review, so an aspect so named could not be told from them."""


def aspect_name(text: str) -> str:
    """The one spelling of an aspect, so that "Food. " and "food" are the same."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(". ")


def checked_aspect(text: str) -> str:
    """The one spelling of a name that a person gave to an aspect."""
    name, cure = aspect_name(text), 'Name what reviews speak of, such as "parking".'
    if not _letters(name):
        raise InputError(f"An aspect's name needs a letter or a digit. {cure}")
    if len(name) > LONGEST_NAME:
        raise InputError(f"An aspect's name can have {LONGEST_NAME} characters. Shorten this one.")
    for taken in _RESERVED:
        if _letters(name.partition(":")[0]).removesuffix("s") == _letters(taken):
            raise InputError(
                f'"{name}" cannot name an aspect: the app says "{taken}" itself. {cure}'
            )
    return name


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
