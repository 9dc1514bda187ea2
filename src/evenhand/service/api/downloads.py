"""Tables and reports that a browser saves."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from typing import IO

import msgspec
from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection, select

from evenhand.evidence import Item, Panel
from evenhand.files.limits import MEGABYTE
from evenhand.files.writers import Rows, write_csv
from evenhand.kind import kind_named
from evenhand.learning.modelfile import card_panels
from evenhand.reports.page import ranked, write_page
from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import saved_as
from evenhand.service.jobs import analyses
from evenhand.service.jobs.runner import Job
from evenhand.service.jobs.snapshots import basis, without_hidden_text
from evenhand.service.refusals import Conflict
from evenhand.service.service import CurrentService, Service
from evenhand.service.store import items, queue, tables
from evenhand.service.store.sources import Source

router = APIRouter(prefix="/api/sources/{source}", tags=["Summaries, audits and retraining"])


def csv_reply(rows: Rows, name: str) -> Response:
    write_csv(file := io.BytesIO(), rows)
    return Response(file.getvalue(), media_type="text/csv", headers=saved_as(name))


@router.get("/report.html")
async def export_report(service: CurrentService, source: str) -> Response:
    """The standalone report of every item, with its summary, as they stand at one moment.

    After an adoption, it comes once every item has the new model's score.
    """
    target = await run_in_threadpool(service.source, source)
    if rescoring := await run_in_threadpool(_rescoring, service, target):
        await job_reply(service, rescoring, wait=True)
    pieces = await run_in_threadpool(_report, service, target)
    return StreamingResponse(pieces, media_type="text/html", headers=saved_as(f"{source}.html"))


def _rescoring(service: Service, source: Source) -> Job | None:
    for job in service.jobs.recent(source=source.id, name="rescore", limit=1):
        if job.unfinished:
            return job
    return service.rescore(source)


def _report(service: Service, source: Source) -> Iterator[bytes]:
    """It is whole before the reply begins, so that a failure is an error and not half a file."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile(dir=service.uploads))
        without_hidden_text(service.store, source, partial(_write, file, service, source))
        stack.pop_all()
    return _pieces(file)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, MEGABYTE), b"")


def _write(file: IO[bytes], service: Service, source: Source) -> None:
    file.seek(0)
    file.truncate()
    model, item = service.models.of(source), tables.items.c
    views = select(item.view).where(item.source == source.id).order_by(item.key)
    with service.store.read() as db:
        if items.scored_by_others(db, source.id, model.id):
            raise Conflict("The items are being scored by another model. Download it again.")
        with ranked(msgspec.json.decode(view, type=Item) for view in db.scalars(views)) as ranking:
            write_page(
                file,
                title=kind_named(source.kind).title,
                subtitle=f"{source.id}, {datetime.now(UTC):%Y-%m-%d}",
                panels=_summary(db, source, model.id),
                ranking=ranking,
                noun=source.kind,
                notes=list(_notes(db, source)),
                about=card_panels(model.scorer.card),
            )


def _summary(db: Connection, source: Source, model: str) -> list[Panel]:
    kept = analyses.latest_done(db, source, "summary")
    if kept and kept.result.get("basis") == basis(db, source, model):
        return msgspec.convert(kept.result["panels"], list[Panel])
    return analyses.summary_panels(db, source)


def _notes(db: Connection, source: Source) -> Iterator[str]:
    if (imported := analyses.latest_done(db, source, "import")) and imported.result["notes"]:
        yield f"The latest import: {imported.result['notes'][0]}"
    if judged := queue.totals(db, source.id)["judged"]:
        yield (
            f"People have judged {judged:,} of these {source.kind}, which are tagged “judged”. "
            "Those show the person's verdict, and the summary counts it. The rest show the "
            "model's score."
        )
