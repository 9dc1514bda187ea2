"""Where issues and comments lie in what GitHub replies. A GraphQL query shapes its own reply."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from evenhand.threads.readers.privacy import is_private

_ADDRESS = re.compile(
    r"https?://[^/]+/(?:(?:api/v3/)?repos/|orgs/)?(?P<repository>[^/]+(?:/[^/]+)??)"
    r"/(?P<kind>issues|discussions|pulls?)/(?P<number>\d+)"
    r"(?:/[^#]*)?(?:#\D*(?P<comment>\d+))?"
)
_BODIES = ("body", "bodyText", "bodyHTML", "body_text", "body_html")

Fields = dict[str, Any]


class Repository(NamedTuple):
    name: str = ""
    private: bool = False


def posts_in(value: Mapping[str, Any]) -> Iterator[tuple[Fields, Repository]]:
    """The issues and loose comments, however a query or a backup has wrapped them."""
    waiting: list[tuple[Any, Repository]] = [(value, Repository())]
    while waiting:
        fields, repository = waiting.pop()
        if isinstance(fields, list):
            waiting += [(each, repository) for each in reversed(fields)]
        # The other events of a timeline are nobody's words, and may hold some other issue.
        elif isinstance(fields, dict) and fields.get("event", "commented") == "commented":
            repository = _within(repository, fields.get("repository"))
            if is_issue(fields) or (has_body(fields) and address_of(fields)):
                yield fields, repository
            else:
                named = "nameWithOwner" in fields or "isPrivate" in fields
                inner = [each for each in fields.values() if isinstance(each, list | dict)]
                waiting.append((inner, _within(repository, fields) if named else repository))


def _within(outer: Repository, fields: Any) -> Repository:
    if not isinstance(fields, dict):
        return outer
    name = fields.get("nameWithOwner") or fields.get("full_name") or outer.name
    return Repository(str(name), outer.private or is_private(fields))


def is_issue(fields: Fields) -> bool:
    """A later page of an issue's comments may come with nothing of it but its number."""
    if "title" in fields:
        return has_body(fields) or "comments" in fields or bool(address_of(fields))
    return "comments" in fields and ("number" in fields or bool(address_of(fields)))


def has_body(fields: Fields) -> bool:
    return any(key in fields for key in _BODIES)


def address_of(fields: Any) -> re.Match[str] | None:
    keys = ("html_url", "url", "issue_url") if isinstance(fields, dict) else ()
    return next(filter(None, (_ADDRESS.fullmatch(str(fields.get(key))) for key in keys)), None)


def nodes_of(connection: Any) -> list[Any]:
    """`gh` gives a plain list, and GraphQL its nodes or its edges."""
    if isinstance(connection, dict):
        edges = msgspec.convert(connection.get("edges") or [], list[Fields | None])
        connection = connection.get("nodes") or [edge.get("node") for edge in edges if edge]
    return list(filter(None, connection)) if isinstance(connection, list) else []


def count_of(connection: Any) -> int | None:
    """How many there are at least, or None if the file does not say."""
    if not isinstance(connection, dict):
        return len(connection) if isinstance(connection, list) else whole(connection)
    page = msgspec.convert(connection.get("pageInfo") or {}, Fields)
    more = bool(page.get("hasNextPage") or page.get("hasPreviousPage"))
    return whole(connection.get("totalCount")) or len(nodes_of(connection)) + more


def whole(number: Any) -> int | None:
    return msgspec.convert(number, int | None, strict=False)
