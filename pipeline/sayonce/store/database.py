"""What the store asks of a database, whether it is one machine's file or a shared server."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlmodel import Session

from sayonce.errors import SayonceError

SCHEMA = "0005"  # the newest migration; knowing it saves importing Alembic on every command
MIGRATIONS = Path(__file__).parent / "migrations"


class Database(ABC):
    def __init__(self, engine: Engine, name: str, fix: str) -> None:
        """`name` and `fix` go into messages, and so hold no password."""
        self.engine = engine
        self.name = name
        self._fix = fix
        # Closing folds SQLite's log into its file, so that a copy of that file alone is whole.
        weakref.finalize(self, engine.dispose)
        with self.session() as session:
            current = _version(session.connection()) == SCHEMA
        if not current:
            with self._migrating() as session:
                self._migrate(session.connection())

    @contextmanager
    def session(self, synced: bool = True) -> Iterator[Session]:
        """One transaction. Unless it is `synced`, a power cut may undo it, though no kill can."""
        with self._explained(), Session(self.engine) as session, session.begin():
            self._begin(session, synced)
            yield session

    @contextmanager
    def exclusive(self, subject: str, synced: bool = True) -> Iterator[Session]:
        """A transaction that overlaps no other on the same subject, in any process."""
        with self.session(synced) as session:
            self._exclude(session.connection(), subject)
            yield session

    @abstractmethod
    def lock(self, name: str, wait: float) -> AbstractContextManager[bool]:
        """Yields whether it was won within `wait` seconds. It dies with the process."""

    @abstractmethod
    def is_locked(self, name: str) -> bool: ...

    @abstractmethod
    def has_lost(self, name: str) -> bool:
        """Whether a lock that was won here has been taken away."""

    @abstractmethod
    def now(self, session: Session) -> float:
        """Unix time, by one clock for every machine."""

    @abstractmethod
    def _begin(self, session: Session, synced: bool) -> None: ...

    @abstractmethod
    def _exclude(self, connection: Connection, subject: str) -> None: ...

    def _migrating(self) -> AbstractContextManager[Session]:
        return self.exclusive("migration")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # a bug of ours, and nothing that a user can fix
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise SayonceError(f"Cannot use {self.name}: {cause}. {self._fix}") from None

    def _migrate(self, connection: Connection) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise SayonceError(
                f"{self.name} was written by a newer sayonce or by another program ({error}). "
                "Upgrade, or give sayonce a database of its own."
            ) from error


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
