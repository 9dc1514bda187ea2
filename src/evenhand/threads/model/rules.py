"""The nudge rules that staff edit. `assets/rules.toml` holds the defaults, and explains them."""

import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from evenhand.errors import Hint, InputError
from evenhand.files.json import plainly
from evenhand.registry import assets_of
from evenhand.threads.records import Post

DEFAULT_RULES = assets_of("threads") / "rules.toml"
PLACEHOLDER = re.compile(r"\{(\w*)\}")

About = Literal["question", "details", "failure", "advice", "request", "promise"]
Subject = Literal["question", "answer", "point"]
Hours = Annotated[float, Meta(ge=0)]
_Wording = Annotated[str, Meta(min_length=1, max_length=1000)]

_FORMER_WORDINGS = {
    "ask_asker": (
        "This answer came in: {answer} Did it work for you? A short reply helps the next reader.",
        "There has been a reply to this: {point} Did that settle it? If not, say what is left.",
    ),
    "ask_answerer": (
        "One point about this answer is still open: {point} Could you say a little more about it?",
    ),
}
"""Earlier releases posted these, and the threads still hold them."""


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    text: _Wording | Annotated[tuple[_Wording, ...], Meta(min_length=1)]
    reply_to: Subject = "point"
    about: tuple[About, ...] = ("question", "details", "failure", "advice")
    status: tuple[Literal["disputed", "open", "unconfirmed", "unanswered"], ...] | None = None
    turn: Literal["asker", "answerer"] | None = None
    error_missing: bool | None = None
    min_me_too: int = 0
    quiet_hours: Hours = 0
    max_quiet_hours: Hours = float("inf")
    after_nudge: bool = False

    def __post_init__(self) -> None:
        for name in PLACEHOLDER.findall(" ".join(self.wordings)):
            if name not in ("question", "answer", "point"):
                raise ValueError(f"{{{name}}} is not one of {{question}}, {{answer}}, {{point}}")

    @property
    def wordings(self) -> tuple[str, ...]:
        return (self.text,) if isinstance(self.text, str) else self.text

    def was_sent(self, nudges: Sequence[Post]) -> bool:
        """Told by the letters of the rule's own words, since forums restyle the punctuation."""
        return any(
            all(_letters(part) in posted for part in PLACEHOLDER.split(wording)[::2])
            for posted in (_letters(nudge.text) for nudge in nudges)
            for wording in (*self.wordings, *_FORMER_WORDINGS.get(self.name, ()))
        )


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    quiet_hours: Hours = 24
    max_nudges: int = 2
    rules: tuple[Rule, ...] = msgspec.field(name="rule", default=())
    max_quiet_hours: Hours = float("inf")

    def calling_staff(self) -> "Rules":
        """Rules that call staff to a disputed thread at once, in these rules' words if they can."""
        calls = (
            Rule(rule.name, rule.text, rule.reply_to, status=("disputed",))
            for rule in (*self.rules, *Rules.load().rules)
            if rule.name == "call_staff" and not (rule.min_me_too or rule.after_nudge)
            if rule.status is None or "disputed" in rule.status
        )
        return Rules(0, self.max_nudges, tuple(calls), self.max_quiet_hours)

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


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
