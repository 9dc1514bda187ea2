"""Saved models, and which of them each source uses."""

import shutil
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import FileResponse
from msgspec import Struct

from evenhand.errors import InputError
from evenhand.files.inputs import InputFile
from evenhand.kind import kind_named
from evenhand.learning.modelfile import (
    SUFFIX,
    ModelFile,
    card_panels,
    damaged,
    locate,
    shipped_models,
)
from evenhand.registry import assets_of, kind_names
from evenhand.service.api.forms import KindName, saved, upload_folder
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.jobs.analyses import drawable
from evenhand.service.models import version_of
from evenhand.service.refusals import NotFound
from evenhand.service.service import CurrentService, Service
from evenhand.service.store import items
from evenhand.service.store.sources import Source

router = APIRouter(prefix="/api", tags=["Models"])


class Adoption(Struct):
    model: str


@router.get("/models")
def list_models(service: CurrentService, kind: KindName | None = None) -> Response:
    """The models that were given, trained or sent here, newest first."""
    return reply(service.models.kept(kind))


@router.post("/models", status_code=201)
def add_model(service: CurrentService, model: UploadFile, kind: KindName | None = None) -> Response:
    """Keep a model that was trained elsewhere, so that any source can adopt it.

    One that does not load, or is not for `kind`, is refused and not kept.
    """
    with upload_folder(service) as folder:
        [file] = saved([model], folder)
        _check(service, file, kind)
        kept = service.models.keep_file(Path(file))
    shutil.rmtree(folder)
    return reply({"model": kept}, 201)


def _check(service: Service, path: InputFile, wanted: str | None) -> None:
    kind = ModelFile.read(path).card.kind
    others = [each for feature in service.features for each in feature.other_models]
    if kind not in (*kind_names(), *others):
        raise damaged(path)
    if wanted not in (None, kind):
        found = f"a {kind}" if kind in others else f"a model for {kind}"
        raise InputError(f"{path} is {found}, and was not kept. Send a model for {wanted}.")
    if kind in kind_names():
        kind_named(kind).scorer_type.load(path)


@router.post("/labellers/{name}", status_code=201)
def keep_labeller(service: CurrentService, name: str) -> Response:
    """Keep a copy of a shipped model, so that a source can adopt it."""
    if name not in shipped_models():
        raise NotFound(f"The shipped models are: {', '.join(shipped_models())}.")
    return reply({"model": service.models.keep_file(locate(name))}, 201)


@router.get("/models/{model}")
def download_model(service: CurrentService, model: str) -> Response:
    """A model's file, for `--model`."""
    path = service.models.path(model)
    return FileResponse(path, filename=path.name, media_type="application/zip")


@router.delete("/models/{model}", status_code=204)
def remove_model(service: CurrentService, model: str) -> None:
    """Delete a kept model, unless it is in use. Rolling back then passes over it."""
    service.models.remove(model)


def _described(service: Service, source: Source) -> dict[str, Any]:
    history = service.models.history(source)
    card = service.models.get(source.kind, history[-1]).scorer.card
    return {
        "model": history[-1],
        "earlier_models": history[:-1],
        "version": version_of(history),
        "card": card,
    }


@router.get("/sources/{source}/model")
def get_model(service: CurrentService, source: str) -> Response:
    """The source's model with its card, and those that rolling back would return to."""
    return reply(_described(service, service.source(source)))


@router.put("/sources/{source}/model")
@shaped(takes=Adoption)
def adopt_model(
    service: CurrentService, source: str, body: Body, version: str | None = None
) -> Response:
    """Adopt a model. The reply's `job` scores the source's items again.

    With the `version` that GET gave, it is refused if the source's models have changed since.
    """
    target = service.source(source)
    service.models.adopt(target, decoded(body, Adoption).model, version)
    return reply(_described(service, target) | {"job": service.rescore(target)})


@router.delete("/sources/{source}/model")
def roll_back_model(service: CurrentService, source: str, version: str | None = None) -> Response:
    """Undo the latest adoption. The reply's `job` scores the source's items again.

    Give the `version` that GET gave, so that a repeat is refused. A sole adoption needs none.
    """
    target = service.source(source)
    service.models.roll_back(target, version)
    return reply(_described(service, target) | {"job": service.rescore(target)})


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

    with service.store.read() as db:
        verdicts = items.count(db, target.id, items.JUDGED)
        private = items.count(db, target.id, items.JUDGED, items.PRIVATE)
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
            "private_verdicts": private,
            "description": in_use.card.description,
            "card": drawable(card_panels(in_use.card)),
        }
    )
