"""Time the whole `threads score` command. Exits with 1 if a floor fails.

python -m benchmarks.threads_speed --data PATH
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.threads import holds
from evenhand.threads import read_threads
from evenhand.threads.branches import outline


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    """The peak of the largest process."""


def score(path: Path, *, status: int = 0) -> Run:
    command = [sys.executable, "-m", "evenhand", "threads", "score", str(path), "--json"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    run = Run(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
    print(f"{path.name}: {run[0]:.2f} s, {run[1]:.1f} s of processor time, {run[2]:.0f} MB")
    return run


def replies_a_second(path: Path) -> float:
    """Replies are the posts under an answer. Questions, answers and remarks are not counted."""
    shapes = map(outline, read_threads(path))
    count = sum(len(branch.replies) for shape in shapes for branch in shape.branches)
    rate = count / score(path).seconds
    print(f"  {count:,} replies, {rate:.0f} a second")
    return rate


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args(argv).data / "threads"
    lines = gzip.decompress((folder / "train.jsonl.gz").read_bytes()).splitlines()
    chain = [{"id": n, "parent": n - 1 if n else None, "text": "Why?"} for n in range(10_000)]
    inputs = {
        "one": lines[:1],
        "tenth": lines[::10],
        "whole": lines,
        "deep": [json.dumps({"posts": chain}).encode()],
    }
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, part in inputs.items():
            (path := Path(scratch, f"{name}.jsonl")).write_bytes(b"\n".join(part))
            runs[name] = score(path, status=2 * (name == "deep"))
    slower, _, larger = (a / b for a, b in zip(runs["whole"], runs["tenth"], strict=True))
    print(f"Ten times the input: {slower:.1f}x the time (at most 11), {larger:.2f}x memory (1.5)")
    replies_a_second(folder / "exports/solana.stackexchange.com.7z")
    rate = replies_a_second(folder / "dev.jsonl.gz")
    quick = holds("Replies a second", rate, floor=150, target=500)
    return int(not (quick and runs["one"].seconds < 2 and slower <= 11 and larger <= 1.5))


if __name__ == "__main__":
    raise SystemExit(main())
