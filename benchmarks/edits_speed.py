"""Time `edits score` on history dumps beside revscoring. Exits with 1 if a floor is missed.

python -m benchmarks.edits_speed --data PATH [--peer-python PYTHON]
"""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks import parser_for
from benchmarks.timing import EVENHAND, seconds, timed
from evenhand.edits import Edit, EditScorer, read_edits

SCORE = (*EVENHAND, "edits", "score", "--json")
PEER = Path(__file__).with_name("edits_peer.py")
PEER_READS_ONE_IN = 500


def write(path: Path, edits: Sequence[Edit]) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(edits))
    return path


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def beside_revscoring(python: str, sample: Path, size: int, rates: Sequence[float]) -> bool:
    printed = subprocess.run([python, PEER, sample], check=True, stdout=subprocess.PIPE).stdout
    wall, processor = (size / float(each) for each in printed.split()[-2:])
    row(f"revscoring on {size} of them, edits a second", f"{wall:.1f}", "")
    row("Times as fast as revscoring", f"{rates[0] / wall:.0f}", "floor 60, target 150")
    row("The same, in processor time", f"{rates[1] / processor:.0f}", "")
    return rates[0] / wall >= 60


def flood_beside_prose(page: Edit) -> bool:
    scorer, times = EditScorer.load(), []
    for text in ("ha" * 20_000, page.new_text[:40_000]):
        edits = [replace(page, old_text="A short page.", new_text=f"A short page. {text}")] * 50
        times.append(min(seconds(lambda edits=edits: scorer.score(edits)) for _ in range(9)) * 20)
    row('40,000 characters of "hahaha"', f"{times[0]:.1f} ms", f"an article's {times[1]:.1f} ms")
    return times[0] <= times[1]


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--peer-python", help="has revscoring and editquality")
    options = parser.parse_args(argv)
    histories, sample, count = options.data / "edits" / "histories", [], 0
    for count, edit in enumerate(read_edits(histories), 1):
        if count % PEER_READS_ONE_IN == 0:
            sample.append(edit)
    cost = timed([*SCORE, histories])
    rates = count / cost.wall, count / cost.processor
    print("| Figure | Value | Goal |\n|---|---|---|")
    row(f"The histories' {count:,} edits, edits a second", f"{rates[0]:,.0f}", "")
    row("Peak memory, with Anarchism among them", f"{cost.megabytes:.0f} MB", "under 1,000 MB")
    longest = max(sample, key=lambda edit: len(edit.new_text))
    passed = [cost.megabytes < 1000, flood_beside_prose(longest)]
    with tempfile.TemporaryDirectory() as folder:
        cold = timed([*SCORE, write(Path(folder, "one.jsonl"), [longest])]).wall
        row("One edit from a cold start", f"{cold:.2f} s", "under 2 s")
        passed.append(cold < 2)
        if options.peer_python:
            path = write(Path(folder, "sample.jsonl"), sample)
            passed.append(beside_revscoring(options.peer_python, path, len(sample), rates))
        else:
            print("revscoring was not timed: give --peer-python.")
    return int(not all(passed))


if __name__ == "__main__":
    raise SystemExit(main())
