"""The writing routes, which ``--embed-origin`` opens to a review site. No text is kept or logged."""

import threading
from functools import cache
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct
from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from evenhand.errors import InputError
from evenhand.files.remote import origin_of
from evenhand.reviews import LABELLERS, ReviewScorer
from evenhand.reviews.writing import DraftCheck, Verdict, Writing, check_draft
from evenhand.service.access import EMBED_PREFIX
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.running import Running, Service
from evenhand.service.store import sources
from evenhand.service.web.tables import suggestion_counts

router = APIRouter(tags=["Writing"])

Outcome = Literal["taken", "edited", "refused"]


class Draft(Struct, forbid_unknown_fields=True):
    labeller: str | None = None
    """A reviews source, or a shipped labeller. By default, the service's model for reviews."""
    draft: str = ""
    stars: float | None = None


class Order(Draft, forbid_unknown_fields=True):
    verdicts: Annotated[list[Verdict], Meta(max_length=3)] = []
    """Few, so that one visitor cannot hold the writer for long."""
    seed: int = 0


class Feedback(Struct, forbid_unknown_fields=True):
    outcome: Outcome


_shipped = cache(ReviewScorer.load)


def _labeller(service: Service, name: str | None) -> ReviewScorer:
    with service.store.read() as db:
        source = sources.find(db, name) if name else None
    if source and source.kind == "reviews":
        scorer = service.models.of(source).scorer
    elif name in LABELLERS:
        scorer = _shipped(name)
    elif name:
        # The public reads this, so it does not list the sources.
        raise InputError(f"Name a reviews source as the labeller, or one of: {', '.join(LABELLERS)}.")
    else:
        scorer = service.models.get("reviews").scorer
    assert isinstance(scorer, ReviewScorer)
    return scorer
