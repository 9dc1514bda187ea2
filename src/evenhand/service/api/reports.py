"""A source's summary, audit and retraining, and its standalone report."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from typing import IO, Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from msgspec import Meta, Struct
from sqlalchemy import Connection, select

from evenhand.evidence import Item, Panel
from evenhand.files.limits import MEGABYTE
from evenhand.kind import kind_named
from evenhand.learning.modelfile import card_panels
from evenhand.reports.page import ranked, write_page
from evenhand.service import item_rows
from evenhand.service.api.downloads import Download
from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.jobs import analyses, retraining
from evenhand.service.jobs.runner import Job
from evenhand.service.refusals import Conflict
from evenhand.service.service import CurrentService, Service
from evenhand.service.store import items, tables
from evenhand.service.store.sources import Source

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
    in_use = service.models.in_use(target)
    jobs = service.jobs.recent(source=target.id, name=name, limit=1)
    with service.store.read() as db:
        done = analyses.latest_done(db, target, name)
        stale = done is None or done.result.get("basis") != analyses.basis(db, target, in_use)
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


@router.get("/report.html")
async def export_report(
    service: CurrentService, source: str, include_private: bool = False
) -> Response:
    """The standalone report of every item, with its summary, as they stand at one moment.

    Private items are left out of both unless they are asked for. After an adoption or a change of
    settings, it comes once every item is scored again.
    """
    target = await run_in_threadpool(service.source, source)
    if rescoring := await run_in_threadpool(_rescoring, service, target):
        await job_reply(service, rescoring, wait=True)
    return await run_in_threadpool(_report, service, target, include_private)


def _rescoring(service: Service, source: Source) -> Job | None:
    for job in service.jobs.recent(source=source.id, name="rescore", limit=1):
        if job.unfinished:
            return job
    return service.rescore(source)


def _report(service: Service, source: Source, include_private: bool) -> Response:
    """It is whole before the reply begins, so that a failure is an error and not half a file."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile(dir=service.uploads))
        write = partial(_write, file, service, source, include_private)
        headers = analyses.without_hidden_text(service.store, source, write).headers(
            source.id, ".html"
        )
        stack.pop_all()
    return StreamingResponse(_pieces(file), media_type="text/html", headers=headers)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, MEGABYTE), b"")


def _write(file: IO[bytes], service: Service, source: Source, include_private: bool) -> Download:
    file.seek(0)
    file.truncate()
    model, item = service.models.of(source), tables.items.c
    with service.store.read() as db:
        if item_rows.out_of_date(db, source, model.id):
            raise Conflict("The items are being scored again. Download it again.")
        download = Download(source.kind, items.count(db, source.id, items.PRIVATE), include_private)
        views = (
            select(item.view).where(item.source == source.id, download.wanted).order_by(item.key)
        )
        with ranked(msgspec.json.decode(view, type=Item) for view in db.scalars(views)) as ranking:
            write_page(
                file,
                title=kind_named(source.kind).title,
                subtitle=f"{source.id}, {datetime.now(UTC):%Y-%m-%d}",
                panels=_summary(db, source, model.id, download),
                ranking=ranking,
                noun=source.kind,
                notes=list(_notes(db, source, download)),
                about=card_panels(model.scorer.card),
            )
    return download


def _summary(db: Connection, source: Source, model: str, download: Download) -> list[Panel]:
    if download.private and not download.include_private:
        return analyses.summary_panels(db, source, download.wanted)
    kept = analyses.latest_done(db, source, "summary")
    if kept and kept.result.get("basis") == analyses.basis(db, source, model):
        return msgspec.convert(kept.result["panels"], list[Panel])
    return analyses.summary_panels(db, source)


def _notes(db: Connection, source: Source, download: Download) -> Iterator[str]:
    yield from download.notes
    if (imported := analyses.latest_done(db, source, "import")) and imported.result["notes"]:
        yield f"The latest import: {imported.result['notes'][0]}"
    if judged := items.count(db, source.id, tables.items.c.verdict.is_not(None), download.wanted):
        yield (
            f"People have judged {judged:,} of these {source.kind}, which are tagged “judged”. "
            "Those show the person's verdict, and the summary counts it. The rest show the "
            "model's score."
        )
