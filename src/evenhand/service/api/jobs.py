"""Imports, and the progress of every job."""

import asyncio
from datetime import UTC, date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from evenhand.errors import InputError
from evenhand.files import sources as files
from evenhand.files.formats import kind_of
from evenhand.files.log import ReadLog
from evenhand.reviews.columns import one_text_column
from evenhand.service import clients, importing
from evenhand.service.api.replies import Number, reply, shaped
from evenhand.service.api.uploads import Flag, Text, saved, upload_folder
from evenhand.service.jobs import Job
from evenhand.service.kinds import KindName, options_for
from evenhand.service.names import name_for_file, normalised, source_name
from evenhand.service.refusals import Conflict
from evenhand.service.running import Running, Service
from evenhand.service.store import sources
from evenhand.service.store.sources import Source

router = APIRouter(prefix="/api", tags=["Jobs"])
_FILES_LOOKED_AT = 20


async def job_reply(service: Service, job: Job, *, wait: bool) -> Response:
    """202 while the job is unfinished. With ``wait``, its outcome: 200, or the cause of failure."""
    while wait and job.unfinished:
        await clients.unless_left(asyncio.sleep(0.1))
        job = await run_in_threadpool(service.jobs.get, job.id)
    if wait and job.status != "done":
        raise job.failure()
    return reply(job, 200 if wait else 202)


@router.post("/imports", status_code=202)
@shaped(gives=Job)
async def start_import(
    service: Running,
    input: list[UploadFile],
    source: Text = None,
    kind: Annotated[KindName | None, Form()] = None,
    new: Flag = None,
    text_column: Annotated[list[str] | None, Form()] = None,
    day_first: Flag = None,
    exported: Annotated[date | None, Form()] = None,
    include_private: Flag = None,
    wait: bool = False,
) -> Response:
    """Score an export into a source's queue. Items that it has already keep their verdicts.

    All of it is stored, or nothing. Only a `source` that you name is added to, and with `new` not
    even that. By default a new source is named after the file, and the kind is told from its
    content. In a table of reviews, `day_first` settles 01/02/2026, and "a month ago" counts from
    `exported`.
    """
    name = source_name(source) if source else name_for_file(input[0].filename or "")
    column = one_text_column(text_column)

    def start() -> Job:
        with upload_folder(service) as folder:
            inputs = saved(input, folder)
            with importing.short_names(inputs, ReadLog()):
                target = Source(name, kind or _kind_of(inputs))
            with service.store.read() as db:
                sources.check(db, target)
                known = sources.find(db, name)
            if (new or not source) and (known or service.jobs.has(name, "import")):
                raise Conflict(
                    f'There is a source "{name}" already, so nothing was imported. To add to it, '
                    "give that name as the source. For a queue of its own, give another."
                )
            options = options_for(
                target.kind,
                text_column=column,
                day_first=day_first,
                exported=exported,
                include_private=include_private,
            )
            if exported:
                options["now"] = datetime.combine(options.pop("exported"), time(12), UTC)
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


def _kind_of(inputs: list[Path]) -> str:
    found = None
    for file in islice(files.sources(inputs, ReadLog()), _FILES_LOOKED_AT):
        found = kind_of(file) or found
        # Any table passes for reviews, so another kind's file in the same archive outweighs it.
        if found in ("edits", "threads"):
            break
    if found is None:
        raise InputError(
            f"Cannot tell what {inputs[0].name} holds. Give its kind: edits, threads or reviews."
        )
    return found


@router.get("/jobs")
@shaped(gives=list[Job])
def list_jobs(service: Running, source: str | None = None, name: str | None = None) -> Response:
    """The latest jobs, newest first."""
    return reply(service.jobs.recent(source=source and normalised(source), name=name))


@router.get("/jobs/{job}")
@shaped(gives=Job)
async def get_job(service: Running, job: Number, wait: bool = False) -> Response:
    """A job's progress, or its result. With `wait`, the reply comes when it ends."""
    found = await run_in_threadpool(service.jobs.get, job)
    return await job_reply(service, found, wait=True) if wait else reply(found)


@router.delete("/jobs/{job}")
@shaped(gives=Job)
def cancel_job(service: Running, job: Number) -> Response:
    """Cancel a job. A cancelled import stores nothing."""
    service.jobs.cancel(job)
    return reply(service.jobs.get(job))
