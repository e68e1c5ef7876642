"""The schema. A change here needs a migration in migrations/versions."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Text
from sqlmodel import Field, SQLModel


class JobRow(SQLModel, table=True):
    __tablename__ = "job"

    id: str = Field(primary_key=True)
    created: float = Field(index=True)
    date: str
    status: str
    title: str = Field(sa_type=Text)
    folder: str = Field(sa_type=Text, index=True)
    seed: int = Field(sa_type=BigInteger)
    brief: dict[str, Any] = Field(sa_type=JSON)
    settings: dict[str, Any] = Field(sa_type=JSON)
    base_url: str | None = Field(sa_type=Text)
    error: str = Field(sa_type=Text)
    record: dict[str, Any] | None = Field(sa_type=JSON)


class CallRow(SQLModel, table=True):
    __tablename__ = "call"

    job_id: str = Field(primary_key=True)
    step: str = Field(primary_key=True)
    sample: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True)
    request_hash: str = Field(primary_key=True)
    text: str = Field(sa_type=Text)
    cut_off: bool
    started: float
    seconds: float
    input_tokens: int
    output_tokens: int
    cost: float | None
