"""The calendar's part of the schema. A change here needs a migration in migrations/versions."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class EntryRow(SQLModel, table=True):
    __tablename__ = "entry"

    id: str = Field(primary_key=True)
    stage: str = Field(index=True)
    due: float | None
    """Unix time. None in the backlog, and for an entry that is withdrawn."""
    article: str
    entry: dict[str, Any] = Field(sa_type=JSON)
    """All of it. The other columns repeat what queries need."""


class VectorRow(SQLModel, table=True):
    __tablename__ = "vector"

    language: str = Field(primary_key=True)
    """Without a region. It decides which embedder made the vector."""
    key: str = Field(primary_key=True)
    """An article's id, or the digest of a text."""
    vector: bytes
