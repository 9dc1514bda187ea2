"""Time a standalone report of 100,000 items in Chromium.

python -m benchmarks.web_report --data PATH

The items are 1,000 real edits' evidence, repeated under new ids and ranks.
"""

import random
import tempfile
import time
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks import parser_for
from evenhand.edits import KIND, EditScorer, read_edits
from evenhand.evidence import Tag
from evenhand.reports.page import ranked, write_page
from harness.browser import DESKTOP, chromium

FLOOR_SECONDS = 3
"""To open it."""


def write(path, data, count):
    edits = islice(read_edits(data / "edits/pan-train.jsonl.gz"), 1000)
    chance, summary, views = random.Random(0), KIND.summary(), []
    for pair in EditScorer.load().stream(edits):
        summary.add(*pair)
        views.append(KIND.item(*pair))

    def items():
        # Fresh ranks keep the copies of an edit apart, where they compress no better than others.
        for number in range(count - 1):
            yield replace(chance.choice(views), id=str(number), rank=chance.random())
        yield replace(views[0], title="Zyzzyva", rank=0, tags=[Tag("rare")])

    with path.open("wb") as file, ranked(items()) as ranking:
        write_page(file, title=KIND.title, panels=summary.panels(), ranking=ranking, noun="edits")


def main(argv=None):
    parser = parser_for(__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        page = browser.new_page(viewport=DESKTOP)
        write(report := Path(scratch, "report.html"), options.data, options.items)
        print(f"| {options.items:,} items, {report.stat().st_size / 1e6:.0f} MB | Time |")
        print("|---|---|")

        def timed(name, act, status):
            started = time.perf_counter()
            act()
            page.wait_for_function(
                "text => document.getElementById('status').textContent.startsWith(text)", arg=status
            )
            print(f"| {name.capitalize()} | {(seconds := time.perf_counter() - started):.2f} s |")
            return seconds

        menu, search = page.locator("#tag"), page.locator("#search")
        opening = timed("open it", lambda: page.goto(report.as_uri()), "Showing 30")
        timed("show more", lambda: page.dispatch_event("#more", "click"), "Showing 60")
        timed("filter by a common tag", lambda: menu.select_option("flagged"), "Showing 30")
        timed("filter by the last item's tag", lambda: menu.select_option("rare"), "Showing 1 ")
        menu.select_option("")
        timed("search for a common word", lambda: search.fill("school"), "The first 30")
        timed("search for the last item", lambda: search.fill("zyzzyva"), "1 found")
    return int(opening >= FLOOR_SECONDS)


if __name__ == "__main__":
    raise SystemExit(main())
