"""Routes that start a source's summary, audit or retraining, and give the latest of each."""

import time
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Meta, Struct

from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.jobs import Job
from evenhand.service.refusals import Conflict
from evenhand.service.running import Running, Service
from evenhand.service.web import analyses
from evenhand.service.web.retraining import job as retraining

router = APIRouter(prefix="/api/sources/{source}", tags=["Summaries, audits and retraining"])

Name = Literal["summary", "audit", "retrain"]
_FRESH_SECONDS = 600
"""For a followed site, whose items change with no job to show for it."""


class Latest(Struct):
    job: Job | None
    stale: bool
    """The source's items or scores have changed since the job began."""


class AuditOrder(Struct, forbid_unknown_fields=True):
    models: Annotated[list[str], Meta(max_length=4)] = []
    """Ids. By default, the model in use."""


class RetrainOrder(Struct, forbid_unknown_fields=True):
    model: str | None = None
    """Compare this kept model with the one in use, and train nothing."""


@router.get("/latest/{name}")
@shaped(gives=Latest)
def get_latest(service: Running, source: str, name: Name) -> Response:
    """The source's newest job of this name, with its result if it is done."""
    target = service.source(source)

    def newest(name: str) -> list[Job]:
        return service.jobs.recent(source=target.id, name=name, limit=1)

    for job in newest(name):
        changed = any(other.id > job.id for other in newest("import") + newest("rescore"))
        aged = source in service.followers and time.time() - job.created > _FRESH_SECONDS
        partial = bool(job.result and job.result.get("partial"))
        return reply(Latest(job, changed or aged or partial))
    return reply(Latest(None, True))


async def _start(
    service: Service, source: str, name: Name, work: Callable[..., Any], wait: bool, **options: Any
) -> Response:
    def start() -> Job:
        target = service.source(source)
        if service.jobs.has(source, name):
            raise Conflict("That is under way already. Wait for it, or cancel it.")
        return service.jobs.start(name, source, work, source=target, **options)

    return await job_reply(service, await run_in_threadpool(start), wait=wait)


@router.post("/summary", status_code=202)
@shaped(gives=Job)
async def start_summary(service: Running, source: str, wait: bool = False) -> Response:
    """Summarise every item of the source, as the top of a report does."""
    return await _start(service, source, "summary", analyses.summarise, wait)


@router.post("/audit", status_code=202)
@shaped(takes=AuditOrder, gives=Job)
async def start_audit(service: Running, source: str, body: Body, wait: bool = False) -> Response:
    """Audit models on a sample of the source's items, with its verdicts as labels."""
    models = decoded(body or b"{}", AuditOrder).models
    return await _start(service, source, "audit", analyses.audit, wait, models=models)


@router.post("/retrain", status_code=202)
@shaped(takes=RetrainOrder, gives=Job)
async def start_retraining(
    service: Running, source: str, body: Body, wait: bool = False
) -> Response:
    """Train on the source's verdicts, and compare the new model with the one in use.

    Nothing is adopted. To adopt it, PUT the result's `model` to the source's /model.
    """
    model = decoded(body or b"{}", RetrainOrder).model
    return await _start(service, source, "retrain", retraining.retrain, wait, model=model)
