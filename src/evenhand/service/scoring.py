"""Score records for requests, off the event loop and with a bounded wait."""

import asyncio
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from evenhand.cores import cores
from evenhand.service.refusals import Busy

T = TypeVar("T")

MOST_WAITING = 48


class Scoring:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(max(2, cores()), thread_name_prefix="scoring")
        self._waiting = 0

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Any short piece of model work."""
        self._check_room()
        return await self._turn(function, *arguments)

    async def in_turns(self, work: Generator[None, None, T]) -> T:
        """Longer work, which yields to let other requests go first, and returns its result."""

        def turn() -> list[T]:
            try:
                next(work)
            except StopIteration as end:
                return [end.value]
            return []

        self._check_room()
        while not (done := await self._turn(turn)):
            pass
        return done[0]

    def _check_room(self) -> None:
        if self._waiting >= MOST_WAITING:
            raise Busy("Too many requests are waiting to be scored. Try again in a moment.")

    async def _turn(self, function: Callable[..., T], *arguments: Any) -> T:
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(function, *arguments))
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
