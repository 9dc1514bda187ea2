"""Users' own personas, from a TOML file or a mapping."""

import os
import tomllib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.limits import MEGABYTE
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import text_of
from evenhand.personas import NATURAL, Persona

Personas = str | os.PathLike[str] | Mapping[str, Mapping[str, Any]] | None
"""A TOML file with a table for each persona, or the same as a mapping."""
P = TypeVar("P", bound=Persona)

MAX_PERSONAS = 50


def load_personas(
    given: Personas,
    make: Callable[[str, Mapping[str, Any]], P],
    built_in: Sequence[P] = (),
) -> list[P]:
    """The built-in personas, then the user's. ``make`` raises ValueError for one that cannot be."""
    found = {persona.name: persona for persona in built_in}
    if given is None:
        return list(found.values())
    file, tables = ("", given) if isinstance(given, Mapping) else (f"{given}: ", _read(given))
    if not 0 < len(tables) <= MAX_PERSONAS:
        raise InputError(
            f"{file}Found {len(tables):,} personas. Give from 1 to {MAX_PERSONAS}, each under a "
            "heading such as [patroller]."
        )
    for name, fields in tables.items():
        if not isinstance(fields, Mapping):
            raise InputError(
                f'{file}"{name}" is not a persona. Put its fields under a heading with the '
                "persona's name, such as [patroller]."
            )
        if str(name).strip().casefold() in (NATURAL, ""):
            raise InputError(f'{file}"{name}" stands for the real authors. Choose another name.')
        try:
            found[name] = make(name, fields)
        except ValueError as error:
            raise InputError(f'{file}Persona "{name}" {error}') from error
    return list(found.values())


def _read(path: str | os.PathLike[str]) -> Mapping[str, Any]:
    tables: dict[str, Any] = {}
    for file in unpack_all(path, ReadLog()):
        with text_of(file) as opened:
            text = opened.read(MEGABYTE + 1)
        if len(text) > MEGABYTE:
            raise InputError(f"{path} is over 1 MB, so it is no file of personas. Check the path.")
        try:
            tables |= tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    nested = tables.get("personas")
    return nested if len(tables) == 1 and isinstance(nested, dict) else tables
