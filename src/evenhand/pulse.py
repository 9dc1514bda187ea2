"""A sign of life from long work, by which whoever started it can watch it or give it up."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[], None]] = ContextVar("listener", default=lambda: None)


def beat() -> None:
    """Call it between small pieces of work. It raises if the result is no longer wanted."""
    listener.get()()
