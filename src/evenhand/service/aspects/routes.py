"""Routes that define a reviews source's aspects and pick their seeds."""

from typing import Annotated

from fastapi import APIRouter, Response
from msgspec import Meta, Struct
from msgspec.structs import asdict
from sqlalchemy import delete
from sqlalchemy.dialects.sqlite import insert

from evenhand.errors import InputError
from evenhand.reviews.records import aspect_name, checked_aspect
from evenhand.service.api.replies import Body, Number, csv_reply, decoded, reply, saved_as, shaped
from evenhand.service.aspects import seeds
from evenhand.service.feature import Feature
from evenhand.service.service import CurrentService, Service
from evenhand.service.settings import Settings
from evenhand.service.store import notes

router = APIRouter(prefix="/api/sources/{source}", tags=["Aspects and seeds"])


class NewAspect(Struct, forbid_unknown_fields=True):
    name: str


class NewSeed(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=2000, pattern=r"\S")]
    aspect: str


def feature(_: Settings) -> Feature:
    return Feature(router, teaches={"reviews": seeds.taught})


def _aspects(service: Service, source: str) -> list[seeds.Aspect]:
    return seeds.aspects(service.models, service.source(source))


def _want(service: Service, source: str, name: str, *, wanted: bool) -> Response:
    target = service.source(source)
    known = [aspect.name for aspect in seeds.aspects(service.models, target)]
    if not wanted and known == [name]:
        raise InputError("A labeller needs at least one aspect. Add another before this one goes.")
    with service.store.write() as db:
        note = seeds.changes(target)
        notes.put(db, note, (notes.get(db, note) or {}) | {name: wanted})
        if not wanted:
            db.execute(delete(seeds.picks).filter_by(source=source, aspect=name))
    return reply(_aspects(service, source))


@router.get("/aspects")
@shaped(gives=list[seeds.Aspect])
def list_aspects(service: CurrentService, source: str) -> Response:
    """The aspects that the next retraining will learn, with the seeds picked for each."""
    return reply(_aspects(service, source))


@router.post("/aspects")
@shaped(takes=NewAspect, gives=list[seeds.Aspect])
def add_aspect(service: CurrentService, source: str, body: Body) -> Response:
    """Add an aspect, or bring a removed one back."""
    return _want(service, source, checked_aspect(decoded(body, NewAspect).name), wanted=True)


@router.delete("/aspects")
@shaped(gives=list[seeds.Aspect])
def remove_aspect(service: CurrentService, source: str, name: str) -> Response:
    """Remove an aspect, and the seeds picked for it."""
    return _want(service, source, aspect_name(name), wanted=False)


@router.post("/seeds")
@shaped(takes=NewSeed, gives=list[seeds.Aspect])
def add_seed(service: CurrentService, source: str, body: Body) -> Response:
    """Make a clause an example of an aspect."""
    seed = decoded(body, NewSeed)
    if (name := aspect_name(seed.aspect)) not in (each.name for each in _aspects(service, source)):
        raise InputError(f'There is no aspect "{name[:80]}". Add it first.')
    row = insert(seeds.picks).values(source=source, text=seed.text.strip(), aspect=name)
    with service.store.write() as db:
        db.execute(row.on_conflict_do_nothing())
    return reply(_aspects(service, source))


@router.delete("/seeds/{seed}")
@shaped(gives=list[seeds.Aspect])
def remove_seed(service: CurrentService, source: str, seed: Number) -> Response:
    """Remove a picked seed."""
    with service.store.write() as db:
        db.execute(delete(seeds.picks).filter_by(source=source, id=seed))
    return reply(_aspects(service, source))


@router.get("/seeds.csv")
def export_seeds(service: CurrentService, source: str) -> Response:
    """The labeller's seeds and those that people picked, as `reviews train --seeds` reads them."""
    every = seeds.every(service.models, service.source(source))
    rows = (asdict(seed) | {"from": origin} for seed, origin in every)
    return csv_reply(rows, saved_as(f"{source}-seeds.csv"))
