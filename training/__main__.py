"""Retrain the encoders, refit every shipped model, and recheck the floors.

python -m training --data PATH [--work FOLDER] [--heads-only] [KIND]...

Run it again to resume. It exits with 1 if a floor of accuracy or fairness is missed.
"""

import argparse
import subprocess
import sys
from pathlib import Path

KINDS = ("edits", "threads", "reviews")


def recipe(kind: str, work: Path, *, heads_only: bool) -> list[list[object]]:
    if kind == "edits" or heads_only:
        return [[f"training.{kind}.fit"]]
    trained = ["--work", work / kind]
    return [[f"training.{kind}.encoder", *trained], [f"training.{kind}.fit", *trained]]


def checks(kind: str, work: Path) -> list[list[object]]:
    left_out = work / "reviews" / "left-out.onnx"
    options = {
        "edits": ["--refit"],
        "threads": ["--work", work / "baselines"],
        "reviews": ["--left-out", left_out.with_suffix("")] if left_out.exists() else [],
    }
    return [[f"benchmarks.{kind}", *options[kind]], ["benchmarks.audit", "--only", kind]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"by default, {', '.join(KINDS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--heads-only", action="store_true", help="keep the shipped encoders")
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"no such kind: {', '.join(sorted(unknown))}")

    def run(step: list[object]) -> int:
        """In a process of its own, since a process keeps the encoder that it first loaded."""
        print(f"== {step[0]}", flush=True)
        return subprocess.call([sys.executable, "-m", *map(str, step), "--data", options.data])

    missed = []
    for kind in options.kinds or KINDS:
        if any(map(run, recipe(kind, options.work, heads_only=options.heads_only))):
            return 2
        missed += [step[0] for step in checks(kind, options.work) if run(step)]
    subprocess.check_call([sys.executable, "-m", "docs.generate"])
    print(f"Missed a floor: {missed}" if missed else "Every floor is met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
