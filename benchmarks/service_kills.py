"""Kill the service 20 times with SIGKILL while a real wiki, a forum and stewards keep it busy.

python -m benchmarks.service_kills
"""

import tempfile
from pathlib import Path

from benchmarks import parser_for
from harness import kills
from harness.mediawiki import MediaWiki


def main(argv=None):
    parser_for(__doc__, needs_data=False).parse_args(argv)
    with tempfile.TemporaryDirectory() as folder, MediaWiki(Path(folder)) as wiki:
        found = kills.run(Path(folder, "service"), wiki, kills=20)
    print(f"| After {found['kills']} kills | All | Faults |\n|---|--:|--:|")
    for name, fault in (("verdicts", "lost"), ("changes", "skipped"), ("nudges", "repeated")):
        print(f"| {name.capitalize()} | {found[name]:,} | {found[f'{name} {fault}']} {fault} |")
    print(f"\nNudges of unknown fate, left for a person: {found['nudges left for a person']}.")
    return int(any(found[name] for name in ("verdicts lost", "changes skipped", "nudges repeated")))


if __name__ == "__main__":
    raise SystemExit(main())
