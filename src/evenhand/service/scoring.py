"""Score records for requests, off the event loop and with a bounded wait."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from evenhand.cores import cores
from evenhand.learning.scorer import Scorer, batched
from evenhand.service.refusals import Busy

T = TypeVar("T")

MOST_WAITING = 48
_RECORDS_A_TURN = 8


class Scoring:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(max(2, cores()), thread_name_prefix="scoring")
        self._waiting = 0

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Any short piece of model work."""
        self._check_room()
        return await self._turn(function, *arguments)

    async def score(self, scorer: Scorer[Any, Any], records: Sequence[Any]) -> list[Any]:
        """A long request takes turns with the others, so that a lone record never waits for it."""
        self._check_room()
        scores = []
        for batch in batched(records, _RECORDS_A_TURN):
            scores += await self._turn(scorer.score, batch)
        return scores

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
