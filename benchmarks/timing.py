"""Clocks for the benchmarks."""

import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

EVENHAND = (sys.executable, "-m", "evenhand")


class Cost(NamedTuple):
    wall: float
    processor: float
    """Seconds of processor time, in the command and its workers."""
    megabytes: float
    """The peak memory of its largest process."""


def timed(command):
    """Run a command to its end, which must be a success."""
    # A child's peak counts its parent's memory at the fork, so a small process goes between us.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        measured = [sys.executable, "-S", "-c", _MEASURE, peak.name, *map(str, command)]
        if subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=errors).returncode:
            errors.seek(0)
            raise RuntimeError(errors.read())
        return Cost(*map(float, peak.read().split()))


_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    wall, unit = time.perf_counter() - start, 2**20 if sys.platform == "darwin" else 2**10
    print(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / unit, file=file)
sys.exit(status != 0)
"""


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
