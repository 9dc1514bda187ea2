"""Time `edits score` on history dumps beside revscoring. Exits with 1 if a floor is missed.

python -m benchmarks.edits_speed --data PATH [--peer-python PYTHON]
"""

import argparse
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks.timing import EVENHAND, seconds, timed
from evenhand.edits import Edit, EditScorer, read_edits

SCORE = (*EVENHAND, "edits", "score", "--json")
PEER = Path(__file__).with_name("edits_peer.py")
PEER_READS_ONE_IN = 500


def write(path: Path, edits: Sequence[Edit]) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(edits))
    return path


def beside_revscoring(python: str, sample: Path, size: int, rates: Sequence[float]) -> bool:
    printed = subprocess.run([python, PEER, sample], check=True, stdout=subprocess.PIPE).stdout
    theirs = [size / float(each) for each in printed.split()[-2:]]
    print(
        f"revscoring, {size} of those edits: {theirs[0]:.1f} a second, {theirs[1]:.1f} a processor "
        f"second. We are {rates[0] / theirs[0]:.0f}x as fast (floor 60, target 150), and "
        f"{rates[1] / theirs[1]:.0f}x for each core."
    )
    return rates[0] / theirs[0] >= 60


def flood_beside_prose(page: Edit) -> bool:
    scorer, times = EditScorer.load(), []
    for text in ("ha" * 20_000, page.new_text[:40_000]):
        edits = [replace(page, old_text="A short page.", new_text=f"A short page. {text}")] * 50
        times.append(min(seconds(lambda edits=edits: scorer.score(edits)) for _ in range(3)) * 20)
    print(f'40,000 characters of "hahaha": {times[0]:.1f} ms; of an article: {times[1]:.1f} ms')
    return times[0] <= times[1]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer-python", help="has revscoring and editquality")
    options = parser.parse_args(argv)
    histories, sample, count = options.data / "edits" / "histories", [], 0
    for count, edit in enumerate(read_edits(histories), 1):
        if count % PEER_READS_ONE_IN == 0:
            sample.append(edit)
    cost = timed([*SCORE, histories])
    rates = count / cost.wall, count / cost.processor
    print(
        f"{count:,} edits in {cost.wall:.1f} s: {rates[0]:,.0f} a second, {rates[1]:,.0f} a "
        f"processor second, {cost.megabytes:.0f} MB (limit 1,000)",
        flush=True,
    )
    longest = max(sample, key=lambda edit: len(edit.new_text))
    passed = [cost.megabytes < 1000, flood_beside_prose(longest)]
    with tempfile.TemporaryDirectory() as folder:
        cold = timed([*SCORE, write(Path(folder, "one.jsonl"), [longest])]).wall
        print(f"One edit from a cold start: {cold:.2f} s (limit 2)", flush=True)
        passed.append(cold < 2)
        if options.peer_python:
            path = write(Path(folder, "sample.jsonl"), sample)
            passed.append(beside_revscoring(options.peer_python, path, len(sample), rates))
        else:
            print("revscoring was not timed: give --peer-python.")
    return int(not all(passed))


if __name__ == "__main__":
    raise SystemExit(main())
