"""Seeds, label studies, and the counts of what became of writing suggestions."""

from alembic import op

revision = "0002"
down_revision = "0001"

_STATEMENTS = (
    """CREATE TABLE seeds (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
        text TEXT NOT NULL, aspect TEXT NOT NULL, UNIQUE (source, aspect, text))""",
    """CREATE TABLE studies (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
        unit TEXT NOT NULL, model TEXT NOT NULL, least_seconds INTEGER NOT NULL,
        guide TEXT NOT NULL, created REAL NOT NULL)""",
    """CREATE TABLE study_cases (
        id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
        sheet INTEGER NOT NULL, label TEXT NOT NULL, text TEXT,
        item INTEGER REFERENCES items ON DELETE CASCADE, posts TEXT)""",
    "CREATE INDEX study_cases_by_sheet ON study_cases (study, sheet)",
    "CREATE INDEX study_cases_by_item ON study_cases (item) WHERE item IS NOT NULL",
    """CREATE TABLE sittings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
        sheet INTEGER NOT NULL, rater TEXT NOT NULL, status TEXT NOT NULL,
        cases TEXT NOT NULL, asked TEXT NOT NULL, answers TEXT, seconds REAL,
        created REAL NOT NULL, UNIQUE (study, sheet, rater))""",
    """CREATE TABLE suggestion_counts (
        place TEXT NOT NULL, outcome TEXT NOT NULL, times INTEGER NOT NULL,
        PRIMARY KEY (place, outcome)) WITHOUT ROWID""",
)


def upgrade() -> None:
    for statement in _STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
