"""People's verdicts on items."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from evenhand.kind import kind_named
from evenhand.registry import kind_names
from evenhand.service import item_rows, judging
from evenhand.service.api.replies import Body, Number, decoded, reply, saved_as, shaped
from evenhand.service.service import CurrentService
from evenhand.service.store import items, sources, verdicts
from evenhand.service.store.verdicts import Person

router = APIRouter(prefix="/api", tags=["Queues"])
Name = Annotated[str | None, Query(max_length=100)]
Seen = Annotated[int | None, Query(ge=1, lt=2**63)]


@router.post("/items/{key}/verdict")
@shaped(takes=[kind_named(name).verdict_type for name in kind_names()], gives=items.Stored)
def give_verdict(
    service: CurrentService,
    key: Number,
    body: Body,
    version: Seen = None,
    steward: Name = None,
    browser: Name = None,
) -> Response:
    """Record a verdict on the `version` that was read: 409 if the text has changed since.

    It is on disk when the reply comes, beside any colleague's. Without a `steward`'s name, an id
    in `browser` tells people apart.
    """
    value, person = decoded(body), Person(steward, browser)
    with service.store.write() as db:
        return reply(judging.give(db, key, value, person, version=version))


@router.delete("/items/{key}/verdict")
@shaped(gives=items.Stored)
def undo_verdict(
    service: CurrentService,
    key: Number,
    version: Seen = None,
    verdict: Seen = None,
    steward: Name = None,
    browser: Name = None,
) -> Response:
    """Undo the `verdict` with this id, or the `steward`'s latest: 409 if the item has moved."""
    person = Person(steward, browser)
    with service.store.write() as db:
        return reply(judging.undo(db, key, person, version=version, verdict=verdict))


@router.get("/sources/{source}/verdicts")
def list_verdicts(service: CurrentService, source: str) -> Response:
    """Each person's verdict on each item, with who gave it and when, newest first."""
    with service.store.read() as db:
        return reply(verdicts.of_source(db, sources.get(db, source).id))


@router.get("/sources/{source}/labels.jsonl")
def export_labelled(service: CurrentService, source: str) -> Response:
    """The judged records, labelled by their verdicts, as `train` and `evaluate` read them."""
    judged = item_rows.judged(service.store, service.source(source))
    return StreamingResponse(
        (msgspec.json.encode(record) + b"\n" for record, _ in judged),
        headers=saved_as(f"{source}-labels.jsonl"),
        media_type="application/jsonl",
    )
