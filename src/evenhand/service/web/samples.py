"""The model-written samples that the demo shows."""

from pathlib import Path

from sqlalchemy import update

import evenhand
from evenhand.service.importing import imported
from evenhand.service.store.sources import Source
from evenhand.service.store.tables import items
from evenhand.service.worker import Work

FOLDER = Path(evenhand.__file__).parent / "samples"
SOURCES = (
    Source("sample-wiki", "edits"),
    Source("sample-forum", "threads"),
    Source("sample-reviews", "reviews"),
)


def import_samples(work: Work) -> None:
    for source in SOURCES:
        with imported(work, source, [FOLDER / f"{source.kind}.jsonl"], {}) as (db, _):
            # The sample holds the reverts of its damage, which would leave nothing to patrol.
            db.execute(
                update(items).filter_by(source=source.id, closed="reverted").values(closed=None)
            )
