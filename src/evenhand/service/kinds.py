"""The kinds by name, and which of a request's options are for which."""

import importlib
from typing import Any, Literal, get_args

from evenhand.errors import InputError
from evenhand.kind import Kind

KindName = Literal["edits", "threads", "reviews"]
KIND_NAMES: tuple[KindName, ...] = get_args(KindName)


def kind_named(name: str) -> Kind[Any, Any]:
    kind: Kind[Any, Any] = importlib.import_module(f"evenhand.{name}").KIND
    return kind


_KIND_OF_OPTION = {
    "text_column": "reviews",
    "day_first": "reviews",
    "exported": "reviews",
    "seeds": "reviews",
    "include_private": "threads",
    "now": "threads",
}


def options_for(kind: str, **options: Any) -> dict[str, Any]:
    """Those of a request's options that it gave. Any that is not listed above is for edits."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if (own := _KIND_OF_OPTION.get(name, "edits")) != kind:
            raise InputError(f"{name} is for {own}, and these are {kind}.")
    return given
