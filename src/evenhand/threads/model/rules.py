"""The nudge rules that staff edit, as they are read from TOML."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from evenhand.errors import Hint, InputError
from evenhand.files.json import plainly
from evenhand.registry import assets_of
from evenhand.threads.model.status import Turn

DEFAULT_RULES = assets_of("threads") / "rules.toml"
PLACEHOLDER = re.compile(r"\{(\w*)\}")
_Subject = Literal["question", "answer", "point"]
Hours = Annotated[float, Meta(ge=0)]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """`rules.toml` explains each field."""

    name: str
    text: Annotated[str, Meta(min_length=1, max_length=1000)]
    reply_to: _Subject = "point"
    status: tuple[Literal["disputed", "open", "unconfirmed", "unanswered"], ...] | None = None
    turn: Turn | None = None
    error_missing: bool | None = None
    min_me_too: int = 0
    quiet_hours: Hours = 0
    max_quiet_hours: Hours = float("inf")
    after_nudge: bool = False

    def __post_init__(self) -> None:
        for name in PLACEHOLDER.findall(self.text):
            if name not in ("question", "answer", "point"):
                raise ValueError(f"{{{name}}} is not one of {{question}}, {{answer}}, {{point}}")


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    quiet_hours: Hours = 24
    max_nudges: int = 2
    rules: tuple[Rule, ...] = msgspec.field(name="rule", default=())

    def calling_staff(self) -> "Rules":
        """Rules that call staff to any open or disputed thread at once, in these rules' words."""
        calls = [rule for rule in (*self.rules, *Rules.load().rules) if rule.name == "call_staff"]
        plain = min(calls, key=lambda rule: (rule.min_me_too, rule.after_nudge))
        call = Rule(plain.name, plain.text, plain.reply_to, status=("disputed", "open"))
        return Rules(0, self.max_nudges, (call,))

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Rules":
        """The rules in a TOML file, or the defaults."""
        path = path or DEFAULT_RULES
        try:
            return msgspec.convert(tomllib.loads(Path(path).read_text("utf-8-sig")), cls)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(
                f"{path}: {plainly(error)}. It must be TOML in UTF-8.",
                Hint("For a file to start from, run: evenhand threads rules"),
            ) from error
