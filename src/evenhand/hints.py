"""Advice that names options. The command, HTTP, the library and the app each spell those."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

Spelling = Callable[[str, str | None], str | None]
"""An option and any value, as an interface writes them. None if it has no such option."""

_OPTION = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Hint:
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
