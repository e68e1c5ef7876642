"""The schema. A change here needs a migration in migrations/versions."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Dialect, Text, TypeDecorator
from sqlmodel import Field, SQLModel


class _AnyText(TypeDecorator[str]):
    """PostgreSQL refuses the NUL that a topic or a server's message may hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "")


class JobRow(SQLModel, table=True):
    __tablename__ = "job"

    id: str = Field(primary_key=True)
    created: float = Field(index=True)
    date: str
    status: str
    title: str = Field(sa_type=_AnyText)
    slug: str
    seed: int = Field(sa_type=BigInteger)
    brief: dict[str, Any] = Field(sa_type=JSON)
    settings: dict[str, Any] = Field(sa_type=JSON)
    base_url: str | None = Field(sa_type=Text)
    error: str = Field(sa_type=_AnyText)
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


class RevisionRow(SQLModel, table=True):
    __tablename__ = "revision"

    job_id: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    created: float
    source: str
    verdict: str | None
    feedback: str = Field(sa_type=_AnyText)
    digests: dict[str, str] = Field(sa_type=JSON)
    """From each file's path to its content, so that revisions share an image."""


class ContentRow(SQLModel, table=True):
    __tablename__ = "content"

    digest: str = Field(primary_key=True)
    content: bytes


class ChargeRow(SQLModel, table=True):
    __tablename__ = "charge"

    id: int | None = Field(default=None, primary_key=True)
    job_id: str = Field(index=True)
    day: str = Field(index=True)
    unit: str
    amount: float
    """What the call used. Until that is known, or if it never is, an estimate."""
    reserved: float | None
    """The most that it can use, for as long as it is in flight."""


class ProviderRow(SQLModel, table=True):
    __tablename__ = "provider"

    address: str = Field(primary_key=True)
    next_request: float
    """Unix time."""


class PublicationRow(SQLModel, table=True):
    __tablename__ = "publication"

    key: str = Field(primary_key=True)
    place: str = Field(primary_key=True)
    copy_id: str = Field(sa_type=Text)
    released: bool
    seen: dict[str, str] = Field(sa_type=JSON)
    sent: dict[str, str] = Field(sa_type=JSON)
    begun: float | None
    tried: float | None
    asked: str


class PostFileRow(SQLModel, table=True):
    """A Markdown file as it was last published. It has no id, and is known again by these."""

    __tablename__ = "post_file"

    key: str = Field(primary_key=True)
    path: str = Field(sa_type=Text)
    slug: str
    text: str = Field(sa_type=_AnyText)
