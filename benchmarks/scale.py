"""Score an input and one ten times its size, here and on a cluster of two workers.

python -m benchmarks.scale --data PATH [--kind KIND]...

Exits with 1 if the larger takes over 11 times as long or 1.5 times the memory, or if the cluster's
scores differ.
"""

import itertools
import tempfile
from pathlib import Path

import distributed
import msgspec

from benchmarks import parser_for
from benchmarks.timing import EVENHAND, timed
from evenhand.kind import kind_named
from evenhand.registry import kind_names

INPUTS = {
    "edits": ("edits/histories/Microsoft-*", 800),
    "threads": ("threads/unlabelled.jsonl.gz", 400),
    "reviews": ("reviews/unlabelled-restaurants.jsonl.gz", 500),
}
FILES = 10


def write_files(kind, data, folder):
    """Ten files of records, dealt out in turn so that the first is like the rest."""
    pattern, count = INPUTS[kind]
    records = kind_named(kind).records(sorted(data.glob(pattern)))
    folder.mkdir()
    files = [(folder / f"{number}.jsonl").open("wb") for number in range(FILES)]
    for file, record in zip(itertools.cycle(files), itertools.islice(records, FILES * count)):
        file.write(msgspec.json.encode(record) + b"\n")
    for file in files:
        file.close()
    return FILES * count


def measure(kind, data, work, address):
    count = write_files(kind, data, folder := work / kind)
    score = [*EVENHAND, kind, "score", "--model", kind_named(kind).scorer_type.default_model]
    small = timed([*score, folder / "0.jsonl", "-o", work / "small.html"])
    large = timed([*score, folder, "-o", work / "large.html"])
    here = timed([*score, folder, "-o", work / "here.csv"])
    there = timed([*score, folder, "-o", work / "there.csv", "--cluster", address])
    print(
        f"| {kind} | {count // FILES:,} and {count:,} | {small.wall:.1f} s, {large.wall:.1f} s | "
        f"{small.megabytes:.0f} MB, {large.megabytes:.0f} MB | {here.wall:.1f} s | "
        f"{there.wall:.1f} s | {here.processor / count * 1e6 / 3600:.2f} |",
        flush=True,
    )
    same = (work / "here.csv").read_bytes() == (work / "there.csv").read_bytes()
    return same and large.wall <= 11 * small.wall and large.megabytes <= 1.5 * small.megabytes


def main(argv=None):
    parser = parser_for(__doc__)
    parser.add_argument("--kind", action="append", choices=kind_names())
    options = parser.parse_args(argv)
    print("| Kind | Records | Report | Its memory | CSV | CSV, cluster | Core-hours a million |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    workers = {"n_workers": 2, "threads_per_worker": 1, "env": {"EVENHAND_THREADS": "1"}}
    with (
        distributed.LocalCluster(**workers, dashboard_address=None) as cluster,
        tempfile.TemporaryDirectory() as work,
    ):
        passed = [
            measure(kind, options.data, Path(work), cluster.scheduler_address)
            for kind in options.kind or kind_names()
        ]
    return int(not all(passed))


if __name__ == "__main__":
    raise SystemExit(main())
