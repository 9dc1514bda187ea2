"""The writing routes. ``--embed-origin`` opens /embed/ to a site. No text is kept or logged."""

import json
import logging
import re
import threading
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from sqlalchemy import Integer, Text, select
from sqlalchemy.dialects.sqlite import insert

from evenhand.errors import EvenhandError, InputError
from evenhand.files.remote import origin_of
from evenhand.reports.page import STATIC as SHARED
from evenhand.reports.page import joined
from evenhand.reviews import LABELLERS, ReviewScorer
from evenhand.reviews.writing import DraftCheck, Verdict, Writer, Writing, check_draft
from evenhand.service import disconnects
from evenhand.service.access import Door
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.feature import Feature
from evenhand.service.refusals import Busy
from evenhand.service.service import CurrentService, Service
from evenhand.service.settings import Settings
from evenhand.service.store import sources
from evenhand.service.store.tables import table
from evenhand.service.writing.writers import writer_for

router = APIRouter(tags=["Writing"])
suggestion_counts = table("suggestion_counts", place=Text, outcome=Text, times=Integer)

Outcome = Literal["taken", "edited", "refused"]
APP = "app"
"""The place of any request that is not from an embedding site."""
VISITOR_VERDICTS = 3
"""Few, so that one visitor cannot hold the writer for long."""
_WAIT_SECONDS = 20
logger = logging.getLogger("evenhand.service")


class Draft(Struct, forbid_unknown_fields=True):
    labeller: str | None = None
    """A reviews source, or a shipped labeller. By default, the service's model for reviews."""
    draft: str = ""
    stars: float | None = None


class Order(Draft, forbid_unknown_fields=True):
    verdicts: list[Verdict] = []
    seed: int = 0


class Feedback(Struct, forbid_unknown_fields=True):
    outcome: Outcome


_writing = threading.Lock()
"""One request writes at a time, as the language model takes every core."""


def feature(settings: Settings) -> Feature:
    origins = {origin_of(url) for url in settings.embed_origins}
    door = Door(re.compile("/embed/.*"), 64 * 1024, 16, needs_token=False, origins=origins)
    return Feature(router, doors=[door] if origins else [], other_models=["writer"])


def _labeller(service: Service, name: str | None) -> ReviewScorer:
    with service.store.read() as db:
        source = sources.find(db, name) if name else None
    if source and source.kind == "reviews":
        scorer = service.models.of(source).scorer
    elif name in LABELLERS:
        scorer = service.models.get("reviews", name).scorer
    elif name:
        # The public reads this, so it does not list the sources.
        raise InputError(
            f"Name a reviews source as the labeller, or one of: {', '.join(LABELLERS)}."
        )
    else:
        scorer = service.models.get("reviews").scorer
    assert isinstance(scorer, ReviewScorer)
    return scorer


def _place(service: Service, request: Request) -> str:
    origin = request.headers.get("origin", "")
    return origin if origin in map(origin_of, service.settings.embed_origins) else APP


def _write(service: Service, order: Order, place: str) -> Response:
    labeller = _labeller(service, order.labeller)
    if not _writing.acquire(timeout=_WAIT_SECONDS):
        raise Busy("The writer is busy. Try again in a moment.")
    try:
        disconnects.check()
        writer = _writer(service, labeller, place)
        return reply(
            writer.write(order.verdicts, draft=order.draft, stars=order.stars, seed=order.seed)
        )
    finally:
        _writing.release()


def _writer(service: Service, labeller: ReviewScorer, place: str) -> Writer:
    try:
        return writer_for(labeller, service.settings.writer)
    except EvenhandError as error:
        if place == APP:
            raise
        # The cause names folders and commands, which are the operator's business.
        logger.warning("The writer cannot start: %s", error)
        raise Busy("Suggestions are not available now. Carry on in your own words.") from error


@router.post("/api/reviews/write")
@shaped(takes=Order, gives=Writing)
def write_review(service: CurrentService, body: Body) -> Response:
    """Turn verdicts and notes into sentences, and finish the draft's last one."""
    return _write(service, decoded(body, Order), APP)


@router.post("/embed/write")
@shaped(takes=Order, gives=Writing)
def suggest(service: CurrentService, request: Request, body: Body) -> Response:
    """The same for a site's visitors, with at most three verdicts at a time."""
    if len((order := decoded(body, Order)).verdicts) > VISITOR_VERDICTS:
        raise InputError(f"Send at most {VISITOR_VERDICTS} verdicts at a time.")
    return _write(service, order, _place(service, request))


@router.post("/embed/aspects")
@shaped(takes=Draft)
def list_writing_aspects(service: CurrentService, body: Body) -> Response:
    """The aspects that a reviewer can pick."""
    return reply(_labeller(service, decoded(body, Draft).labeller).aspects)


@router.post("/embed/check")
@shaped(takes=Draft, gives=DraftCheck)
async def check_coverage(service: CurrentService, body: Body) -> Response:
    """What a draft covers, and whether it suits its stars. It needs no language model."""
    asked = decoded(body, Draft)

    def check() -> DraftCheck:
        return check_draft(_labeller(service, asked.labeller), asked.draft, stars=asked.stars)

    return reply(await service.scoring.run(check))


@router.post("/embed/feedback", status_code=204)
@shaped(takes=Feedback)
def count_suggestion(service: CurrentService, request: Request, body: Body) -> None:
    """Count what became of one suggestion."""
    outcome = decoded(body, Feedback).outcome
    row = insert(suggestion_counts).values(place=_place(service, request), outcome=outcome, times=1)
    more = {"times": suggestion_counts.c.times + 1}
    with service.store.write() as db:
        db.execute(row.on_conflict_do_update(["place", "outcome"], set_=more))


@router.get("/api/suggestions")
def suggestion_totals(service: CurrentService) -> Response:
    """How many suggestions were taken, edited and refused, in the app and on each site."""
    totals: dict[str, dict[str, int]] = {}
    with service.store.read() as db:
        for place, outcome, times in db.execute(select(suggestion_counts)):
            totals.setdefault(place, dict.fromkeys(get_args(Outcome), 0))[outcome] = times
    return reply(totals)


@router.get("/embed/writer.js", include_in_schema=False)
def embed_script() -> Response:
    return Response(
        _embed(), media_type="text/javascript", headers={"Cache-Control": "max-age=600"}
    )


@cache
def _embed() -> str:
    """One file, styles and all, which leaves no name behind on the site's page."""
    own, app = (folder / "static" for folder in Path(__file__).parents[:2])
    style = joined([SHARED / "base.css", own / "writing.css"])
    script = joined([SHARED / "dom.js", app / "api.js", own / "writer.js", own / "embed.js"])
    return f'(() => {{\n"use strict";\nconst STYLE = {json.dumps(style)};\n{script}}})();\n'
