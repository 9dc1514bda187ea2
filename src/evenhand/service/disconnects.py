"""Whether the client of the request in hand is still there, so that no work is done for nobody."""

import asyncio
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Receive

T = TypeVar("T")


class Client:
    """In its ``with`` block, and in the threads that the block uses, it is the one in hand."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._leaving: asyncio.Task[None] | None = None

    def __enter__(self) -> "Client":
        self._token = _in_hand.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _in_hand.reset(self._token)
        if self._leaving:
            self._leaving.cancel()

    def watch(self) -> asyncio.Task[None]:
        """A task that ends when the client leaves. It discards any of the body that is unread."""

        async def leaving() -> None:
            while (await self._receive())["type"] != "http.disconnect":
                pass

        self._leaving = self._leaving or asyncio.create_task(leaving())
        return self._leaving

    @property
    def has_left(self) -> bool:
        return bool(self._leaving and self._leaving.done())


_in_hand: ContextVar[Client] = ContextVar("client")


def check() -> None:
    """End the request if its client has left. Call it between pieces of work, in any thread."""
    if (client := _in_hand.get(None)) and client.has_left:
        raise ClientDisconnect


async def unless_left(work: Awaitable[T]) -> T:
    """What the work gives. If the client leaves first, it is cancelled and the request ends."""
    future, leaving = asyncio.ensure_future(work), _in_hand.get().watch()
    try:
        await asyncio.wait([future, leaving], return_when=asyncio.FIRST_COMPLETED)
        check()
        return future.result()
    finally:
        future.cancel()
