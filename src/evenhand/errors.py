"""The mistakes a user can make, and hints at their cures, which each interface words for itself.

The command prints an error without a traceback, and exits with 2.
"""

import importlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType

Spelling = Callable[[str, str | None], str | None]
"""An option and any value, as an interface writes them. None if it has no such option."""

_OPTION = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Hint:
    """Advice that names options."""

    text: str
    """Our own words, with each option's name in braces: "Try {text_column}."."""
    values: Mapping[str, str] = field(default_factory=dict)
    """What to set some of those options to. Only these may hold a user's text."""
    choices: Sequence[str] = ()
    """All that its one option could be set to, for a page to offer."""

    def worded(self, spell: Spelling) -> str:
        """Empty where the advice could not be followed."""
        spelt = {name: spell(name, self.values.get(name)) for name in _OPTION.findall(self.text)}
        return self.text.format_map(spelt) if all(spelt.values()) else ""


@dataclass(frozen=True)
class Note:
    """One line of an error or a log."""

    text: str
    hint: Hint | None = None

    def worded(self, spell: Spelling) -> str:
        return f"{self.text} {self.hint.worded(spell)}".rstrip() if self.hint else self.text


def as_keyword(option: str, value: str | None) -> str:
    """The library's spelling."""
    return f"`{option}`" if value is None else f"{option}={json.dumps(value, ensure_ascii=False)}"


class EvenhandError(Exception):
    """Something the user can put right. The message says where, what we found and what to do.

    A cure that lies in an option is a ``hint``. ``causes`` follow on lines of their own.
    """

    def __init__(self, text: str, hint: Hint | None = None, causes: Sequence[Note] = ()) -> None:
        super().__init__(text)
        self.notes = [Note(text, hint), *causes]

    def worded(self, spell: Spelling) -> str:
        return "\n".join(note.worded(spell) for note in self.notes)

    def __str__(self) -> str:
        return self.worded(as_keyword)


class InputError(EvenhandError):
    """An input file, record or option cannot be used."""


class NoRecords(InputError):
    """The inputs could be read, but held nothing of the kind asked for."""


class TooLarge(InputError):
    """A record or a request is past a stated limit."""


class ModelError(EvenhandError):
    """A model file is missing, damaged, too new or of another kind."""


class NoRoom(EvenhandError):
    """A write failed because the disk is full."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import a module that comes with one of our extras, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise EvenhandError(
            f'This needs the "{extra}" extra ({error.name} is not installed). '
            f'In the Evenhand checkout, run: pip install ".[{extra}]"'
        ) from error


@contextmanager
def needing_openmp(library: str) -> Iterator[None]:
    """Around the import of a library whose wheels do not bring the OpenMP that they need."""
    try:
        yield
    # XGBoost wraps the loader's OSError in a ValueError.
    except (OSError, ValueError) as error:
        raise EvenhandError(
            f"Training needs the OpenMP library, and {library} could not load it. Install it with "
            '"brew install libomp" on macOS, "apt install libgomp1" on Debian or Ubuntu, or the '
            "Visual C++ Redistributable on Windows. Scoring works without it. "
            f"{library} said: {' '.join(str(error).split())}"
        ) from error
