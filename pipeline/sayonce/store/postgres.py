"""A PostgreSQL database that many machines share. Its advisory locks die with their connection."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import SecretStr
from sqlalchemy import URL, Connection, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session

from sayonce.errors import SayonceError
from sayonce.store.database import Database

# Each end gives the other up after 40 s of silence, as when a machine loses its power.
_SILENCE = {
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "40000",
}
_CLIENT_OPTIONS = _SILENCE | {"connect_timeout": "30"}
_SERVER_OPTIONS = "; ".join(
    f"SET tcp_{name.removeprefix('tcp_')} = {value}" for name, value in _SILENCE.items()
)


class Postgres(Database):
    def __init__(self, secret_url: SecretStr) -> None:
        url = _parse(secret_url)
        self._holders: dict[str, Connection] = {}
        super().__init__(
            create_engine(url, pool_pre_ping=True),
            name=str(URL.create("postgresql", host=url.host, port=url.port, database=url.database)),
            fix="Check SAYONCE_DATABASE_URL, and that the server is up.",
        )

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[bool]:
        deadline = time.monotonic() + wait
        with self._explained(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql(_SERVER_OPTIONS)
            while not _call(connection, "pg_try_advisory_lock", name):
                if time.monotonic() >= deadline:
                    yield False
                    return
                time.sleep(0.05)
            self._holders[name] = connection
            try:
                yield True
            finally:
                del self._holders[name]
                if not connection.invalidated:
                    with suppress(DBAPIError):  # the lock went with the connection
                        _call(connection, "pg_advisory_unlock", name)

    def is_locked(self, name: str) -> bool:
        with self.session() as session:
            return not _call(session.connection(), "pg_try_advisory_xact_lock_shared", name)

    def has_lost(self, name: str) -> bool:
        if (connection := self._holders.get(name)) is None:
            return False
        if not connection.invalidated:
            with suppress(DBAPIError):
                connection.exec_driver_sql("SELECT 1")
        return connection.invalidated

    def now(self, session: Session) -> float:
        clock = text("SELECT extract(epoch FROM clock_timestamp())")
        return float(session.connection().execute(clock).scalar_one())

    def _begin(self, session: Session, synced: bool) -> None:
        """Every commit is synced, since asking for less would cost a round trip."""

    def _exclude(self, connection: Connection, subject: str) -> None:
        # Or a machine that died here would hold up all the others until TCP noticed.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '120s'")
        _call(connection, "pg_advisory_xact_lock", f"exclusive {subject}")


def _call(connection: Connection, function: str, lock: str) -> bool:
    key = int.from_bytes(hashlib.sha256(f"sayonce {lock}".encode()).digest()[:8], signed=True)
    statement = text(f"SELECT {function}(CAST(:key AS bigint))")
    return bool(connection.execute(statement, {"key": key}).scalar())


def _parse(secret: SecretStr) -> URL:
    try:
        url = make_url(secret.get_secret_value().strip())
    except (ArgumentError, ValueError):  # their messages may quote the password
        url = None
    # After an unescaped @, the rest of a password would pass for the host, and be shown.
    if (
        url is None
        or url.get_backend_name() not in ("postgresql", "postgres")
        or secret.get_secret_value().count("@") > bool(url.username)
    ):
        raise SayonceError(
            "SAYONCE_DATABASE_URL is not of the form postgresql://user:password@host:5432/name. "
            "Correct it, and write an @ inside any part as %40."
        )
    return url.set(drivername="postgresql+psycopg", query=_CLIENT_OPTIONS | dict(url.query))
