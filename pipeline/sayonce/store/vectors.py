"""Embeddings that are worked out once: of each written article, and of other titles."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlmodel import and_, col, delete, insert, select

from sayonce.store.calendar_tables import VectorRow
from sayonce.store.database import Database
from sayonce.store.tables import JobRow

_WRITTEN = col(JobRow.status).in_(("finished", "needs-review"))


class Subject(NamedTuple):
    id: str
    texts: tuple[str, ...]
    """Its topic and its title. Empty in another language, as its vector will be."""


class StoredVectors:
    """Those of one language. A translation is no duplicate."""

    def __init__(self, database: Database, language: str) -> None:
        self._database = database
        self._language = language.partition("-")[0]
        self._is_its_vector = and_(
            col(VectorRow.key) == JobRow.id, col(VectorRow.language) == self._language
        )

    def articles_without(self) -> list[Subject]:
        # Briefs are read whole, since PostgreSQL cannot look into JSON that holds a NUL.
        query = select(JobRow.id, JobRow.brief, JobRow.title)
        query = query.outerjoin(VectorRow, self._is_its_vector)
        with self._database.session() as session:
            rows = session.exec(query.where(_WRITTEN, col(VectorRow.key).is_(None)))
            return [
                Subject(key, (brief["topic"], title) if self._speaks(brief["language"]) else ())
                for key, brief, title in rows
            ]

    def of_articles(self) -> dict[str, bytes]:
        """The newest first."""
        query = select(JobRow.id, VectorRow.vector).join(VectorRow, self._is_its_vector)
        query = query.where(VectorRow.vector != b"").order_by(col(JobRow.created).desc())
        with self._database.session() as session:
            return dict(session.exec(query).all())

    def under(self, prefix: str) -> dict[str, bytes]:
        query = select(VectorRow.key, VectorRow.vector).where(
            VectorRow.language == self._language, col(VectorRow.key).startswith(prefix)
        )
        with self._database.session() as session:
            return dict(session.exec(query).all())

    def add(self, vectors: Mapping[str, bytes]) -> None:
        """Another run may just have added the same."""
        rows = [
            {"language": self._language, "key": key, "vector": vector}
            for key, vector in vectors.items()
        ]
        twins = delete(VectorRow).filter_by(language=self._language)
        with self._database.exclusive("vectors") as session:
            session.exec(twins.where(col(VectorRow.key).in_(vectors)))
            session.exec(insert(VectorRow), params=rows)

    def _speaks(self, language: str) -> bool:
        return language.partition("-")[0] == self._language
