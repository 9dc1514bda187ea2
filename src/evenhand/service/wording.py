"""Hints as HTTP words them. The app words the same ``details`` for its own forms."""

from collections.abc import Sequence
from typing import Any

import msgspec

from evenhand.errors import Note
from evenhand.files.log import ReadLog


def as_field(option: str, value: str | None) -> str | None:
    """The service shares out its cores itself, and a kind is a field or a part of the route."""
    if option == "jobs":
        return None
    if option == "kind" and value:
        return f'the kind "{value}"'
    return f'"{option}"' if value is None else f"{option}={value}"


def worded(notes: Sequence[Note]) -> str:
    return "\n".join(note.worded(as_field) for note in notes)


def details(notes: Sequence[Note]) -> dict[str, Any]:
    """For an error or a job's result: its lines before they are worded, if any has a hint."""
    return {"details": msgspec.to_builtins(notes)} if any(note.hint for note in notes) else {}


def told(log: ReadLog) -> dict[str, Any]:
    notes = log.told()
    return {"notes": [note.worded(as_field) for note in notes], **details(notes)}
