"""Score records for requests, off the event loop and with a bounded wait."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from evenhand.cores import cores
from evenhand.service import disconnects
from evenhand.service.refusals import Busy
from evenhand.text.encoder import pulse

T = TypeVar("T")

MOST_WAITING = 48
TURN_BYTES = 16 * 1024
"""A turn with more text than this is a long one, as is a review near the limit of its size."""


class _Lane:
    def __init__(self, name: str) -> None:
        self.threads = ThreadPoolExecutor(max(2, cores()), thread_name_prefix=name)
        self.waiting = 0

    def check_room(self) -> None:
        if self.waiting >= MOST_WAITING:
            raise Busy("Too many requests are waiting to be scored. Try again in a moment.")


class Scoring:
    """Long turns have threads of their own, so that no short one waits behind them.

    When a request's client leaves, its waiting turn is dropped and its running one is given up.
    """

    def __init__(self) -> None:
        self._short, self._long = _Lane("scoring"), _Lane("long-scoring")
        self._beats: dict[int, float] = {}
        """When each thread that is at work last showed a sign of life."""

    async def run(self, function: Callable[[], T]) -> T:
        """Any short piece of model work."""
        self._short.check_room()
        return await self._turn(self._short, function)

    async def in_turns(self, work: Generator[int, None, T], size: int) -> T:
        """Longer work, which yields to let other requests go first, and returns its result.

        ``size`` is the bytes of text in its first turn, and it yields those of each next one.
        """

        def turn() -> int | tuple[T]:
            try:
                return next(work)
            except StopIteration as end:
                return (end.value,)

        self._lane(size).check_room()
        step: int | tuple[T] = size
        while isinstance(step, int):
            step = await self._turn(self._lane(step), turn)
        return step[0]

    def silent_seconds(self) -> float:
        """The longest that a running turn has gone without getting further."""
        now = time.monotonic()
        return now - min(self._beats.copy().values(), default=now)

    def _lane(self, size: int) -> _Lane:
        return self._long if size > TURN_BYTES else self._short

    async def _turn(self, lane: _Lane, function: Callable[[], T]) -> T:
        lane.waiting += 1
        try:
            started = lane.threads.submit(contextvars.copy_context().run, self._watched, function)
            return await disconnects.unless_left(asyncio.wrap_future(started))
        finally:
            lane.waiting -= 1

    def _watched(self, function: Callable[[], T]) -> T:
        thread = threading.get_ident()

        def beat() -> None:
            disconnects.check()
            self._beats[thread] = time.monotonic()

        pulse.set(beat)
        try:
            beat()
            return function()
        finally:
            self._beats.pop(thread, None)

    def close(self) -> None:
        for lane in (self._short, self._long):
            lane.threads.shutdown(wait=False, cancel_futures=True)
