"""Stored jobs, and the lock that lets one process at a time work on each."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import SecretStr
from sqlmodel import col, select

from sayonce.domain.job import Job
from sayonce.errors import BusyError, SayonceError, WriteError
from sayonce.settings import Settings
from sayonce.store.database import Database
from sayonce.store.journal import Journal
from sayonce.store.postgres import Postgres
from sayonce.store.revisions import CURRENT_VERDICT, Revisions
from sayonce.store.sqlite import Sqlite
from sayonce.store.tables import JobRow

_JOBS = select(JobRow, CURRENT_VERDICT)
_MOST_ROWS = 2**31 - 1  # the largest limit that every database takes


class Jobs:
    def __init__(self, home: Path, database_url: SecretStr | None = None) -> None:
        # Each machine has its own copy of an article, so the database cannot say where it is.
        self._folders = home.resolve() / "folders"
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._folders.mkdir(exist_ok=True)
        except OSError as error:
            raise SayonceError(
                f"Cannot use {home}: {error.strerror}. "
                "Set SAYONCE_HOME to a folder that you can write to."
            ) from error
        self.database: Database = Postgres(database_url) if database_url else Sqlite(home.resolve())

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(settings.home, settings.database_url)

    def journal(self, job_id: str) -> Journal:
        return Journal(self.database, job_id)

    def revisions(self, job_id: str) -> Revisions:
        return Revisions(self.database, job_id)

    def save(self, job: Job) -> Job:
        self.confirm_hold(job.id)
        with self.database.session() as session:
            session.merge(JobRow(**job.model_dump(mode="json", exclude={"folder", "verdict"})))
        return job

    def find(self, job_id: str) -> Job | None:
        if not job_id.isprintable():  # no driver takes a NUL, or bytes that were not UTF-8
            return None
        with self.database.session() as session:
            found = session.exec(_JOBS.where(JobRow.id == job_id)).first()
            return self._read(*found) if found else None

    def get(self, job_id: str) -> Job:
        if (job := self.find(job_id)) is None:
            raise SayonceError(f"No article has the id {job_id!r}. `sayonce list` shows them.")
        return job

    def newest(self, limit: int) -> list[Job]:
        query = _JOBS.order_by(col(JobRow.created).desc()).limit(min(limit, _MOST_ROWS))
        with self.database.session() as session:
            return [self._read(*found) for found in session.exec(query)]

    def remember_folder(self, job_id: str, folder: Path) -> None:
        if folder != self.folder_of(job_id):
            try:
                (self._folders / job_id).write_bytes(bytes(folder))
            except OSError as error:
                raise WriteError.at(f"in {self._folders}", error) from error

    def folder_of(self, job_id: str) -> Path | None:
        note = self._folders / job_id
        path = note.read_bytes() if note.exists() else b""  # a full disk leaves it empty
        return Path(os.fsdecode(path)) if path else None

    @contextmanager
    def holding(self, job_id: str) -> Iterator[None]:
        with self.database.lock(job_id, wait=1) as won:  # `list` takes it for a moment
            if not won:
                raise BusyError(f"Another process is working on {job_id}. Let it finish.")
            yield

    def is_held(self, job_id: str) -> bool:
        return self.database.is_locked(job_id)

    def confirm_hold(self, job_id: str) -> None:
        """Stop a holder whose lock is gone, since another may have taken the job over."""
        if self.database.has_lost(job_id):
            raise SayonceError(
                f"The connection to {self.database.name} broke, and with it the lock on {job_id}. "
                "Check that the server is up."
            )

    def _read(self, row: JobRow, verdict: str | None) -> Job:
        job = Job(folder=self.folder_of(row.id), verdict=verdict, **row.model_dump())
        # A killed process could not record its end, but its lock died with it.
        if job.status == "running" and not self.is_held(job.id):
            return job.but(status="interrupted")
        return job
