"""Moodle's forum export, as any table."""

from collections.abc import Iterator, Mapping
from typing import Any

from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text, column_key
from evenhand.text.markup import html_to_text
from evenhand.threads.readers.pieces import Head, Piece, moment
from evenhand.threads.records import Post

_NOTHING = ("", "0", "false", "no")
_NUMBERS = ("id", "discussion", "parent", "userid", "deleted", "privatereplyto")


def matches(value: Mapping[str, Any]) -> bool:
    return {"id", "discussion", "parent", "message"} <= set(map(column_key, value))


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    cells = {column_key(column): cell_text(cell).strip() for column, cell in value.items()}
    # A data frame writes whole numbers as 4.0 once their column has a gap.
    cells |= {column: cells[column].removesuffix(".0") for column in _NUMBERS if column in cells}

    def given(column: str) -> str | None:
        return None if cells.get(column, "").lower() in _NOTHING else cells[column]

    if not (cells["id"] and cells["discussion"]):
        raise ValueError("the id or the discussion is empty")
    if not (cells["message"] or given("created") or given("deleted")):
        raise ValueError("it has neither a message nor a date")
    created = moment(given("created"))
    if given("created") and created is None:
        log.count("posts have a date that is unclear or unreadable, such as 01/02/2026")
    message, opens = cells["message"], given("parent") is None
    if given("deleted"):
        log.count("hidden or deleted posts left out")
        message = ""
    post = Post(
        id=cells["id"],
        parent=given("parent"),
        kind="deleted" if given("deleted") else None,
        text=html_to_text(message) if "</" in message or "<br" in message else message,
        author=None if given("deleted") else given("userid") or given("userfullname"),
        created=created,
        private=bool(given("privatereplyto")) or None,
    )
    head = Head(cells.get("subject", "")) if opens else None
    yield Piece(thread=cells["discussion"], post=post, head=head, opens=opens)
