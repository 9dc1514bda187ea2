"""Moodle's forum export, as any table."""

from collections.abc import Iterator, Mapping
from typing import Any

from evenhand.files.headers import column_key
from evenhand.files.json import id_text
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text
from evenhand.text.markup import plain_text, shows_picture
from evenhand.threads.readers.pieces import Head, Piece, Writer, moment, stump
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post
from evenhand.threads.staff import is_staff_role

NAME = "a Moodle forum export"
_NOTHING = ("", "0", "false", "no")
_NUMBERS = ("id", "discussion", "parent", "userid", "deleted")


def matches(value: Mapping[str, Any]) -> bool:
    return {"id", "discussion", "parent", "message"} <= set(map(column_key, value))


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    cells = {column_key(column): cell_text(cell).strip() for column, cell in value.items()}
    cells |= {column: id_text(cells[column]) for column in _NUMBERS if column in cells}

    def given(column: str) -> str | None:
        return None if cells.get(column, "").lower() in _NOTHING else cells[column]

    if not (cells["id"] and cells["discussion"]):
        raise ValueError("the id or the discussion is empty")
    if not (cells["message"] or given("created") or given("deleted")):
        raise ValueError("it has neither a message nor a date")
    created = moment(given("created"))
    if given("created") and created is None:
        log.count("posts have a date that is unclear or unreadable, such as 01/02/2026")
    post = Post(
        id=cells["id"],
        parent=given("parent"),
        text=plain_text(cells["message"]),
        picture=shows_picture(cells["message"]) or None,
        author=given("userid") or given("userfullname"),
        created=created,
        # Moodle's own export has no roles, but a report that joins them to it may.
        staff=is_staff_role(given("role") or given("roles")) or None,
        private=is_private(value) or None,
    )
    opens = post.parent is None
    yield Piece(
        thread=cells["discussion"],
        post=stump(post, log) if given("deleted") else post,
        head=Head(cells.get("subject", "")) if opens else None,
        opens=opens,
        writers=(Writer(post.author, tuple(map(given, ("userfullname", "username", "email")))),),
    )
