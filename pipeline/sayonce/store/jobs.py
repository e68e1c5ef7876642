"""Stored jobs, and the lock that lets one process at a time work on each."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlmodel import Session, col, select

from sayonce.domain.job import Job
from sayonce.errors import SayonceError
from sayonce.store.database import open_database
from sayonce.store.journal import Journal
from sayonce.store.tables import JobRow


class Jobs:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._database = open_database(home)

    def journal(self, job_id: str) -> Journal:
        return Journal(self._database, job_id)

    def save(self, job: Job) -> Job:
        with Session(self._database) as session, session.begin():
            session.merge(JobRow(**job.model_dump(mode="json")))
        return job

    def find(self, job_id: str) -> Job | None:
        with Session(self._database) as session:
            row = session.get(JobRow, job_id)
            return self._read(row) if row else None

    def get(self, job_id: str) -> Job:
        if (job := self.find(job_id)) is None:
            raise SayonceError(f"No article has the id {job_id!r}. `sayonce list` shows them.")
        return job

    def newest(self, limit: int) -> list[Job]:
        query = select(JobRow).order_by(col(JobRow.created).desc()).limit(limit)
        with Session(self._database) as session:
            return [self._read(row) for row in session.exec(query)]

    def owner_of(self, folder: Path) -> str | None:
        """The id of the job that last claimed a folder."""
        query = select(JobRow.id).where(JobRow.folder == str(folder))
        with Session(self._database) as session:
            return session.exec(query.order_by(col(JobRow.created).desc())).first()

    @contextmanager
    def holding(self, job_id: str) -> Iterator[None]:
        try:
            held = self._lock(job_id).acquire(timeout=1)  # `list` takes it for a moment
        except Timeout:
            raise SayonceError(f"Another process is working on {job_id}. Let it finish.") from None
        with held:
            yield

    def _lock(self, job_id: str) -> FileLock:
        return FileLock(self._home / "locks" / job_id)

    def _read(self, row: JobRow) -> Job:
        job = Job(**row.model_dump())
        if job.status != "running":
            return job
        try:
            # A killed process could not record its end, but its lock died with it.
            with self._lock(job.id).acquire(blocking=False):
                return job.but(status="interrupted")
        except Timeout:
            return job
