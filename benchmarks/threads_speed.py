"""Time the whole `threads score` command, beside the forest. Exits with 1 if a floor fails.

python -m benchmarks.threads_speed --data PATH
"""

from collections.abc import Sequence
from pathlib import Path

from benchmarks import WORK, parser_for
from benchmarks.threads import holds, published
from benchmarks.timing import EVENHAND, timed
from evenhand.threads import read_threads
from evenhand.threads.model.branches import shape_of


def replies_a_second(path: Path, model: str | Path, name: str) -> float:
    """Replies are the posts under an answer. Questions, answers and remarks are not counted."""
    shapes = map(shape_of, read_threads(path))
    count = sum(len(branch.replies) for shape in shapes for branch in shape.branches)
    cost = timed([*EVENHAND, "threads", "score", path, "--json", "--model", model])
    print(
        f"| `{path.name}` | {name} | {count:,} | {cost.wall:.1f} | {cost.processor:.1f} "
        f"| {count / cost.wall:.0f} |",
        flush=True,
    )
    return count / cost.wall


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    arguments = parser.parse_args(argv)
    folder = arguments.data / "threads"
    forest = published("forest", folder, arguments.work)
    print("| Input | Model | Replies | Seconds | Processor seconds | Replies a second |")
    print("|---|---|---|---|---|---|")
    rate = replies_a_second(folder / "dev.jsonl.gz", "threads", "ours")
    replies_a_second(folder / "dev.jsonl.gz", forest, "forest")
    replies_a_second(folder / "exports/solana.stackexchange.com.7z", "threads", "ours")
    return int(not holds("Replies a second", rate, floor=150, target=500))


if __name__ == "__main__":
    raise SystemExit(main())
