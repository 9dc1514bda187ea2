"""Routes that tell the model page what a source could use."""

from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import func, select

from evenhand.learning.modelfile import locate
from evenhand.reports.cards import card_panels
from evenhand.reviews import LABELLERS
from evenhand.service.api.replies import reply
from evenhand.service.refusals import NotFound
from evenhand.service.running import Running
from evenhand.service.store.tables import items
from evenhand.service.web.analyses import drawable

router = APIRouter(prefix="/api", tags=["Models"])


@router.get("/sources/{source}/choices")
def list_choices(service: Running, source: str) -> Response:
    """Every model that the source could use, and the card of the one in use."""
    target = service.source(source)
    history = service.models.history(target)
    kept = {row["id"]: row for row in service.models.kept(target.kind)}

    def choice(model: str) -> dict[str, Any]:
        if row := kept.get(model):
            return {"id": model, "name": row["card"]["name"], "created": row["created"]}
        return {"id": model, "name": service.models.get(target.kind, model).scorer.card.name}

    judged = select(func.count()).where(items.c.source == source, items.c.verdict.is_not(None))
    with service.store.read() as db:
        verdicts = db.scalar(judged)
    in_use = service.models.get(target.kind, history[-1]).scorer
    return reply(
        {
            "history": history,
            "models": list(map(choice, dict.fromkeys([*reversed(history), *kept]))),
            "labellers": LABELLERS if target.kind == "reviews" else [],
            "verdicts": verdicts,
            "description": in_use.card.description,
            "card": drawable(card_panels(in_use.card)),
        }
    )


@router.post("/labellers/{name}", status_code=201)
def keep_labeller(service: Running, name: str) -> Response:
    """Keep a copy of a shipped review labeller, so that a source can adopt it."""
    if name not in LABELLERS:
        raise NotFound(f"The shipped labellers are: {', '.join(LABELLERS)}.")
    return reply({"model": service.models.keep_file(locate(name))}, 201)
