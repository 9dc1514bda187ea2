"""Items say whether they are private, and under which settings they were scored."""

from alembic import op
from sqlalchemy import text

from evenhand.kind import kind_named
from evenhand.registry import kind_names
from evenhand.service.store.items import unpack

revision = "0004"
down_revision = "0003"

_STATEMENTS = (
    "ALTER TABLE items ADD COLUMN private BOOLEAN NOT NULL DEFAULT 0",
    "ALTER TABLE items ADD COLUMN settings TEXT NOT NULL DEFAULT ''",
    "CREATE INDEX items_private ON items (source) WHERE private = 1",
    "DROP INDEX items_by_model",
    "CREATE INDEX items_by_model ON items (source, model, settings)",
)
_RECORDS = text(
    "SELECT key, record FROM items JOIN sources ON sources.id = source "
    "WHERE kind = :kind AND record IS NOT NULL"
)
# No queue has these settings, so every thread gets a learned status, whichever model it has.
_MARK = text("UPDATE items SET private = :private, settings = 'older' WHERE key = :key")


def upgrade() -> None:
    db = op.get_bind()
    for statement in _STATEMENTS:
        db.exec_driver_sql(statement)
    for kind in map(kind_named, kind_names()):
        if kind.private:
            rows = db.execute(_RECORDS, {"kind": kind.name})
            marks = {row.key: kind.private(unpack(row[1], kind.record_type)) for row in rows}
            for key, private in marks.items():
                db.execute(_MARK, {"key": key, "private": private})
