"""Time the whole `threads score` command, beside the forest's own job and another checkout.

python -m benchmarks.threads_speed --data PATH [--against CHECKOUT] [--inputs NAME...] [--runs N]

The target is twice the forest's speed. The floor is the speed of the checkout, if one is given.
Exits with 1 if that fails.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks import WORK, parser_for
from benchmarks.threads import holds, published
from benchmarks.threads_forest import unsplit
from benchmarks.timing import EVENHAND, timed

INPUTS = {
    "dev": "dev.jsonl.gz",
    "turns": "turns",
    "thunderbird": "support/thunderbird.jsonl.gz",
    "solana": "exports/solana.stackexchange.com.7z",
    "unlabelled": "unlabelled.jsonl.gz",
}


def race(path: Path, commands: Mapping[str, Sequence[object]], runs: int) -> dict[str, float]:
    """Each command's best time in seconds. They take turns, so that a busy spell slows all."""
    posts = sum(len(thread.posts) for thread in unsplit(path))
    rounds = [[timed([*command, path]) for command in commands.values()] for _ in range(runs)]
    best = dict(zip(commands, map(min, zip(*rounds, strict=True)), strict=True))
    for name, cost in best.items():
        print(
            f"| `{path.name}` | {name} | {posts:,} | {cost.wall:.1f} | {cost.processor:.1f} "
            f"| {posts / cost.wall:,.0f} |",
            flush=True,
        )
    return {name: cost.wall for name, cost in best.items()}


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--against", type=Path, help="another checkout, run with these packages")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--runs", type=int, choices=range(1, 10), default=1)
    arguments = parser.parse_args(argv)
    folder, score = arguments.data / "threads", [*EVENHAND, "threads", "score", "--json"]
    commands = {"ours": score}
    if arguments.against:
        # Without the package there, Python would quietly find the installed one.
        if not ((source := arguments.against.resolve() / "src") / "evenhand").is_dir():
            parser.error(f"{arguments.against} is no checkout: it has no src/evenhand")
        commands["other checkout"] = ["env", f"PYTHONPATH={source}", *score]
    forest = published("forest", folder, arguments.work)
    commands["forest"] = [sys.executable, "-m", "benchmarks.threads_forest", forest]
    print("| Input | Model | Posts | Seconds | Processor seconds | Posts a second |")
    print("|---|---|---|---|---|---|")
    times = {
        name: race(folder / INPUTS[name], commands, arguments.runs) for name in arguments.inputs
    }
    met = []
    for name, seconds in times.items():
        holds(f"{name}: times the forest's speed", seconds["forest"] / seconds["ours"], target=2)
        if other := seconds.get("other checkout"):
            met.append(holds(f"{name}: times the other's speed", other / seconds["ours"], floor=1))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
