"""Every change that was made to an article after it was written, across all articles."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlmodel import col, select

from sayonce.domain.revision import POST
from sayonce.store.database import Database
from sayonce.store.tables import ContentRow, RevisionRow


class Version(NamedTuple):
    text: str
    created: float
    by_person: bool
    feedback: str


def histories(database: Database) -> Iterator[tuple[str, list[Version]]]:
    """Each changed article's id and texts, without their images. Rejected articles are left out."""
    posts = select(RevisionRow).filter_by(name=POST)
    with database.session() as session:
        second_revisions = posts.filter_by(number=2).order_by(col(RevisionRow.created))
        job_ids = [row.job_id for row in session.exec(second_revisions)]
    for job_id in job_ids:
        with database.session() as session:
            query = posts.filter_by(job_id=job_id).order_by(col(RevisionRow.number))
            rows = session.exec(query).all()
            texts = (session.get_one(ContentRow, row.digests[POST]).content for row in rows)
            versions = [
                Version(text.decode(), row.created, row.source == "person", row.feedback)
                for row, text in zip(rows, texts, strict=True)
            ]
            is_rejected = rows[-1].verdict == "rejected"
        if not is_rejected:
            yield job_id, versions
