"""Typed options, from which the command's flags, HTTP's fields and the library's keywords come.

This module and each kind's ``options.py`` import little, so that help is instant.
"""

import inspect
import os
import re
import typing
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, NamedTuple, Self, dataclass_transform

from evenhand.errors import Hint, InputError
from evenhand.registry import module_of

File = os.PathLike[str]
"""An option of this type is a path for the command and the library, and an upload over HTTP."""
Several = tuple[str, ...]
"""An option of this type can be repeated."""
_INTERFACES_OWN = {
    *("kind", "input", "inputs", "model", "models", "name", "source", "new", "wait"),
    *("output", "json", "top", "jobs", "cluster", "log", "watch", "keep"),
}


@dataclass(frozen=True)
class Option:
    """Annotates a field of ``Options``."""

    help: str
    metavar: str = ""
    label: str = ""
    """The app's import dialog offers the options that have one."""
    opposite: str = ""
    """For a flag that can also be unset: its name when false."""
    limits: tuple[float, float] | None = None
    short: str = ""
    positional: bool = False


OPPOSITES: dict[str, str] = {}
"""The opposite of each option declared so far that has one, for a hint to offer both."""


class Field(NamedTuple):
    name: str
    type: Any
    """Without its None."""
    option: Option
    required: bool


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Options:
    """Subclass it as a dataclass, and ``parse`` it. For a verb, its docstring is the help.

    It is no real dataclass, since generating their methods would slow every command's start.
    """

    fields: ClassVar[Mapping[str, Field]]

    def __init_subclass__(cls) -> None:
        cls.fields = {
            name: _field(name, declared, getattr(cls, name, MISSING))
            for base in reversed(cls.__mro__)
            for name, declared in inspect.get_annotations(base, eval_str=True).items()
            if ClassVar not in (declared, typing.get_origin(declared))
        }

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """For a subclass to check what a field's type and limits cannot."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """From values, or from text as people type it. None stands for an option's default."""
        known = cls.fields
        for name in given.keys() - known.keys():
            listed = ", ".join(f"{{{each}}}" for each in known)
            hint = Hint(f"The options are: {listed}.") if known else None
            raise InputError(f'There is no option "{name[:80]}" here.', hint)
        return cls(**{n: _value(known[n], v) for n, v in given.items() if v is not None})


def _field(name: str, declared: Any, default: Any) -> Field:
    type_, option = typing.get_args(declared)
    if isinstance(type_, UnionType):
        [type_] = set(typing.get_args(type_)) - {NoneType}
    if type_ not in _TYPES:
        raise TypeError(f"the option {name} has a type that evenhand.options cannot read")
    if default is True and not option.opposite:
        raise TypeError(f"the option {name} needs an opposite, to be turned off by")
    if option.opposite:
        OPPOSITES[name] = option.opposite
    return Field(name, type_, option, default is MISSING)


def _value(field: Field, given: Any) -> Any:
    read, form = _TYPES[field.type]
    if limits := field.option.limits:
        form += " from {:,.15g} to {:,.15g}".format(*limits)
    try:
        value = read(given)
        if value is not None and (not limits or limits[0] <= value <= limits[1]):
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(f'Cannot use "{given!s:.80}".', Hint(f"Give {{{field.name}}} {form}."))


def _plain(type_: Any) -> Callable[[Any], Any]:
    def read(given: Any) -> Any:
        import msgspec

        return msgspec.convert(given, type_, strict=False)

    return read


def _moment(given: Any) -> datetime | None:
    from evenhand.files.dates import parse_date

    return given if isinstance(given, datetime) else parse_date(str(given))


def _duration(given: Any) -> timedelta | None:
    if isinstance(given, timedelta):
        return given
    units = {"h": "hours", "d": "days", "w": "weeks"}
    pattern = r"(\d{1,6}(?:\.\d+)?) ?(h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
    found = re.fullmatch(pattern, str(given).strip().lower())
    return timedelta(**{units[found[2][:1]]: float(found[1])}) if found else None


_TYPES: dict[Any, tuple[Callable[[Any], Any], str]] = {
    str: (_plain(str), "text"),
    bool: (_plain(bool), "true or false"),
    int: (_plain(int), "a whole number"),
    float: (float, "a number"),
    datetime: (_moment, "a time such as 2027-01-31 or 2027-01-31T09:00Z"),
    timedelta: (_duration, "hours, days or weeks: 48h, 14d or 2w"),
    File: (lambda given: given if isinstance(given, os.PathLike) else Path(given), "a file"),
    Several: (lambda given: (given,) if isinstance(given, str) else tuple(given), "text"),
}
"""The types that an option can have: how each is read, and what to ask for when that fails."""

RandomSeed = Annotated[int, Option("The seed of every random choice.", "N", limits=(0, 2**31 - 1))]
Json = Annotated[bool, Option("Print JSON, and nothing else, on stdout.")]
ModelOutput = Annotated[File, Option("Where to save the model.", "MODEL", short="-o")]


def gap_limit(when: str) -> Option:
    return Option(f"The audit fails if {when}. 0.05 is five points.", "SHARE", limits=(0, 1))


class Labelled(Options):
    """What every kind's ``evaluate`` takes."""

    needs_inputs: ClassVar[bool] = True
    labels: Annotated[
        File | None, Option("A table of id and label, for inputs that carry none.", "CSV")
    ] = None
    seed: RandomSeed = 0


class TrainOptions(Labelled):
    """What every kind's ``train`` takes."""


class AuditOptions(Labelled):
    """What every kind's ``audit`` takes."""

    personas: Annotated[File | None, Option("Personas of your own, to add.", "TOML")] = None
    threshold: Annotated[
        float | None, Option("A function flags from here. Default: 0.5.", "SCORE")
    ] = None
    max_gap: Annotated[float | None, gap_limit("two personas' flag rates differ by more")] = None


class GroupAuditOptions(AuditOptions):
    """For a kind whose records describe their real authors."""

    max_group_gap: Annotated[
        float | None, gap_limit("two real groups' false alarms differ by more")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Verbs:
    """``VERBS`` in a kind's ``options.py``: what each verb takes."""

    help: str
    score: type[Options]
    train: type[TrainOptions]
    evaluate: type[Labelled]
    audit: type[AuditOptions]
    importing: type[Options]
    """For an import into a queue."""
    default_model: str = "the shipped one"
    other_audited: str = ""
    """What else ``audit`` takes as a model, as a sentence."""
    commands: Mapping[str, type[Options]] = field(default_factory=dict)
    """Its further commands. Each is the function of that name in its ``commands.py``."""

    def __post_init__(self) -> None:
        for options in (self.score, self.train, self.evaluate, self.audit, self.importing):
            for name in options.fields.keys() & _INTERFACES_OWN:
                raise TypeError(f"an option cannot be named {name}, which an interface uses")


def verbs_of(kind: str) -> Verbs:
    verbs: Verbs = module_of(kind, "options").VERBS
    return verbs
