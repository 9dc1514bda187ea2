"""Every figure in the docs. Each module with a ``main`` is a command, and takes ``--data``."""

import argparse
from pathlib import Path

WORK = Path("build/benchmarks")


def parser_for(description: str | None, *, needs_data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    about = "the folder of the public data sets" if needs_data else "not read"
    parser.add_argument("--data", type=Path, required=needs_data, help=about)
    return parser
