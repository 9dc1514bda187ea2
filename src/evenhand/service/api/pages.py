"""The app's one page and its files: the general ones, each feature's and each kind's."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, HTMLResponse

from evenhand.formats import formats_of
from evenhand.kind import kind_named
from evenhand.registry import assets_of, kind_names
from evenhand.reports.page import STATIC as SHARED
from evenhand.service.api.forms import described, schema_of
from evenhand.service.api.models import shipped_for
from evenhand.service.names import BARRED, ENDING, LONGEST_NAME
from evenhand.service.refusals import NotFound

router = APIRouter(include_in_schema=False)

_OWN = Path(__file__).parents[1] / "static"
# Some systems' own tables call a script "text/plain", which browsers refuse to run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STYLES = ("base", "evidence", "panels", "frame", "pages", "queue")


def _served(folders: dict[str, Path]) -> dict[str, Path]:
    """The folders' files by their addresses, given each folder's prefix."""
    return {
        prefix + file.name: file
        for prefix, folder in folders.items()
        for file in sorted(folder.iterdir())
        if file.suffix in _TYPES
    }


_FEATURES = _served({f"{each.parent.name}/": each for each in sorted(_OWN.parent.glob("*/static"))})
_KINDS = _served({f"kinds/{kind}/": assets_of(kind) for kind in kind_names()})
_FILES = _served({"": SHARED}) | _served({"": _OWN}) | _FEATURES | _KINDS
"""A request's path is only ever looked up here, so it cannot lead to any other file."""


@router.get("/")
def app_page() -> Response:
    """A feature's script is named after its folder, and adds its pages before app.js runs."""
    scripts = [name for name in _FEATURES if name.endswith(f"/{Path(name).parent}.js")]
    return HTMLResponse(page_of(*scripts, "app.js"))


@router.get("/static/{name:path}")
def app_file(name: str) -> Response:
    if (file := _FILES.get(name)) is None:
        raise NotFound("The app has no such file. Reload the page.")
    return FileResponse(file, media_type=_TYPES[file.suffix])


@cache
def page_of(*scripts: str) -> str:
    """The app's frame and styles, for these scripts to fill. It holds nothing of any source."""
    styles = [name for name in _FEATURES if name.endswith(".css")]
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_OWN), autoescape=True)
    return templates.get_template("index.html").render(
        styles=[*(f"{name}.css" for name in _STYLES), *styles],
        scripts=scripts,
        setup=_setup(),
    )


def _setup() -> dict[str, Any]:
    """What the scripts must know from their start, and that stays so while the service runs."""
    kinds = [
        {
            "name": kind,
            "contents": formats_of(kind).contents,
            "shipped": shipped_for(kind),
            "styled": f"kinds/{kind}/web.css" in _KINDS,
            "settings": [
                {"name": name, "label": field.option.label, "help": field.option.help}
                | schema_of(field)
                for name, field in kind_named(kind).settings_type.fields.items()
            ],
        }
        for kind in kind_names()
    ]
    options = [
        {"name": field.name, "label": label, "opposite": field.option.opposite, **schema}
        for field, schema in described("importing")
        if (label := field.option.label)
    ]
    names = {"longest": LONGEST_NAME, "barred": BARRED.pattern, "ending": ENDING.pattern}
    return {"kinds": kinds, "import_options": options, "names": names}
