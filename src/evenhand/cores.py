"""How many processor cores this process should use."""

import os

THREADS_VARIABLE = "EVENHAND_THREADS"


def cores() -> int:
    """``EVENHAND_THREADS`` if it is set, or else every core that this process may run on."""
    if (asked := os.environ.get(THREADS_VARIABLE, "")).isdecimal() and int(asked):
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
