"""The model-written samples that the demo shows."""

from pathlib import Path

from sqlalchemy import update

import evenhand
from evenhand.service.importing import import_files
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
        import_files(work, source=source, inputs=[FOLDER / f"{source.kind}.jsonl"], options={})
    # The sample holds the reverts of its damage, which would leave nothing to patrol.
    with work.store.write() as db:
        db.execute(update(items).filter_by(source=SOURCES[0].id).values(closed=None))
