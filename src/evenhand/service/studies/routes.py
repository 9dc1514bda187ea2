"""Routes that start label studies, run them and give their results."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Response
from msgspec import Meta, Struct
from sqlalchemy import delete, select

from evenhand.errors import InputError
from evenhand.learning.metrics import to_json
from evenhand.service.api.replies import Body, Number, csv_reply, decoded, reply, shaped
from evenhand.service.feature import Feature
from evenhand.service.jobs.runner import Job
from evenhand.service.service import CurrentService
from evenhand.service.settings import Settings
from evenhand.service.store import sources
from evenhand.service.studies import cases, results, sampling, sheets
from evenhand.service.studies.cases import studies

router = APIRouter(prefix="/api", tags=["Label studies"])


class Rater(Struct, forbid_unknown_fields=True):
    rater: Annotated[str, Meta(max_length=100, pattern=r"\S")]


class Answers(Struct, forbid_unknown_fields=True):
    answers: list[str]


def feature(_: Settings) -> Feature:
    return Feature(router)


@router.post("/sources/{source}/studies", status_code=202)
@shaped(takes=sampling.Design, gives=Job)
def start_study(service: CurrentService, source: str, body: Body) -> Response:
    """Draw a blind sample, even across labels. The job's result gives the study's id."""
    target, design = service.source(source), decoded(body, sampling.Design)
    if design.unit not in sampling.UNITS.get(target.kind, ()):
        raise InputError("Study the branches of threads, or the segments or passages of reviews.")
    work = partial(sampling.draw, design=design, service_writer=service.settings.writer)
    return reply(service.jobs.start("study", target.id, work, source=target), 202)


@router.get("/sources/{source}/studies")
def list_studies(service: CurrentService, source: str) -> Response:
    """The source's studies, newest first, each with its results so far."""
    with service.store.read() as db:
        own = select(studies.c.id).filter_by(source=sources.get(db, source).id)
        found = [cases.get(db, each) for each in db.scalars(own.order_by(studies.c.id.desc()))]
        return reply([{"study": s, "results": to_json(results.tally(db, s))} for s in found])


@router.get("/studies/{study}")
def get_study(service: CurrentService, study: Number) -> Response:
    """A study, with its results as figures and as panels."""
    with service.store.read() as db:
        found = cases.get(db, study)
        tally = results.tally(db, found)
        panels = results.panels(db, found, tally)
    return reply({"study": found, "results": to_json(tally), "panels": panels})


@router.delete("/studies/{study}", status_code=204)
def remove_study(service: CurrentService, study: Number) -> None:
    """Remove a study and its ratings."""
    with service.store.write() as db:
        db.execute(delete(studies).filter_by(id=cases.get(db, study).id))


@router.get("/studies/{study}/ratings.csv")
def export_ratings(service: CurrentService, study: Number) -> Response:
    """A row for each rating of the items that have all three."""
    with service.store.read() as db:
        return csv_reply(results.ratings(db, cases.get(db, study)), f"study-{study}-ratings.csv")


@router.post("/studies/{study}/sittings")
@shaped(takes=Rater, gives=sheets.Sheet)
def take_sheet(service: CurrentService, study: Number, body: Body) -> Response:
    """The rater's next sheet, or null if none is left for them."""
    rater = decoded(body, Rater).rater
    with service.store.write() as db:
        return reply(sheets.hand_out(db, cases.get(db, study), rater))


@router.put("/studies/{study}/sittings/{sitting}")
@shaped(takes=Answers)
def hand_in_sheet(service: CurrentService, study: Number, sitting: Number, body: Body) -> Response:
    """Hand in a label for each item. The reply's `status` says whether the sheet counts."""
    answers = decoded(body, Answers).answers
    with service.store.write() as db:
        return reply({"status": sheets.take_back(db, cases.get(db, study), sitting, answers)})
