"""Every stored state of one job's plan, article and report. None is ever overwritten."""

import time
from collections.abc import Mapping

from sqlmodel import Session, col, select

from sayonce.domain.revision import PLAN, POST, Revision, Source, Verdict, digest_of
from sayonce.errors import ConflictError
from sayonce.store.database import Database
from sayonce.store.tables import ContentRow, JobRow, RevisionRow

CURRENT_VERDICT = (
    select(RevisionRow.verdict)
    .where(RevisionRow.job_id == JobRow.id, col(RevisionRow.name).in_((POST, PLAN)))
    .order_by(col(RevisionRow.name) == PLAN, col(RevisionRow.number).desc())
    .limit(1)
    .scalar_subquery()
)
"""A column for a query of jobs: that on the latest text, or on the plan until there is one."""


class Revisions:
    def __init__(self, database: Database, job_id: str) -> None:
        self._database = database
        self._job_id = job_id

    def latest(self, name: str) -> Revision | None:
        with self._database.session() as session:
            return _read(session, _latest_row(session, self._job_id, name))

    def get(self, name: str, number: int) -> Revision | None:
        with self._database.session() as session:
            return _read(session, session.get(RevisionRow, (self._job_id, name, number)))

    def add(
        self, name: str, files: Mapping[str, bytes], source: Source, after: int, feedback: str = ""
    ) -> Revision:
        """`after` is the revision that this one was made from, or 0. It must be the latest."""
        revision = Revision(
            name=name,
            number=after + 1,
            created=time.time(),
            source=source,
            files=dict(files),
            feedback=feedback,
        )
        digests = {path: digest_of(content) for path, content in files.items()}
        with self._database.exclusive("revisions") as session:
            if (latest := _latest_row(session, self._job_id, name)) and latest.number != after:
                raise ConflictError(
                    f"{name} changed meanwhile, and its revision {latest.number} is untouched. "
                    "Run this again."
                )
            for path, digest in digests.items():
                session.merge(ContentRow(digest=digest, content=files[path]))
            fields = revision.model_dump(exclude={"files"})
            session.add(RevisionRow(job_id=self._job_id, digests=digests, **fields))
        return revision

    def review(self, name: str, number: int, verdict: Verdict, comment: str = "") -> None:
        """A verdict holds for this revision alone. Its comment may explain a person's own edit."""
        with self._database.session() as session:
            row = session.get_one(RevisionRow, (self._job_id, name, number))
            row.verdict, row.feedback = verdict, row.feedback or comment


def _latest_row(session: Session, job_id: str, name: str) -> RevisionRow | None:
    query = select(RevisionRow).filter_by(job_id=job_id, name=name)
    return session.exec(query.order_by(col(RevisionRow.number).desc()).limit(1)).first()


def _read(session: Session, row: RevisionRow | None) -> Revision | None:
    if row is None:
        return None
    files = {path: session.get_one(ContentRow, key).content for path, key in row.digests.items()}
    return Revision(files=files, **row.model_dump(exclude={"job_id", "digests"}))
