import json
from xml.sax.saxutils import escape

import pytest

from evenhand.registry import sample_of


@pytest.fixture
def shards(tmp_path):
    """Writes a folder of JSON Lines files, each a copy of a kind's sample with new ids."""

    def write(kind, count, *, copies=1):
        folder = tmp_path / kind
        folder.mkdir()
        with open(sample_of(kind), encoding="utf-8") as file:
            records = [json.loads(line) for line in file]
        for shard in range(count):
            lines = (
                json.dumps(record | {"id": f"{shard}-{copy}-{at}"})
                for copy in range(copies)
                for at, record in enumerate(records[shard % 3 :])
            )
            (folder / f"part-{shard}.jsonl").write_text("\n".join(lines))
        return folder

    return write


@pytest.fixture
def histories(tmp_path):
    """A folder of exports, in which two pages each go on from one file into the next."""
    folder = tmp_path / "histories"
    folder.mkdir()
    for file, (page, first) in enumerate([("Tea", 0), ("Tea", 5), ("Oak", 0), ("Oak", 5)]):
        revisions = "".join(
            f"<revision><id>{file}{at}</id><timestamp>2026-01-{at + 10}T09:00:00Z</timestamp><text>"
            + escape(" ".join(f"{page} was sold at {day} markets." for day in range(at + 1)))
            + "</text></revision>"
            for at in range(first, first + 5)
        )
        text = f"<mediawiki><page><title>{page}</title><ns>0</ns>{revisions}</page></mediawiki>"
        (folder / f"dump-{file}.xml").write_text(text)
    (folder / "notes.txt").write_text("Fetched on Monday.")
    return folder
