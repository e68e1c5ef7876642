"""The schema and its migrations."""

import os
from pathlib import Path

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from machines import open_jobs
from sayonce.store.database import MIGRATIONS, SCHEMA
from sayonce.store.tables import JobRow


def test_migrations_make_the_tables_that_the_code_declares(database):
    with open_jobs().database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), JobRow.metadata) == []


def test_the_known_schema_is_the_newest_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_heads() == [SCHEMA]


def test_a_database_from_a_newer_release_is_refused(database, sayonce):
    with open_jobs().database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer sayonce" in sayonce("list").error


def test_a_damaged_database_is_named(sayonce):
    Path(os.environ["SAYONCE_HOME"], "sayonce.db").write_text("This is no database. " * 20)
    assert "sayonce.db" in sayonce("list").error
