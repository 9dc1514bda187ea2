"""Routes that start a source's summary, audit or retraining, and give the latest of each."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Meta, Struct

from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.jobs import analyses, retraining
from evenhand.service.jobs.runner import Job
from evenhand.service.jobs.snapshots import basis
from evenhand.service.refusals import Conflict
from evenhand.service.service import CurrentService, Service

router = APIRouter(prefix="/api/sources/{source}", tags=["Summaries, audits and retraining"])

Name = Literal["summary", "audit", "retrain"]


class Latest(Struct):
    job: Job | None
    earlier: Job | None
    """If `job` is not done, the newest that is."""
    stale: bool
    """No job is done, or the source's items, verdicts or model have changed since it began."""


class AuditOrder(Struct, forbid_unknown_fields=True):
    models: Annotated[list[str], Meta(max_length=4)] = []
    """Ids. By default, the model in use."""


class RetrainOrder(Struct, forbid_unknown_fields=True):
    model: str | None = None
    """Compare this kept model with the one in use, and train nothing."""


@router.get("/latest/{name}")
@shaped(gives=Latest)
def get_latest(service: CurrentService, source: str, name: Name) -> Response:
    """The source's newest job of this name, with its result if it is done."""
    target = service.source(source)
    in_use = service.models.history(target)[-1]
    jobs = service.jobs.recent(source=target.id, name=name, limit=1)
    with service.store.read() as db:
        done = analyses.latest_done(db, target, name)
        stale = done is None or done.result.get("basis") != basis(db, target, in_use)
    job = jobs[0] if jobs else None
    return reply(Latest(job, None if job and job.status == "done" else done, stale))


async def _start(
    service: Service, source: str, name: Name, work: Callable[..., Any], wait: bool, **options: Any
) -> Response:
    def start() -> Job:
        target = service.source(source)
        for model in filter(None, [options.get("model"), *options.get("models", ())]):
            # One that cannot score the source is refused now, and leaves no failed job behind.
            service.models.get(target.kind, model)
        if service.jobs.has(target.id, name):
            raise Conflict("That is under way already. Wait for it, or cancel it.")
        return service.jobs.start(name, target.id, work, source=target, **options)

    return await job_reply(service, await run_in_threadpool(start), wait=wait)


@router.post("/summary", status_code=202)
@shaped(gives=Job)
async def start_summary(service: CurrentService, source: str, wait: bool = False) -> Response:
    """Summarise every item of the source, as the top of a report does."""
    return await _start(service, source, "summary", analyses.summarise, wait)


@router.post("/audit", status_code=202)
@shaped(takes=AuditOrder, gives=Job)
async def start_audit(
    service: CurrentService, source: str, body: Body, wait: bool = False
) -> Response:
    """Audit models on a sample of the source's items, with its verdicts as labels."""
    models = decoded(body or b"{}", AuditOrder).models
    return await _start(service, source, "audit", analyses.audit, wait, models=models)


@router.post("/retrain", status_code=202)
@shaped(takes=RetrainOrder, gives=Job)
async def start_retraining(
    service: CurrentService, source: str, body: Body, wait: bool = False
) -> Response:
    """Train on the source's verdicts, and compare the new model with the one in use.

    Nothing is adopted. To adopt it, PUT the result's `model` to the source's /model.
    """
    model = decoded(body or b"{}", RetrainOrder).model
    return await _start(service, source, "retrain", retraining.retrain, wait, model=model)
