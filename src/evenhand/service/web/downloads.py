"""Tables and reports that a browser saves."""

import io
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from evenhand.evidence import Panel
from evenhand.files.limits import MEGABYTE
from evenhand.files.writers import Rows, write_csv
from evenhand.reports.cards import card_panels
from evenhand.reports.page import Ranking, write_page
from evenhand.service.api.replies import saved_as
from evenhand.service.kinds import kind_named
from evenhand.service.running import Running, Service
from evenhand.service.store import queue
from evenhand.service.store.search import Filter

router = APIRouter(prefix="/api/sources/{source}", tags=["Summaries, audits and retraining"])


def csv_reply(rows: Rows, name: str) -> Response:
    write_csv(file := io.BytesIO(), rows)
    return Response(file.getvalue(), media_type="text/csv", headers=saved_as(name))


def _ranking(service: Service, source: str) -> Ranking:
    def views() -> Iterator[bytes]:
        after: str | None = "-1"
        while after is not None:
            with service.store.read() as db:
                page = queue.page(db, source, Filter(status="all"), after=int(after), limit=500)
            yield from (bytes(item.view) for item in page.items)
            after = page.next

    with service.store.read() as db:
        count, tags = sum(queue.totals(db, source).values()), queue.tag_counts(db, source)
    every = sum(map(Counter, tags.values()), Counter[str]())
    # Authors' groups are filters of the queue, which the items themselves do not carry.
    shown = {tag: times for tag, times in every.items() if not tag.startswith("author: ")}
    return Ranking(count, Counter(shown), views())


@router.get("/report.html")
def export_report(service: Running, source: str) -> Response:
    """The standalone report of every item, under the latest summary."""
    target = service.source(source)
    summaries = service.jobs.recent(source=source, name="summary", limit=1)
    panels = [panel for job in summaries if job.result for panel in job.result["panels"]]

    def content() -> Iterator[bytes]:
        with tempfile.TemporaryFile(dir=service.uploads) as file:
            write_page(
                file,
                title=kind_named(target.kind).title,
                subtitle=f"{source}, {datetime.now(UTC):%Y-%m-%d}",
                panels=msgspec.convert(panels, list[Panel]),
                ranking=_ranking(service, source),
                noun=target.kind,
                about=card_panels(service.models.of(target).scorer.card),
            )
            file.seek(0)
            while piece := file.read(MEGABYTE):
                yield piece

    return StreamingResponse(content(), media_type="text/html", headers=saved_as(f"{source}.html"))
