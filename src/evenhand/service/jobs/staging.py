"""An export on its way into a source: its records wait on disk, and each finds its item."""

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Row

from evenhand.batch.run import greatest
from evenhand.files.dates import utc
from evenhand.files.log import ReadLog
from evenhand.identity import Identity, pair_up, repeats, withheld
from evenhand.kind import Kind
from evenhand.service.store import items

_ID_CHARACTERS = 12


class StagedImport:
    """Read it, place it among the source's items, then score its records and stage their rows."""

    def __init__(self, waiting: sqlite3.Connection, kind: Kind[Any, Any]) -> None:
        self._db, self._kind = waiting, kind
        waiting.execute("CREATE TABLE records (place INTEGER PRIMARY KEY, record BLOB)")
        waiting.execute("CREATE TABLE entries (rank REAL, entry BLOB)")
        waiting.execute("CREATE INDEX by_rank ON entries (rank DESC)")
        self._found: list[Identity] = []
        self._files: list[int] = []
        self._ids: dict[int, str] = {}
        """The id of each record's item, by the record's place."""
        self._origins: dict[str, tuple[str | None, int]] = {}
        """For each item, the id that its file gave it, and its place among the source's rows."""
        self.newest: datetime | None = None
        self.gone: dict[str, str] = {}
        """The stored items that the export takes away, each with its way of ``tracking.GONE``."""

    def __len__(self) -> int:
        return len(self._ids or self._found)

    def reading(self, records: Iterable[Any], log: ReadLog) -> Iterator[None]:
        """Take in what a reader gives, pausing after each record."""
        numbered = 0
        for place, record in enumerate(records):
            made_up, numbered = log.numbered > numbered, log.numbered
            given = None if made_up else record.id
            self._found.append(replace(self._kind.identity(record), id=given))
            self._files.append(log.formats.total())
            moment = self._kind.active(record)
            self.newest = greatest([self.newest, moment and utc(moment)])
            self._db.execute("INSERT INTO records VALUES (?, ?)", (place, items.pack(record)))
            yield

    def place_among(self, stored: Iterable[Row[Any]], log: ReadLog) -> None:
        """A record that is a stored item takes its id. Any other gets an id that no item has."""
        rows = sorted((row.sequence, row.id, self._identity_of(row)) for row in stored)
        known_ids, known = [row[1] for row in rows], [row[2] for row in rows]
        first = rows[-1][0] + 1 if rows else 0
        twice = repeats(self._found, self._files)
        log.count("record(s) given twice, and stored once", len(twice))
        places = [place for place in range(len(self._found)) if place not in twice]
        found = [self._found[place] for place in places]
        pairs, taken, endings = pair_up(known, found), set(known_ids), dict[str, Iterator[int]]()
        for at, (place, new) in enumerate(zip(places, found, strict=True)):
            if at in pairs:
                id_ = known_ids[pairs[at]]
            else:
                id_ = stem = new.id or new.whole[:_ID_CHARACTERS]
                while id_ in taken:
                    id_ = f"{stem}~{next(endings.setdefault(stem, count(2)))}"
                taken.add(id_)
                if new.id not in (None, id_):
                    log.count("record(s) with the id of another, and so given an ending")
            self._ids[place], self._origins[id_] = id_, (new.id, first + place)
        log.count("record(s) already in the queue", len(pairs))
        edited = sum(found[at].opening != known[old].opening for at, old in pairs.items())
        log.count("stored item(s) whose text is replaced by the export's", edited)
        private = {known_ids[at] for at in withheld(known, log.private)} - self._origins.keys()
        self.gone = dict.fromkeys(private, "hidden")
        log.count("stored item(s) marked private since: text dropped", len(private))

    def find_rejoined(self, parts: Iterable[Row[Any]], log: ReadLog) -> None:
        """Once placed. Left alone, such a part would wait for ever beside its answered self."""
        if not (taken_back := self._kind.taken_back):
            return
        lacking: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for row in parts:
            if self._is_left_over(row):
                part = items.unpack(row.record, self._kind.record_type)
                lacking[row.id.split("/")[0]][row.id] = part
        rejoined: set[str] = set()
        for record in self.records() if lacking else ():
            rejoined.update(taken_back(record, lacking.get(record.id.split("/")[0], {})))
        self.gone |= dict.fromkeys(rejoined, "rejoined")
        log.count("stored question(s) are part of their thread again", len(rejoined))

    def _is_left_over(self, row: Row[Any]) -> bool:
        return row.id not in self._origins and row.id not in self.gone

    def _identity_of(self, row: Row[Any]) -> Identity:
        record = items.unpack(row.record, self._kind.record_type)
        return replace(self._kind.identity(record), id=row.given_id)

    def add_the_rest(self, stored: Iterable[Row[Any]]) -> None:
        """Have the stored items that the export lacks scored again with it."""
        for place, row in enumerate(stored, len(self._found)):
            if self._is_left_over(row):
                self._db.execute("INSERT INTO records VALUES (?, ?)", (place, row.record))
                self._ids[place], self._origins[row.id] = row.id, (row.given_id, row.sequence)

    def records(self) -> Iterator[Any]:
        """In the order read, each under its item's id."""
        for place, id_ in self._ids.items():
            [[packed]] = self._db.execute("SELECT record FROM records WHERE place = ?", (place,))
            yield replace(items.unpack(packed, self._kind.record_type), id=id_)

    def stage(self, entry: dict[str, Any]) -> None:
        given_id, sequence = self._origins[entry["id"]]
        row = pickle.dumps(entry | {"given_id": given_id, "sequence": sequence})
        self._db.execute("INSERT INTO entries VALUES (?, ?)", (entry["rank"], row))

    def staged(self) -> Iterator[dict[str, Any]]:
        """Highest rank first, as the store takes them fastest."""
        for [row] in self._db.execute("SELECT entry FROM entries ORDER BY rank DESC, rowid"):
            yield pickle.loads(row)
