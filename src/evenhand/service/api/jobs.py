"""Imports, and the progress of every job."""

import asyncio
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from evenhand.errors import Hint, InputError
from evenhand.files.inputs import InputFile, unpack_all
from evenhand.files.log import ReadLog
from evenhand.formats import formats_of, kind_among
from evenhand.options import verbs_of
from evenhand.registry import kind_names
from evenhand.service import disconnects
from evenhand.service.api.forms import (
    Flag,
    KindName,
    Text,
    form_of,
    form_options,
    saved,
    upload_folder,
)
from evenhand.service.api.replies import Number, reply, shaped
from evenhand.service.jobs import importing
from evenhand.service.jobs.runner import Job
from evenhand.service.names import name_for_file, normalised, source_name
from evenhand.service.refusals import Conflict
from evenhand.service.service import CurrentService, Service
from evenhand.service.store import sources
from evenhand.service.store.sources import Source

router = APIRouter(prefix="/api", tags=["Jobs"])
_FILES_LOOKED_AT = 20
_OWN_FIELDS = "input", "source", "kind", "new"


async def job_reply(service: Service, job: Job, *, wait: bool) -> Response:
    """202 while the job is unfinished. With ``wait``, its outcome: 200, or the cause of failure."""
    while wait and job.unfinished:
        await disconnects.unless_left(asyncio.sleep(0.1))
        job = await run_in_threadpool(service.jobs.get, job.id)
    if wait and job.status != "done":
        raise job.failure()
    return reply(job, 200 if wait else 202)


@router.post("/imports", status_code=202)
@shaped(gives=Job, form="importing")
async def start_import(
    service: CurrentService,
    request: Request,
    input: list[UploadFile],
    source: Text = None,
    kind: Annotated[KindName | None, Form()] = None,
    new: Flag = None,
    wait: bool = False,
) -> Response:
    """Score an export into a source's queue. Items that it has already keep their verdicts.

    All of it is stored, or nothing. Only a `source` that you name is added to, and with `new` not
    even that. By default a new source is named after the file, and the kind is told from its
    content.
    """
    name = source_name(source) if source else name_for_file(input[0].filename or "")
    form = await form_of(request)

    def start() -> Job:
        with upload_folder(service) as folder:
            inputs = saved(input, folder)
            target = Source(name, kind or _kind_of(inputs))
            with service.store.read() as db:
                sources.check(db, target)
                known = sources.find(db, name)
            if (new or not source) and (known or service.jobs.has(name, "import")):
                raise Conflict(
                    f'There is a source "{name}" already, so nothing was imported. To add to it, '
                    "give that name as the source. For a queue of its own, give another."
                )
            _refuse_others_options(form, target.kind)
            takes = verbs_of(target.kind).importing
            options = form_options(form, takes, folder, besides=_OWN_FIELDS)
            return service.jobs.start(
                "import",
                name,
                importing.import_files,
                uploads=folder,
                source=target,
                inputs=inputs,
                options=options,
            )

    return await job_reply(service, await run_in_threadpool(start), wait=wait)


def _kind_of(inputs: list[InputFile]) -> str:
    if kind := kind_among(islice(unpack_all(inputs, ReadLog()), _FILES_LOOKED_AT)):
        return kind
    names = kind_names()
    hint = Hint(f"Give its {{kind}}: {', '.join(names)}.", choices=names)
    raise InputError(f"Cannot tell what {inputs[0]} holds.", hint)


def _refuse_others_options(form: FormData, kind: str) -> None:
    """The app's dialog offers every kind's options, before it knows what the file holds."""
    for name in form.keys() - verbs_of(kind).importing.fields.keys():
        takers = [each for each in kind_names() if name in verbs_of(each).importing.fields]
        if takers and form[name]:
            hint = Hint(f"{{{name}}} is for {' and '.join(takers)}. Leave it out.")
            raise InputError(f"This export is read as {formats_of(kind).contents}.", hint)


@router.post("/samples", status_code=202)
@shaped(gives=Job)
def start_samples(service: CurrentService) -> Response:
    """Import the model-written samples, as a source for each kind."""
    return reply(service.jobs.start("samples", None, importing.import_samples), 202)


@router.get("/jobs")
@shaped(gives=list[Job])
def list_jobs(
    service: CurrentService, source: str | None = None, name: str | None = None
) -> Response:
    """The latest jobs, newest first."""
    return reply(service.jobs.recent(source=source and normalised(source), name=name))


@router.get("/jobs/{job}")
@shaped(gives=Job)
async def get_job(service: CurrentService, job: Number, wait: bool = False) -> Response:
    """A job's progress, or its result. With `wait`, the reply comes when it ends."""
    found = await run_in_threadpool(service.jobs.get, job)
    return await job_reply(service, found, wait=True) if wait else reply(found)


@router.delete("/jobs/{job}")
@shaped(gives=Job)
def cancel_job(service: CurrentService, job: Number) -> Response:
    """Cancel a job. A cancelled import stores nothing."""
    service.jobs.cancel(job)
    return reply(service.jobs.get(job))


@router.get("/app", include_in_schema=False)
def app_state(service: CurrentService) -> Response:
    """The app asks often, so this leaves out finished jobs, whose results may be large."""
    return reply(
        {
            "jobs": service.jobs.unfinished(),
            "signed_in": bool(service.settings.token),
            "embed_origins": service.settings.embed_origins,
            "upload_megabytes": service.settings.upload_megabytes,
        }
    )
