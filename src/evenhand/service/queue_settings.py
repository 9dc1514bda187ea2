"""The settings that a queue keeps. Its kind says which there are, and what they do."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from evenhand.files.log import ReadLog
from evenhand.identity import digest
from evenhand.kind import QueueSettings, kind_named
from evenhand.options import File, Several
from evenhand.service.store import notes
from evenhand.service.store.sources import Source


@dataclass(frozen=True)
class Kept:
    kind: str
    given: Mapping[str, Any]
    """Those that differ from their defaults, as JSON, and as people typed them."""

    @cached_property
    def values(self) -> QueueSettings:
        return kind_named(self.kind).settings_type.parse(self.given)

    @property
    def version(self) -> str:
        return digest(sorted(self.given.items()))

    @cached_property
    def stamp(self) -> str:
        """Names those that bear on scores. An item with another is scored again."""
        values = self.values
        names = sorted(self.given.keys() - set(values.reading_only))
        return digest([(name, repr(getattr(values, name))) for name in names]) if names else ""

    def changed(self, changes: Mapping[str, Any]) -> "Kept":
        """None restores a default."""
        given = {**self.given, **changes}
        values, plain = Kept(self.kind, given).values, {}
        for name, field in values.fields.items():
            if (value := getattr(values, name)) != getattr(type(values), name):
                typed = value if field.type is bool else given[name]
                plain[name] = list(dict.fromkeys(value)) if field.type == Several else typed
        return Kept(self.kind, plain)

    def changes_by_import(self, options: Mapping[str, Any], log: ReadLog) -> dict[str, Any]:
        """An import's option that has a setting's name is kept as that setting."""
        fields = kind_named(self.kind).verbs.importing.fields
        return {
            name: self.values.with_file(name, value, log) if fields[name].type == File else value
            for name, value in options.items()
            if name in self.values.fields
        }


def get(db: Connection, source: Source) -> Kept:
    has_any = kind_named(source.kind).settings_type.fields
    return Kept(source.kind, (has_any and notes.get(db, f"{source.id}:settings")) or {})


def change(db: Connection, source: Source, changes: Mapping[str, Any]) -> Kept:
    kept = get(db, source).changed(changes)
    notes.put(db, f"{source.id}:settings", kept.given)
    return kept
