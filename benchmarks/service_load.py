"""Time scoring over HTTP: alone, with 16 clients, and during an import and a training.

python -m benchmarks.service_load --data PATH

The clients share the machine's cores with the service. Each request is one of 1,800 real edits,
with the whole article before and after it.
"""

import http.client
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, repeat
from pathlib import Path

import msgspec

from benchmarks import parser_for
from evenhand.edits import read_edits
from harness.service import Served, eventually

FLOOR_PER_SECOND, FLOOR_P95_MS = 200, 50
HISTORIES = ("Holy_Grail-1000-1999.xml.7z", "Microsoft-5000-5999.xml.7z")


def client(served, path, bodies, seconds):
    """Each reply's status and time, from one connection that waits for it before asking again."""
    connection = http.client.HTTPConnection(served.url.partition("//")[2])
    replies, until = [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < until:
        connection.request("POST", path, next(bodies))
        reply = connection.getresponse()
        reply.read()
        replies.append((reply.status, 1000 * (time.perf_counter() - started)))
    connection.close()
    return replies


def measure(name, served, bodies, clients, seconds, path="/api/edits/score"):
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(client, served, path, bodies, seconds) for _ in range(clients)]
        replies = [reply for run in runs for reply in run.result()]
    assert {status for status, _ in replies} <= {200, 503}
    times = [taken for status, taken in replies if status == 200]
    rate = len(times) / (time.perf_counter() - started)
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    refused = 1 - len(times) / len(replies)
    print(f"| {name} | {rate:.0f} | {median:.1f} | {p95:.1f} | {refused:.0%} |")
    return rate, p95


def during(name, served, path, files, bodies, seconds):
    uploads = [("input", (file.name, file.read_bytes())) for file in files]
    job = f"/api/jobs/{served.call('POST', path, 202, files=uploads)['id']}"
    eventually(lambda: served.get(job)["progress"])
    _, p95 = measure(f"One client, during {name}", served, bodies, 1, seconds)
    verdicts = repeat(b'{"damaging": true}')
    measure(f"Verdicts, during {name}", served, verdicts, 1, 1, "/api/items/1/verdict")
    assert served.get(job)["status"] == "running", "The job ended too soon to measure beside it."
    served.call("DELETE", job)
    return p95


def main(argv=None):
    parser = parser_for(__doc__)
    parser.add_argument("--seconds", type=float, default=6)
    options = parser.parse_args(argv)
    histories, seconds = options.data / "edits/histories", options.seconds
    pages = (islice(read_edits(histories / name), 1, 901) for name in HISTORIES)
    edits = [edit for pair in zip(*pages, strict=True) for edit in pair]
    print(
        f"Articles of {statistics.mean(len(e.new_text) for e in edits):,.0f} characters on average"
    )
    bodies = cycle([msgspec.json.encode(edit) for edit in edits])
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder)) as served:
        served.load("judged", [{"old_text": "Tea.", "new_text": "Green tea."}])
        client(served, "/api/edits/score", bodies, 2)
        print("| Load | Replies a second | Median, ms | p95, ms | Refused with 503 |")
        print("|---|--:|--:|--:|--:|")
        _, alone = measure("One client", served, bodies, 1, seconds)
        rate, _ = measure("16 clients", served, bodies, 16, seconds)
        measure("200 clients", served, bodies, 200, 3)
        dumps = sorted(histories.glob("Microsoft*"))
        busy = [
            during("an import", served, "/api/imports", dumps, bodies, seconds),
            during("a training", served, "/api/edits/train", dumps, bodies, seconds),
        ]
    return int(rate < FLOOR_PER_SECOND or max(alone, *busy) >= FLOOR_P95_MS)


if __name__ == "__main__":
    raise SystemExit(main())
