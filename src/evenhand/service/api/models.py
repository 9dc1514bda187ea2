"""Saved models, and which of them each source uses."""

import shutil
from typing import Any

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import FileResponse
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.api.uploads import saved, upload_folder
from evenhand.service.importing import short_names
from evenhand.service.kinds import KindName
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
def add_model(service: Running, model: UploadFile) -> Response:
    """Keep a model that was trained elsewhere, so that a source can adopt it."""
    with upload_folder(service) as folder:
        paths = saved([model], folder)
        with short_names(paths, ReadLog()):
            kept = service.models.keep_file(paths[0])
    shutil.rmtree(folder)
    return reply({"model": kept}, 201)


@router.get("/models/{model}")
def download_model(service: Running, model: str) -> Response:
    """A model's file, for `--model`."""
    path = service.models.path(model)
    return FileResponse(path, filename=path.name, media_type="application/zip")


def _in_use(service: Service, source: Source) -> dict[str, Any]:
    history = service.models.history(source)
    card = service.models.get(source.kind, history[-1]).scorer.card
    return {"model": history[-1], "earlier_models": history[:-1], "card": card}


@router.get("/sources/{source}/model")
def get_model(service: Running, source: str) -> Response:
    """The source's model with its card, and those that rolling back would return to."""
    return reply(_in_use(service, service.source(source)))


@router.put("/sources/{source}/model")
@shaped(takes=Adoption)
def adopt_model(service: Running, source: str, body: Body) -> Response:
    """Adopt a model. The reply's `job` scores the source's items again."""
    target = service.source(source)
    service.models.adopt(target, decoded(body, Adoption).model)
    return reply(_in_use(service, target) | {"job": service.rescore(target)})


@router.delete("/sources/{source}/model")
def roll_back_model(service: Running, source: str) -> Response:
    """Undo the latest adoption. The reply's `job` scores the source's items again."""
    target = service.source(source)
    service.models.roll_back(target)
    return reply(_in_use(service, target) | {"job": service.rescore(target)})
