"""Routes that start label studies, run them and give their results."""

import re
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse
from msgspec import Meta, Struct
from sqlalchemy import delete, select

from evenhand.errors import InputError
from evenhand.learning.metrics import to_json
from evenhand.service.access import Door
from evenhand.service.api.downloads import Download
from evenhand.service.api.pages import page_of
from evenhand.service.api.replies import Body, Number, csv_reply, decoded, reply, shaped
from evenhand.service.feature import Feature
from evenhand.service.jobs.runner import Job
from evenhand.service.refusals import Forbidden
from evenhand.service.service import CurrentService, Service
from evenhand.service.sessions import same
from evenhand.service.settings import Settings
from evenhand.service.store import items, sources, tables
from evenhand.service.studies import cases, results, sampling, sheets
from evenhand.service.studies.cases import studies, study_cases

router = APIRouter(tags=["Label studies"])
_RATERS = Door(re.compile("/(rate|static)/.*"), 64 * 1024, at_once=64, needs_token=False)
"""A rater must not hold the token, which opens every queue. The app's files are no secret."""


class Rater(Struct, forbid_unknown_fields=True):
    rater: Annotated[str, Meta(max_length=100, pattern=r"\S")]


class Answers(Struct, forbid_unknown_fields=True):
    answers: list[str]


def feature(settings: Settings) -> Feature:
    # Without a token there is no secret to make a key of, and nothing that a rater could not reach.
    return Feature(router, doors=[_RATERS] if settings.token else [])


@router.post("/api/sources/{source}/studies", status_code=202)
@shaped(takes=sampling.Design, gives=Job)
def start_study(service: CurrentService, source: str, body: Body) -> Response:
    """Draw a blind sample, even across labels. The job's result gives the study's id."""
    target, design = service.source(source), decoded(body, sampling.Design)
    if design.unit not in sampling.UNITS.get(target.kind, ()):
        raise InputError("Study the branches of threads, or the segments or passages of reviews.")
    work = partial(sampling.draw, design=design, service_writer=service.settings.writer)
    return reply(service.jobs.start("study", target.id, work, source=target), 202)


@router.get("/api/sources/{source}/studies")
def list_studies(service: CurrentService, source: str) -> Response:
    """The source's studies, newest first, each with its results so far."""
    with service.store.read() as db:
        own = select(studies.c.id).filter_by(source=sources.get(db, source).id)
        found = [cases.get(db, each) for each in db.scalars(own.order_by(studies.c.id.desc()))]
        return reply([{"study": s, "results": to_json(results.tally(db, s))} for s in found])


@router.get("/api/studies/{study}")
def get_study(service: CurrentService, study: Number) -> Response:
    """A study, with its results as figures and as panels, and the path to send to raters."""
    with service.store.read() as db:
        found = cases.get(db, study)
        tally = results.tally(db, found)
        panels = results.panels(db, found, tally)
    link = f"/rate/{study}/{_key(service, study)}"
    return reply({"study": found, "results": to_json(tally), "panels": panels, "raters_link": link})


@router.delete("/api/studies/{study}", status_code=204)
def remove_study(service: CurrentService, study: Number) -> None:
    """Remove a study and its ratings."""
    with service.store.write() as db:
        db.execute(delete(studies).filter_by(id=cases.get(db, study).id))


@router.get("/api/studies/{study}/ratings.csv")
def export_ratings(service: CurrentService, study: Number) -> Response:
    """A row for each rating of the items that have all three, less any that turned private."""
    with service.store.read() as db:
        found = cases.get(db, study)
        sampled = tables.items.c.key.in_(select(study_cases.c.item).filter_by(study=study))
        download = Download("threads", items.count(db, found.source, items.PRIVATE, sampled))
        return csv_reply(
            results.ratings(db, found), download.headers(f"study-{study}-ratings", ".csv")
        )


@router.post("/api/studies/{study}/sittings")
@shaped(takes=Rater, gives=sheets.Sheet)
def take_sheet(service: CurrentService, study: Number, body: Body) -> Response:
    """The rater's next sheet, or null if none is left for them."""
    rater = decoded(body, Rater).rater
    with service.store.write() as db:
        return reply(sheets.hand_out(db, cases.get(db, study), rater))


@router.put("/api/studies/{study}/sittings/{sitting}")
@shaped(takes=Answers)
def hand_in_sheet(service: CurrentService, study: Number, sitting: Number, body: Body) -> Response:
    """Hand in a label for each item. The reply's `status` says whether the sheet counts."""
    answers = decoded(body, Answers).answers
    with service.store.write() as db:
        return reply({"status": sheets.take_back(db, cases.get(db, study), sitting, answers)})


def _key(service: Service, study: int) -> str:
    return service.sessions.key_to(f"study {study}")


def _check_key(service: CurrentService, study: Number, key: str) -> None:
    if not same(key, _key(service, study)):
        raise Forbidden("This link is cut short or out of date. Ask for the raters' link again.")


_raters = APIRouter(
    prefix="/rate/{study}/{key}", dependencies=[Depends(_check_key)], include_in_schema=False
)
_raters.post("/sittings")(take_sheet)
_raters.put("/sittings/{sitting}")(hand_in_sheet)


@_raters.get("")
def rater_page() -> Response:
    return HTMLResponse(page_of("studies/rater.js"))


@_raters.get("/guide")
def rater_guide(service: CurrentService, study: Number) -> Response:
    with service.store.read() as db:
        found = cases.get(db, study)
    return reply({"id": found.id, "guide": found.guide, "least_seconds": found.least_seconds})


router.include_router(_raters)
