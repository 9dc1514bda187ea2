"""The app's one page and its files, and the script that a review site embeds."""

import json
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from evenhand.reports.page import STATIC as SHARED
from evenhand.reports.page import joined
from evenhand.service.refusals import NotFound
from evenhand.service.writing import EMBED_PREFIX

router = APIRouter(include_in_schema=False)

_OWN = Path(__file__).parents[1] / "static"
# Some systems' own tables call a script "text/plain", which browsers refuse to run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {
    file.name: file
    for folder in (SHARED, _OWN)
    for file in folder.iterdir()
    if file.suffix in _TYPES
}


@router.get("/")
def app_page() -> Response:
    return FileResponse(_OWN / "index.html", media_type="text/html")


@router.get("/static/{name}")
def app_file(name: str) -> Response:
    if (file := _FILES.get(name)) is None:
        raise NotFound("The app has no such file. Reload the page.")
    return FileResponse(file, media_type=_TYPES[file.suffix])


@router.get(EMBED_PREFIX + "writer.js")
def embed_script() -> Response:
    return Response(_embed(), media_type=_TYPES[".js"], headers={"Cache-Control": "max-age=600"})


@cache
def _embed() -> str:
    """One file, styles and all, which leaves no name behind on the site's page."""
    style = joined(_FILES[f"{name}.css"] for name in ("base", "choices", "writer"))
    script = joined(_FILES[f"{name}.js"] for name in ("dom", "api", "choices", "writer", "embed"))
    return f'(() => {{\n"use strict";\nconst STYLE = {json.dumps(style)};\n{script}}})();\n'
