"""Sources, their queues, their items, and people's verdicts on those."""

from datetime import date
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import replace
from sqlalchemy import select

from evenhand.errors import InputError
from evenhand.evidence import GROUPED_AMONG, Group, groups_in
from evenhand.kind import kind_named
from evenhand.registry import kind_names
from evenhand.service import item_rows, judging
from evenhand.service.api.downloads import Download
from evenhand.service.api.replies import Body, Number, decoded, reply, shaped
from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.service import CurrentService, Service
from evenhand.service.store import items, queue, sources, tables, verdicts
from evenhand.service.store.items import Status
from evenhand.service.store.queue import Filter
from evenhand.service.store.sources import Source
from evenhand.service.store.verdicts import Person

router = APIRouter(prefix="/api", tags=["Queues"])
Tags = Annotated[list[str], Query(max_length=16, default_factory=list)]
Name = Annotated[str | None, Query(max_length=100)]
Seen = Annotated[int | None, Query(ge=1, lt=2**63)]
_QUEUE_OPTIONS = ("status", "tag", "without", "search", "since", "until", "after", "limit")


def _described(service: Service, source: Source) -> dict[str, Any]:
    with service.store.read() as db:
        tally, private = queue.tally(db, source.id), items.count(db, source.id, items.PRIVATE)
    *earlier, model = [None] if source.error else service.models.history(source)
    follower = service.followers.get(source.id)
    return msgspec.structs.asdict(source) | {
        "counts": tally.counts,
        "tags": tally.tags,
        "private": private,
        "model": model,
        "earlier_models": earlier,
        "following": follower.health() if follower else None,
        "error": source.error,
    }


@router.get("/sources")
def list_sources(service: CurrentService) -> Response:
    """Every source, with its counts by status and tag, and its model or else its `error`."""
    with service.store.read() as db:
        every = sources.every(db)
    return reply([_described(service, source) for source in every])


@router.get("/sources/{source}")
def get_source(service: CurrentService, source: str) -> Response:
    """One source."""
    return reply(_described(service, service.source(source)))


@router.delete("/sources/{source}", status_code=204)
def remove_source(service: CurrentService, source: str, verdicts_too: bool = False) -> None:
    """Remove a source and its items. If it has verdicts, `verdicts_too` must confirm their loss."""
    if source in service.followers or service.jobs.has(source):
        raise Conflict(f'"{source}" is being followed, or has a job running. Stop that first.')
    with service.store.read() as db:
        target = sources.get(db, source, any_kind=True)
        if not verdicts_too and (given := len(verdicts.of_source(db, source))):
            raise Conflict(
                f'"{source}" has verdicts ({given:,}). Add verdicts_too=true to lose them.'
            )
    service.models.remove_source(target)


def _filter(
    request: Request,
    tag: Tags,
    without: Tags,
    status: Literal[Status, "all"] = "open",
    search: Annotated[str, Query(max_length=200)] = "",
    since: date | None = None,
    until: date | None = None,
) -> Filter:
    if unknown := request.query_params.keys() - _QUEUE_OPTIONS:
        options = ", ".join(_QUEUE_OPTIONS)
        raise InputError(f'A queue has no filter "{min(unknown)[:40]}". It takes: {options}.')
    tags, hidden = tuple(tag), tuple(without)
    return Filter(status=status, tags=tags, without=hidden, search=search, since=since, until=until)


Wanted = Annotated[Filter, Depends(_filter)]


@router.get("/sources/{source}/queue")
@shaped(gives=queue.Page)
def get_queue(
    service: CurrentService,
    source: str,
    wanted: Wanted,
    after: Annotated[int, Query(ge=-1, lt=2**63)] = -1,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Response:
    """A page of items, highest rank first. Pass its `next` as `after` for the following page."""
    with service.store.read() as db:
        sources.get(db, source)
        return reply(queue.page(db, source, wanted, after=after, limit=limit))


@router.get("/sources/{source}/counts")
@shaped(gives=queue.Tally)
def get_counts(service: CurrentService, source: str, wanted: Wanted) -> Response:
    """How many items of every status pass a queue's filters, and how many of them have each tag."""
    with service.store.read() as db:
        return reply(queue.tally(db, sources.get(db, source).id, replace(wanted, status="all")))


@router.get("/sources/{source}/groups")
@shaped(gives=list[Group])
def list_groups(service: CurrentService, source: str) -> Response:
    """The items near the head of the queue that are about one matter, largest group first."""
    target, item = service.source(source), tables.items.c
    ranked = select(item.key).where(item.source == target.id).order_by(item.rank.desc(), item.key)
    head, summary = item.key.in_(ranked.limit(GROUPED_AMONG)), kind_named(target.kind).summary()
    for pair in item_rows.scored(service.store, target, head):
        summary.add(*pair)
    return reply(groups_in(summary.briefly()))


@router.get("/sources/{source}/items/{id:path}")
@shaped(gives=items.Stored)
def find_item(service: CurrentService, source: str, id: str) -> Response:
    """An item, by the id that its source gave it."""
    with service.store.read() as db:
        if not (found := items.by_ids(db, sources.get(db, source).id, [id])):
            raise NotFound(f'"{source}" has no item with that id.')
    return reply(found[0])


@router.get("/items/{key}")
@shaped(gives=items.Stored)
def get_item(service: CurrentService, key: Number) -> Response:
    """An item, by its key."""
    with service.store.read() as db:
        return reply(items.get(db, key))


@router.get("/items/{key}/record")
def get_record(service: CurrentService, key: Number) -> Response:
    """The record that was scored, or null if the site has since hidden it."""
    with service.store.read() as db:
        return reply(items.record(db, items.get(db, key).key, msgspec.Raw))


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
def export_labelled(
    service: CurrentService, source: str, include_private: bool = False
) -> Response:
    """The judged records, labelled by their verdicts, as `train` and `evaluate` read them.

    Private ones are left out unless they are asked for. `Evenhand-Notes` counts them.
    """
    target = service.source(source)
    with service.store.read() as db:
        private = items.count(db, target.id, items.PRIVATE, items.JUDGED)
    download = Download(target.kind, private, include_private)
    judged = item_rows.judged(service.store, target, download.wanted)
    return StreamingResponse(
        (msgspec.json.encode(record) + b"\n" for record, _ in judged),
        headers=download.headers(f"{source}-labels", ".jsonl"),
        media_type="application/jsonl",
    )
