"""Our records as JSON in requests and replies, and their shapes for the OpenAPI document."""

import io
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec
from fastapi import Depends, Path, Request, Response

from evenhand.errors import InputError
from evenhand.files.json import decode, plainly
from evenhand.files.writers import Rows, write_csv

F = TypeVar("F", bound=Callable[..., Any])


class Shape(NamedTuple):
    """What FastAPI cannot tell from a route's signature."""

    takes: Any = None
    gives: Any = None
    query: str | None = None
    """The verb whose options are in its query."""
    form: str | None = None
    """The verb whose options are in its form."""


SHAPES: dict[str, Shape] = {}
"""By the name of each route's function."""

Number = Annotated[int, Path(ge=0, lt=2**63)]


def reply(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def saved_as(name: str) -> dict[str, str]:
    """The header that makes a browser save a reply under this name, in any script (RFC 6266)."""
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    exact = f"; filename*=UTF-8''{quote(name, safe='')}" if plain != name else ""
    return {"Content-Disposition": f'attachment; filename="{plain}"{exact}'}


def csv_reply(rows: Rows, headers: Mapping[str, str]) -> Response:
    write_csv(file := io.BytesIO(), rows)
    return Response(file.getvalue(), media_type="text/csv", headers=headers)


def shaped(**shape: Any) -> Callable[[F], F]:
    def note(route: F) -> F:
        SHAPES[route.__name__] = Shape(**shape)
        return route

    return note


_BODY = "the request's body"


def decoded(body: bytes, type_: Any = Any, what: str = _BODY) -> Any:
    if not body:
        raise InputError(f"Cannot read {what}: it is empty. Send JSON.")
    try:
        return decode(body, type_)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        # A person who left a field blank knows of no request.
        if what == _BODY and isinstance(error, msgspec.ValidationError):
            raise InputError(f"Cannot use this: {plainly(error)}.") from error
        raise InputError(f"Cannot read {what}: {plainly(error)}.") from error


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]
"""The request's body, whatever its content type claims."""
