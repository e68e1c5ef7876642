"""The schema and its migrations."""

import os
from pathlib import Path

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import select

from machines import open_jobs
from sayonce.store.database import MIGRATIONS, SCHEMA
from sayonce.store.ledger import Amounts, Ledger
from sayonce.store.tables import ChargeRow, JobRow


def test_migrations_make_the_tables_that_the_code_declares(database):
    with open_jobs().database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), JobRow.metadata) == []


def test_the_known_schema_is_the_newest_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_heads() == [SCHEMA]


def test_a_database_from_a_newer_release_is_refused(database, sayonce):
    with open_jobs().database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer sayonce" in sayonce("list").error


def test_the_ledger_keeps_one_row_for_an_articles_day_and_counts_each_call_once(database):
    store, caps = open_jobs().database, Amounts(100, 100)
    ledger, other = Ledger(store, "one"), Ledger(store, "other")
    charges = [ledger.reserve("tokens", likely=5, most=10, caps=caps) for _ in range(4)]
    other.settle(other.reserve("tokens", 5, 10, caps), 7)
    ledger.settle(ledger.reserve("dollars", 5, 10, caps), 0.5)
    for charge, amount in zip([*charges[:3], charges[0]], [1, None, 2, 50], strict=True):
        ledger.settle(charge, amount)
    assert ledger.spent("tokens") == (8, 15)
    assert ledger.reserve("tokens", 5, 76, caps) is None  # one is still in flight
    other.settle_abandoned()
    assert (ledger.spent("tokens"), ledger.spent("dollars")) == ((13, 20), (0.5, 0.5))
    with store.session() as session:
        assert len(session.exec(select(ChargeRow)).all()) == 3


def test_a_damaged_database_is_named(sayonce):
    Path(os.environ["SAYONCE_HOME"], "sayonce.db").write_text("This is no database. " * 20)
    assert "sayonce.db" in sayonce("list").error
