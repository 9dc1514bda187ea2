"""Alembic runs this, on the connection that ``Store.migrate`` opened.

Foreign keys are on, so a step that drops and rebuilds a table would delete its verdicts with it.
Add columns and tables instead.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
