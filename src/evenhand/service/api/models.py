"""Saved models, and which of them each source uses."""

import shutil
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import FileResponse
from msgspec import Struct

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.learning.modelfile import ModelFile, damaged
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.api.uploads import saved, upload_folder
from evenhand.service.importing import short_names
from evenhand.service.kinds import KIND_NAMES, KindName, kind_named
from evenhand.service.models import version_of
from evenhand.service.running import Running, Service
from evenhand.service.store.sources import Source

router = APIRouter(prefix="/api", tags=["Models"])


class Adoption(Struct):
    model: str


@router.get("/models")
def list_models(service: Running, kind: KindName | None = None) -> Response:
    """The models that were given, trained or sent here, newest first."""
    return reply(service.models.kept(kind))


@router.post("/models", status_code=201)
def add_model(service: Running, model: UploadFile, kind: KindName | None = None) -> Response:
    """Keep a model that was trained elsewhere, so that any source can adopt it.

    One that does not load, or is not for `kind`, is refused and not kept.
    """
    with upload_folder(service) as folder:
        paths = saved([model], folder)
        with short_names(paths, ReadLog()):
            _check(paths[0], kind)
            kept = service.models.keep_file(paths[0])
    shutil.rmtree(folder)
    return reply({"model": kept}, 201)


def _check(path: Path, wanted: str | None) -> None:
    kind = ModelFile.read(path).card.kind
    if kind not in (*KIND_NAMES, "writer"):
        raise damaged(path)
    if wanted not in (None, kind):
        found = "a writer" if kind == "writer" else f"a model for {kind}"
        raise InputError(f"{path} is {found}, and was not kept. Send a model for {wanted}.")
    if kind in KIND_NAMES:
        kind_named(kind).scorer_type.load(path)


@router.get("/models/{model}")
def download_model(service: Running, model: str) -> Response:
    """A model's file, for `--model`."""
    path = service.models.path(model)
    return FileResponse(path, filename=path.name, media_type="application/zip")


@router.delete("/models/{model}", status_code=204)
def remove_model(service: Running, model: str) -> None:
    """Delete a kept model, unless it is in use. Rolling back then passes over it."""
    service.models.remove(model)


def _in_use(service: Service, source: Source) -> dict[str, Any]:
    history = service.models.history(source)
    card = service.models.get(source.kind, history[-1]).scorer.card
    return {
        "model": history[-1],
        "earlier_models": history[:-1],
        "version": version_of(history),
        "card": card,
    }


@router.get("/sources/{source}/model")
def get_model(service: Running, source: str) -> Response:
    """The source's model with its card, and those that rolling back would return to."""
    return reply(_in_use(service, service.source(source)))


@router.put("/sources/{source}/model")
@shaped(takes=Adoption)
def adopt_model(service: Running, source: str, body: Body, version: str | None = None) -> Response:
    """Adopt a model. The reply's `job` scores the source's items again.

    With the `version` that GET gave, it is refused if the source's models have changed since.
    """
    target = service.source(source)
    service.models.adopt(target, decoded(body, Adoption).model, version)
    return reply(_in_use(service, target) | {"job": service.rescore(target)})


@router.delete("/sources/{source}/model")
def roll_back_model(service: Running, source: str, version: str | None = None) -> Response:
    """Undo the latest adoption. The reply's `job` scores the source's items again.

    Give the `version` that GET gave, so that a repeat is refused. A sole adoption needs none.
    """
    target = service.source(source)
    service.models.roll_back(target, version)
    return reply(_in_use(service, target) | {"job": service.rescore(target)})
