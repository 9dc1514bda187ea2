"""Items get versions, each person's verdicts stand apart, and a verdict outranks a score."""

import re
from typing import Any

import msgspec
from alembic import op
from sqlalchemy import Connection, Row, text

from evenhand.identity import digest, folded
from evenhand.kind import kind_named
from evenhand.service import item_rows, judging
from evenhand.service.store.sources import Source

revision = "0003"
down_revision = "0002"

_MADE_UP = re.compile(r"[0-9a-f]{12}(-\d+)?")
_WITH_ENDING = re.compile(r"(.+)-[0-9a-f]{12}")
_INDEX = """
    INSERT INTO search (rowid, terms) VALUES (new.position, new.terms);
    INSERT INTO counts SELECT new.source, new.status, value, 1 FROM json_each(new.tags) WHERE true
    ON CONFLICT DO UPDATE SET items = items + 1;
"""
_UNINDEX = """
    INSERT INTO search (search, rowid, terms) VALUES ('delete', old.position, old.terms);
    UPDATE counts SET items = items - 1 WHERE source = old.source AND status = old.status
    AND tag IN (SELECT value FROM json_each(old.tags));
"""
_REVISE = "UPDATE sources SET revision = revision + 1 WHERE id = {}.source;"
_RESHAPE = (
    "DROP TRIGGER item_added",
    "DROP TRIGGER item_removed",
    "DROP TRIGGER item_changed",
    "ALTER TABLE items DROP COLUMN terms",
    "ALTER TABLE items DROP COLUMN status",
    "ALTER TABLE items DROP COLUMN judged_turn",
    "ALTER TABLE items RENAME COLUMN turn TO digest",
    "ALTER TABLE items ADD COLUMN version INTEGER NOT NULL DEFAULT 1",
    # An imported item's id in its file, and its place among all the rows read into its source.
    "ALTER TABLE items ADD COLUMN given_id TEXT",
    "ALTER TABLE items ADD COLUMN sequence INTEGER NOT NULL DEFAULT 0",
    """ALTER TABLE items ADD COLUMN status TEXT AS (CASE WHEN verdict IS NOT NULL THEN 'judged'
        WHEN closed IS NOT NULL THEN 'closed' ELSE 'open' END)""",
    "ALTER TABLE items ADD COLUMN terms TEXT AS (words || status)",
    "ALTER TABLE sources ADD COLUMN revision INTEGER NOT NULL DEFAULT 0",
    # An undo names a verdict by its id, so no id may be used twice.
    "ALTER TABLE verdicts RENAME TO earlier_verdicts",
    """CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE, label TEXT NOT NULL,
        steward TEXT, browser TEXT, digest TEXT NOT NULL, created REAL NOT NULL)""",
    """INSERT INTO verdicts
        SELECT id, item, label, steward, NULL, turn, created FROM earlier_verdicts""",
    "DROP TABLE earlier_verdicts",
    "CREATE INDEX verdicts_by_item ON verdicts (item)",
)
_REINDEX = (
    "INSERT INTO search (search) VALUES ('delete-all')",
    "INSERT INTO search (rowid, terms) SELECT position, terms FROM items ORDER BY position",
    "DELETE FROM counts",
    """INSERT INTO counts SELECT source, status, value, count(*) FROM items, json_each(tags)
        GROUP BY 1, 2, 3""",
    f"CREATE TRIGGER item_added AFTER INSERT ON items BEGIN {_INDEX} {_REVISE.format('new')} END",
    f"""CREATE TRIGGER item_removed AFTER DELETE ON items
        BEGIN {_UNINDEX} {_REVISE.format("old")} END""",
    f"""CREATE TRIGGER item_changed AFTER UPDATE ON items
        WHEN (old.position, old.terms) IS NOT (new.position, new.terms)
        BEGIN {_UNINDEX} {_INDEX} END""",
    f"""CREATE TRIGGER item_revised AFTER UPDATE OF digest, verdict, model, view, score ON items
        WHEN (old.digest, old.verdict, old.model, old.view, old.score)
        IS NOT (new.digest, new.verdict, new.model, new.view, new.score)
        BEGIN {_REVISE.format("new")} END""",
)


def upgrade() -> None:
    db = op.get_bind()
    for statement in _RESHAPE:
        db.exec_driver_sql(statement)
    for source in [Source(*row) for row in db.execute(text("SELECT id, kind, type FROM sources"))]:
        own = text("SELECT id, key FROM items WHERE source = :source")
        keys = {row.id: row.key for row in db.execute(own, {"source": source.id})}
        for id_, key in keys.items():
            row = db.execute(text("SELECT * FROM items WHERE key = :key"), {"key": key}).one()
            columns = _carried_over(db, source, row)
            columns["given_id"] = _given_id(id_, keys) if source.type == "import" else None
            changes = ", ".join(f"{name} = :{name}" for name in columns)
            db.execute(text(f"UPDATE items SET {changes} WHERE key = {key}"), columns)
    for statement in _REINDEX:
        db.exec_driver_sql(statement)


def _carried_over(db: Connection, source: Source, row: Row[Any]) -> dict[str, Any]:
    """Verdicts on the item's present text stay in force, under that text's new digest."""
    if row.record is None:
        # Its text is gone, and with it any sign of which text its verdict was given on.
        new, theirs, columns = "gone", "item = :key", dict[str, Any]()
    else:
        kind, (record, score) = kind_named(source.kind), item_rows.unpacked(source, row)
        new, theirs = digest(kind.content(record)), "item = :key AND digest = :old"
        columns = {"closed": kind.handled(record, score)} if kind.handled else {}
    moved = text(f"UPDATE verdicts SET digest = :new WHERE {theirs} RETURNING *")
    given = db.execute(moved, {"key": row.key, "old": row.digest, "new": new}).all()
    columns |= {"digest": new, "verdict": None}
    if given:
        latest = {folded(each.steward or ""): each for each in sorted(given)}
        labels = [msgspec.json.decode(each.label) for each in sorted(latest.values(), reverse=True)]
        columns |= judging.overruled(source, row, labels)
        for name in columns.keys() & {"verdict", "tags"}:
            columns[name] = msgspec.json.encode(columns[name]).decode()
    return columns


def _given_id(id_: str, others: dict[str, int]) -> str | None:
    """An import made up an id that was missing, and gave an ending to one that was taken."""
    if (parts := _WITH_ENDING.fullmatch(id_)) and parts[1] in others:
        return parts[1]
    return None if _MADE_UP.fullmatch(id_) else id_
