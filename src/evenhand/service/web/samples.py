"""The model-written samples that the demo shows."""

from pathlib import Path

import evenhand
from evenhand.service.importing import import_files
from evenhand.service.store.sources import Source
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
