"""Time queue pages over HTTP with a million stored items.

python -m benchmarks.service_queue --data PATH

The items are real edits' evidence, repeated under new ids, ranks and dates. They are stored
without scoring, which would only make the filling slower.
"""

import random
import tempfile
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks import parser_for
from benchmarks.timing import seconds
from evenhand.edits import KIND, EditScorer, read_edits
from evenhand.learning.scorer import batched
from evenhand.service.store import Store, items, queue, sources
from harness.service import Served

FLOOR_MS = 200
AUTHORS = [f"author: {group}" for group in ("anonymous", "newcomer", "veteran", "admin")]
QUERIES = {
    "first page": {},
    "flagged": {"tag": "flagged"},
    "two tags, less a third": {"tag": ["flagged", AUTHORS[0]], "without": "revert"},
    "a common word": {"search": "the"},
    "a common phrase": {"search": '"of the"'},
    "a word that no item has": {"search": "zyzzyva"},
    "eight months, with a word": {"since": "2021-03-17", "until": "2021-11-09", "search": "and"},
    "two large tags that no item shares": {"tag": AUTHORS[:2]},
    "every item excluded": {"without": AUTHORS},
    "a phrase of common words that no item has": {"search": '"the the of of"'},
    "a page near the end": {"after": int((1 - 0.002) * 2**26) << 36},
}


def fill(folder, data, count):
    store, chance = Store(folder), random.Random(0)
    store.migrate()
    with store.write() as db:
        sources.ensure(db, sources.Source("big", "edits"))
        stored = sum(queue.totals(db, "big").values())
    if stored < count:
        edits = islice(read_edits(data / "edits/pan-train.jsonl.gz"), 2000)
        views = [KIND.item(*pair) for pair in EditScorer.load().stream(edits)]
    for numbers in batched(range(stored, count), 5000):
        entries = []
        for number in numbers:
            view = chance.choice(views)
            view = replace(view, id=str(number), rank=view.rank * chance.uniform(0.9, 1))
            day = date(2020, 1, 1) + timedelta(days=number * 2000 // count)
            shown = queue.evidence("big", view, day=day, filters=[chance.choice(AUTHORS)])
            entries.append(items.entry("big", view.id, **shown))
        with store.write() as db:
            items.put(db, entries)
    store.close()


def slowest_ms(served, path, **parameters):
    return 1000 * max(seconds(lambda: served.get(path, **parameters)) for _ in range(5))


def main(argv=None):
    parser = parser_for(__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="A folder that keeps the store between runs.")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        (folder / "data").mkdir(parents=True, exist_ok=True)
        fill(folder / "data", options.data, options.items)
        with Served(folder) as served:
            count = served.get("/api/sources/big")["counts"]["open"]
            times = {
                name: slowest_ms(served, "/api/sources/big/queue", **query)
                for name, query in QUERIES.items()
            }
            times["the counts"] = slowest_ms(served, "/api/sources")
            counts = "/api/sources/big/counts"
            filtered = slowest_ms(served, counts, without=AUTHORS[3])
    print(f"| Query, on {count:,} items | Slowest of five, ms |\n|---|--:|")
    for name, taken in times.items():
        print(f"| {name.capitalize()} | {taken:.0f} |")
    print(f"\nThe counts under a filter that most items pass: {filtered:.0f} ms")
    return int(max(times.values()) >= FLOOR_MS)


if __name__ == "__main__":
    raise SystemExit(main())
