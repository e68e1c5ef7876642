"""The default database: a file under SAYONCE_HOME, with lock files beside it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine
from sqlmodel import Session

from sayonce.store.database import Database


class Sqlite(Database):
    def __init__(self, home: Path) -> None:
        file = home / "sayonce.db"
        self._locks = home / "locks"
        super().__init__(
            create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 30}),
            name=str(file),
            fix="Set SAYONCE_HOME to a folder that you can write to.",
        )

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[bool]:
        lock = FileLock(self._locks / name)
        with ExitStack() as held:
            with suppress(Timeout):
                held.enter_context(lock.acquire(timeout=wait))
            yield lock.is_locked

    def is_locked(self, name: str) -> bool:
        with self.lock(name, wait=0) as won:
            return not won

    def has_lost(self, name: str) -> bool:
        return False

    def now(self, session: Session) -> float:
        return time.time()

    def _begin(self, session: Session, synced: bool) -> None:
        connection = session.connection()
        if connection.info.get("synced") != synced:
            connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if synced else 'NORMAL'}")
            connection.info["synced"] = synced

    def _exclude(self, connection: Connection, subject: str) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def _migrating(self) -> Iterator[Session]:
        with FileLock(self._locks / "migration"):
            with self.session() as session:
                session.connection().exec_driver_sql("PRAGMA journal_mode=WAL")
            # sqlite3 would commit each CREATE alone, and a kill would leave half a schema.
            with super()._migrating() as session:
                yield session
