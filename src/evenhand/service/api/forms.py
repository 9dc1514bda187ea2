"""What comes in a form or a query: a kind's typed options, and files to keep for a job."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import Form, Request
from starlette.datastructures import FormData, ImmutableMultiDict, UploadFile

from evenhand.errors import InputError
from evenhand.files.inputs import InputFile, input_files
from evenhand.kind import kind_named
from evenhand.options import Field, File, Options, Several, verbs_of
from evenhand.registry import kind_names
from evenhand.service.service import Service

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[kind_names()]

Text = Annotated[str | None, Form()]
Flag = Annotated[bool | None, Form()]
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)

_SCHEMAS: dict[Any, dict[str, Any]] = {
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    datetime: {"type": "string", "format": "date-time"},
    File: {"type": "string", "format": "binary"},
    Several: {"type": "array", "items": {"type": "string"}},
}


@contextmanager
def upload_folder(service: Service) -> Iterator[Path]:
    """Pass it to ``Jobs.start`` as ``uploads``. It is removed here only if that never happens."""
    service.jobs.check_room()
    folder = Path(tempfile.mkdtemp(dir=service.uploads)).resolve()
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


def saved(files: Sequence[UploadFile], folder: Path) -> list[InputFile]:
    """Readers and messages go by each file's own name, less what could leave the folder."""
    paths: list[Path] = []
    for file in files:
        name = re.split(r"[/\\]", file.filename or "")[-1]
        name = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "upload"
        path = folder / (f"_{name}" if _WINDOWS_DEVICE.match(name) else name)
        while path.exists():
            path = path.with_name(f"{len(paths)}-{path.name}")
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
        paths.append(path)
    return [replace(each, name=each.label) for each in input_files(paths)]


async def form_of(request: Request) -> FormData:
    """Of a route that takes files. An option in its query would otherwise go unheeded."""
    for name in request.query_params.keys() - {"wait"}:
        raise InputError(f'Send "{name[:80]}" as a field of the form, and not in the query.')
    return await request.form()


def form_options(
    form: ImmutableMultiDict[str, Any],
    takes: type[Options],
    folder: Path | None,
    *,
    besides: Collection[str],
) -> dict[str, Any]:
    """The options that a request gives, checked, with its files saved in ``folder``.

    A file is always an upload: a client must never name a path on this machine.
    """
    known, given = takes.fields, dict[str, Any]()
    for name in form.keys() - set(besides):
        if values := [value for value in form.getlist(name) if value != ""]:
            given[name] = _value(known[name], values, folder) if name in known else ""
    takes.parse(given)
    return given


def _value(field: Field, values: list[Any], folder: Path | None) -> Any:
    name, uploads = field.name, [value for value in values if isinstance(value, UploadFile)]
    if field.type != File:
        if uploads:
            raise InputError(f'In the form, "{name}" must be text, not a file.')
        return values if field.type == Several else values[-1]
    if folder is None:
        raise InputError(f'"{name}" is a file, which this route cannot take. Use the command.')
    if len(values) > 1 or not uploads:
        raise InputError(f'In the form, "{name}" must be one file, as in curl -F {name}=@FILE.')
    return saved(uploads, folder)[0]


def described(verb: str) -> Iterator[tuple[Field, dict[str, Any]]]:
    """Every kind's options for a verb, each with its schema for the OpenAPI document."""
    takers: dict[str, dict[str, Field]] = {}
    for kind in kind_names():
        for name, field in getattr(verbs_of(kind), verb).fields.items():
            # `score` takes no file, but it takes what a queue keeps of one.
            kept = kind_named(kind).settings_type.fields if verb == "score" else {}
            takers.setdefault(name, {})[kind] = kept.get(name, field)
    for by_kind in takers.values():
        field = next(iter(by_kind.values()))
        if field.option.label and any(each.type != field.type for each in by_kind.values()):
            raise InputError(
                f'The import option "{field.name}" is one control in the app, so '
                f"{' and '.join(by_kind)} must give it one type. Rename it in one of them."
            )
        said = " ".join(f"For {kind}: {each.option.help}" for kind, each in by_kind.items())
        yield field, schema_of(field) | {"description": said}


def schema_of(field: Field) -> dict[str, Any]:
    return _SCHEMAS.get(field.type, {"type": "string"})
