"""Kill the service 20 times with SIGKILL while a real wiki, a forum and stewards keep it busy.

python -m benchmarks.service_kills
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import kills
from harness.mediawiki import MediaWiki


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="Not read: the load is made up as it goes.")
    parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder, MediaWiki(Path(folder)) as wiki:
        found = kills.run(Path(folder, "service"), wiki, kills=20)
    print(f"| After {found['kills']} kills | All | Faults |\n|---|--:|--:|")
    for name, fault in (("verdicts", "lost"), ("changes", "skipped"), ("nudges", "repeated")):
        print(f"| {name.capitalize()} | {found[name]:,} | {found[f'{name} {fault}']} {fault} |")
    print(f"\nNudges of unknown fate, left for a person: {found['nudges left for a person']}.")
    return int(any(found[name] for name in ("verdicts lost", "changes skipped", "nudges repeated")))


if __name__ == "__main__":
    sys.exit(main())
