"""A download leaves private items out unless they are asked for, and says so either way."""

import json
from dataclasses import dataclass

from sqlalchemy import ColumnElement, true

from evenhand.service.api.replies import saved_as
from evenhand.service.store import items


@dataclass(frozen=True)
class Download:
    noun: str
    """A plural, such as "edits"."""
    private: int
    """How many of the items that it could hold are private."""
    include_private: bool = False

    @property
    def wanted(self) -> ColumnElement[bool]:
        return true() if self.include_private else ~items.PRIVATE

    @property
    def notes(self) -> list[str]:
        counted = f"{self.private:,} private {self.noun[:-1] if self.private == 1 else self.noun}"
        said = f"For staff only: it holds {counted}." if self.include_private else None
        return [said or f"Left out {counted}."] * bool(self.private)

    def headers(self, stem: str, ending: str) -> dict[str, str]:
        """The file's name says it too, since a table or JSON Lines has no place for a note."""
        if not self.private:
            return saved_as(stem + ending)
        name = f"{stem}-{'with' if self.include_private else 'without'}-{self.private}-private"
        return saved_as(name + ending) | {"Evenhand-Notes": json.dumps(self.notes)}
