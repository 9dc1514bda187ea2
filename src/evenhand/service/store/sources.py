"""Sources: each is a followed site, or a name that exports are imported under."""

import time

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from evenhand.registry import KINDS_VARIABLE, kind_names
from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.store import scrub
from evenhand.service.store.database import Store
from evenhand.service.store.tables import items, jobs, notes, sources

_REMOVED_AT_ONCE = 500


class Source(Struct, frozen=True):
    id: str
    kind: str
    type: str = "import"
    """Or a feature's word for the site that it follows, such as "wiki"."""
    url: str | None = None

    @property
    def error(self) -> str | None:
        """Why it cannot be used. It can still be listed and removed."""
        if self.kind in kind_names():
            return None
        return (
            f'"{self.id}" holds {self.kind}, and no such kind is installed. Start the service '
            f"with its package in {KINDS_VARIABLE}, or remove the source."
        )


_ALL = select(sources.c.id, sources.c.kind, sources.c.type, sources.c.url)


def every(db: Connection) -> list[Source]:
    return [Source(*row) for row in db.execute(_ALL.order_by(sources.c.created))]


def usable(db: Connection) -> list[Source]:
    return [source for source in every(db) if not source.error]


def find(db: Connection, name: str) -> Source | None:
    row = db.execute(_ALL.where(sources.c.id == name)).first()
    return Source(*row) if row else None


def get(db: Connection, name: str, *, any_kind: bool = False) -> Source:
    if (source := find(db, name)) is None:
        names = ", ".join(each.id for each in every(db)) or "none yet"
        raise NotFound(f'There is no source "{name[:80]}". The sources are: {names}.')
    if source.error and not any_kind:
        raise Conflict(source.error)
    return source


def check(db: Connection, source: Source) -> None:
    """A name cannot pass to another kind or type of source, whose ids would clash with its own."""
    known = find(db, source.id)
    if known and (known.kind, known.type) != (source.kind, source.type):
        raise Conflict(
            f'The source "{source.id}" already holds {known.kind} from '
            f"{known.url or 'imports'}. Give this one another name."
        )


def ensure(db: Connection, source: Source) -> None:
    """Add the source if it is new, or note its new address."""
    check(db, source)
    row = insert(sources).values(asdict(source))
    db.execute(row.on_conflict_do_update(["id"], set_={"url": source.url}))


def remove(store: Store, name: str) -> None:
    """Its items go a few at a time, so that other sources' verdicts never wait for a large one."""
    some = select(items.c.key).where(items.c.source == name).limit(_REMOVED_AT_ONCE)
    while True:
        with store.write() as db:
            if not db.execute(delete(items).where(items.c.key.in_(some))).rowcount:
                db.execute(delete(sources).where(sources.c.id == name))
                db.execute(delete(jobs).where(jobs.c.source == name))
                # LIKE ignores case, and would take the notes of "cafe" with those of "Cafe".
                own = func.instr(notes.c.name, f"{name}:") == 1
                db.execute(delete(notes).where(own))
                scrub.ask(db)
                return
        time.sleep(0.01)
