"""Sources, items with their search index and counts, verdicts, models, jobs and nudges."""

from alembic import op

revision = "0001"
down_revision = None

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
_STATEMENTS = (
    """CREATE TABLE sources (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, type TEXT NOT NULL, url TEXT,
        created REAL NOT NULL)""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT)",
    """CREATE TABLE items (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
        id TEXT NOT NULL, rank REAL NOT NULL, model TEXT, updated REAL NOT NULL,
        place TEXT, due REAL, site TEXT, closed TEXT, verdict TEXT,
        turn TEXT NOT NULL, judged_turn TEXT,
        tags TEXT NOT NULL, words TEXT NOT NULL,
        view BLOB NOT NULL, score BLOB, record BLOB,
        status TEXT AS (CASE WHEN closed IS NOT NULL THEN 'closed'
            WHEN verdict IS NOT NULL AND judged_turn = turn THEN 'judged' ELSE 'open' END),
        position INTEGER AS ((CAST((1 - rank) * 67108863 AS INTEGER) << 36) | key),
        terms TEXT AS (words || status),
        UNIQUE (source, id))""",
    "CREATE INDEX items_by_model ON items (source, model)",
    "CREATE INDEX items_by_place ON items (source, place) WHERE place IS NOT NULL",
    "CREATE INDEX items_due ON items (source, due) WHERE due IS NOT NULL",
    "CREATE INDEX items_judged ON items (source) WHERE verdict IS NOT NULL",
    """CREATE VIRTUAL TABLE search USING fts5 (terms, content = '',
        columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2')""",
    """CREATE TABLE counts (
        source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
        status TEXT NOT NULL, tag TEXT NOT NULL, items INTEGER NOT NULL,
        PRIMARY KEY (source, status, tag)) WITHOUT ROWID""",
    f"CREATE TRIGGER item_added AFTER INSERT ON items BEGIN {_INDEX} END",
    f"CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN {_UNINDEX} END",
    f"""CREATE TRIGGER item_changed AFTER UPDATE ON items
        WHEN (old.position, old.terms) IS NOT (new.position, new.terms)
        BEGIN {_UNINDEX} {_INDEX} END""",
    """CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY, item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
        label TEXT NOT NULL, steward TEXT, turn TEXT NOT NULL, created REAL NOT NULL)""",
    "CREATE INDEX verdicts_by_item ON verdicts (item)",
    """CREATE TABLE models (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, source TEXT, card TEXT NOT NULL,
        created REAL NOT NULL)""",
    """CREATE TABLE adoptions (
        id INTEGER PRIMARY KEY, source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
        model TEXT NOT NULL, created REAL NOT NULL)""",
    """CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, source TEXT,
        status TEXT NOT NULL, progress REAL, message TEXT NOT NULL, result TEXT,
        created REAL NOT NULL)""",
    """CREATE TABLE nudges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
        turn TEXT NOT NULL, rule TEXT NOT NULL, reply_to TEXT NOT NULL, text TEXT NOT NULL,
        status TEXT NOT NULL, edited BOOLEAN NOT NULL DEFAULT 0, note TEXT NOT NULL DEFAULT '',
        url TEXT, after INTEGER, sent REAL, created REAL NOT NULL,
        UNIQUE (item, turn))""",
    "CREATE INDEX nudges_by_status ON nudges (status, sent)",
)


def upgrade() -> None:
    for statement in _STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
