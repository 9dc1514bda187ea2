"""Routes that tell the model page what a source could use."""

from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import func, select

from evenhand.kind import kind_named
from evenhand.learning.modelfile import SUFFIX, card_panels, locate, shipped_models
from evenhand.registry import assets_of
from evenhand.service.api.replies import reply
from evenhand.service.jobs.analyses import drawable
from evenhand.service.models import version_of
from evenhand.service.refusals import NotFound
from evenhand.service.service import CurrentService
from evenhand.service.store.tables import items

router = APIRouter(prefix="/api", tags=["Models"])


def shipped_for(kind: str) -> list[str]:
    """The names of a kind's shipped models, with its default first."""
    default = kind_named(kind).scorer_type.default_model
    names = sorted(file.stem for file in assets_of(kind).glob(f"*{SUFFIX}"))
    return list(dict.fromkeys([default, *names]))


@router.get("/sources/{source}/choices")
def list_choices(service: CurrentService, source: str) -> Response:
    """Every model that the source could use, and the card of the one in use.

    Another source's models are left out. `spare` has those that can only be deleted here: sent
    for another kind of work, or left by a source that was removed.
    """
    target, models = service.source(source), service.models
    history, own, uses = models.history(target), models.trained_on(target.id), models.uses()
    kept = {row["id"]: row for row in models.kept()}
    shared = [model for model, row in kept.items() if row["source"] is None]
    offered = [m for m in kept if m in own or (m in shared and kept[m]["kind"] == target.kind)]
    spare = {*shared, *models.orphans()} - {*offered, *history, *uses}

    def choice(model: str) -> dict[str, Any]:
        if not (row := kept.get(model)):
            return {"id": model, "name": models.get(target.kind, model).scorer.card.name}
        return {
            "id": model,
            "name": row["card"]["name"],
            "kind": row["kind"],
            "created": row["created"],
            "shared": model in shared,
            "needed": uses.get(model),
        }

    item = items.c
    judged = item.source == target.id, item.verdict.is_not(None), item.record.is_not(None)
    with service.store.read() as db:
        verdicts = db.scalar(select(func.count()).where(*judged))
    shipped = shipped_for(target.kind)
    in_use = models.get(target.kind, history[-1]).scorer
    return reply(
        {
            "history": history,
            "version": version_of(history),
            "models": list(map(choice, dict.fromkeys([*reversed(history), *offered]))),
            "spare": [choice(m) for m in kept if m in spare],
            "labellers": shipped if len(shipped) > 1 else [],
            "verdicts": verdicts,
            "description": in_use.card.description,
            "card": drawable(card_panels(in_use.card)),
        }
    )


@router.post("/labellers/{name}", status_code=201)
def keep_labeller(service: CurrentService, name: str) -> Response:
    """Keep a copy of a shipped model, so that a source can adopt it."""
    if name not in shipped_models():
        raise NotFound(f"The shipped models are: {', '.join(shipped_models())}.")
    return reply({"model": service.models.keep_file(locate(name))}, 201)
