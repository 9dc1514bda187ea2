"""The model-written samples that the demo shows."""

from sqlalchemy import update

from evenhand.registry import sample_of
from evenhand.service.jobs.importing import imported
from evenhand.service.jobs.worker import Work
from evenhand.service.store.sources import Source
from evenhand.service.store.tables import items

SOURCES = (
    Source("sample-wiki", "edits"),
    Source("sample-forum", "threads"),
    Source("sample-reviews", "reviews"),
)


def import_samples(work: Work) -> None:
    for source in SOURCES:
        with imported(work, source, [sample_of(source.kind)], {}) as (db, _):
            # The sample holds the reverts of its damage, which would leave nothing to patrol.
            db.execute(
                update(items).filter_by(source=source.id, closed="reverted").values(closed=None)
            )
