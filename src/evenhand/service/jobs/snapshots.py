"""What is made from a whole source takes a while, and the source goes on changing meanwhile."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import Connection

from evenhand.service.refusals import Conflict
from evenhand.service.store import Store, items, scrub
from evenhand.service.store.sources import Source

T = TypeVar("T")
_ATTEMPTS = 5


class Snapshot(Store):
    """The store as one read transaction sees it, however often it is read."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    @contextmanager
    def read(self) -> Iterator[Connection]:
        yield self._db


def basis(db: Connection, source: Source, model: str) -> str:
    """Names the items, scores, verdicts and model in use. A result on another basis is stale."""
    return f"{items.revision(db, source.id)} {model}"


def without_hidden_text(
    store: Store,
    source: Source,
    make: Callable[[], T],
    keep: Callable[[Connection, T], None] | None = None,
) -> T:
    """Make something that quotes the source, and start over if its site hides text meanwhile.

    ``keep`` stores it in the transaction that checks this, so no later hiding can miss it.
    """
    for _ in range(_ATTEMPTS):
        with store.read() as db:
            before = scrub.drops(db, source.id)
        made = make()
        with store.write() if keep else store.read() as db:
            if scrub.drops(db, source.id) == before:
                if keep:
                    keep(db, made)
                return made
    raise Conflict(
        f"The site hid or replaced text during each of {_ATTEMPTS} attempts, and the result could "
        "have quoted it. Try again when the site is quieter."
    )
