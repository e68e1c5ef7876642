"""The default database: a file under SAYONCE_HOME, with lock files beside it."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine
from sqlmodel import Session

from sayonce.errors import WriteError
from sayonce.store.database import Database


class Sqlite(Database):
    def __init__(self, home: Path) -> None:
        file = home / "sayonce.db"
        self._locks = home / "locks"
        super().__init__(
            create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 30}),
            name=str(file),
            fix="Check the permissions and free space of that folder, which is SAYONCE_HOME.",
        )

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[bool]:
        lock = FileLock(self._locks / name)
        with ExitStack() as held:
            try:
                with suppress(Timeout):
                    held.enter_context(lock.acquire(timeout=wait))
            except OSError as error:
                raise WriteError.at(f"in {self._locks}", error) from error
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
        with self.lock("migration", wait=math.inf):
            with self.session() as session:
                session.connection().exec_driver_sql("PRAGMA journal_mode=WAL")
            # sqlite3 would commit each CREATE alone, and a kill would leave half a schema.
            with super()._migrating() as session:
                yield session
