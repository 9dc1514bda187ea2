"""Time the step to the next item in Chromium, for each kind of queue.

python -m benchmarks.web_queue --data PATH

A step runs from the key press to the end of the frame that shows the next item. A key follows
every 60 ms, and every other one is a verdict, so pages are fetched and verdicts stored meanwhile.
"""

import gzip
import json
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks import parser_for
from harness.browser import DESKTOP, chromium
from harness.service import Served, eventually

FLOOR_MS = 100
STEPS = 200
PAUSE_MS = 60
QUEUES = {
    "edits": ("edits/pan-train.jsonl.gz", "d"),
    "threads": ("threads/dev.jsonl.gz", "2"),
    "reviews": ("reviews/unlabelled-restaurants.jsonl.gz", "a"),
}
STOPWATCH = """() => {
    window.steps = [];
    addEventListener("keydown", ({ timeStamp }) => {
        const shown = () => document.querySelector(".detail .item");
        const before = shown();
        const painted = () => window.steps.push(performance.now() - timeStamp);
        const look = () => shown() === before ? requestAnimationFrame(look) : setTimeout(painted);
        requestAnimationFrame(look);
    }, { capture: true });
}"""


def step_times(page, url, verdict_key):
    page.goto("about:blank")
    page.goto(url)
    page.wait_for_selector(".detail .item")
    page.evaluate(STOPWATCH)
    for key in islice(cycle(["j", verdict_key]), STEPS):
        page.keyboard.press(key)
        page.wait_for_timeout(PAUSE_MS)
    eventually(lambda: page.evaluate("steps.length") == STEPS)
    assert page.locator(".place").inner_text().startswith(f"{STEPS + 1} of")
    return page.evaluate("steps")


def main(argv=None):
    parser = parser_for(__doc__)
    parser.add_argument("--keep", type=Path, help="A folder that keeps the store between runs.")
    options, slowest = parser.parse_args(argv), 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        Served(options.keep or Path(scratch)) as served,
        chromium() as browser,
    ):
        page = browser.new_page(viewport=DESKTOP)
        stored = {source["id"] for source in served.get("/api/sources")}
        for kind in QUEUES.keys() - stored:
            with gzip.open(options.data / QUEUES[kind][0]) as lines:
                served.load(kind, map(json.loads, islice(lines, STEPS + 50)), kind=kind)
        print("| Queue | Median | 95th percentile | Slowest |\n|---|---|---|---|")
        for kind, (_, key) in QUEUES.items():
            times = step_times(page, f"{served.url}/#/sources/{kind}/queue?status=all", key)
            slowest = max(slowest, *times)
            figures = statistics.median(times), statistics.quantiles(times, n=20)[-1], max(times)
            print(f"| {kind} |", *(f"{each:.0f} ms |" for each in figures))
    return int(slowest >= FLOOR_MS)


if __name__ == "__main__":
    raise SystemExit(main())
