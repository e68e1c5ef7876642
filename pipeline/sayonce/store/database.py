"""Opens the database under SAYONCE_HOME, and brings its schema up to date."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Engine, create_engine, inspect
from sqlalchemy.exc import DatabaseError

from sayonce.errors import SayonceError

SCHEMA = "0001"  # the newest migration; knowing it saves importing Alembic on every command
MIGRATIONS = Path(__file__).parent / "migrations"


def open_database(home: Path) -> Engine:
    file = home.resolve() / "sayonce.db"
    engine = create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 30})
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        if _version(engine) != SCHEMA:
            with FileLock(home / "migration.lock"):
                _migrate(engine)
    except (OSError, DatabaseError) as error:
        raise SayonceError(
            f"Cannot open {file}: {getattr(error, 'orig', error)}. "
            "Set SAYONCE_HOME to a folder that you can write to."
        ) from error
    return engine


def _version(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        # sqlite3 would commit each CREATE alone, and a kill would leave half a schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise SayonceError(
                f"{engine.url.database} was written by a newer sayonce ({error}). Upgrade."
            ) from error
        connection.commit()
