"""Jobs, the journal of model calls, revisions, charges and rate limits."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "job",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.Float, nullable=False, index=True),
        sa.Column("date", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("slug", sa.String, nullable=False),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("brief", sa.JSON, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("base_url", sa.Text),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("record", sa.JSON),
    )
    op.create_table(
        "call",
        sa.Column("job_id", sa.String, primary_key=True),
        sa.Column("step", sa.String, primary_key=True),
        sa.Column("sample", sa.Integer, primary_key=True),
        sa.Column("attempt", sa.Integer, primary_key=True),
        sa.Column("request_hash", sa.String, primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("cut_off", sa.Boolean, nullable=False),
        sa.Column("started", sa.Float, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("input_tokens", sa.Integer, nullable=False),
        sa.Column("output_tokens", sa.Integer, nullable=False),
        sa.Column("cost", sa.Float),
    )
    op.create_table(
        "revision",
        sa.Column("job_id", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("created", sa.Float, nullable=False),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("verdict", sa.String),
        sa.Column("digests", sa.JSON, nullable=False),
    )
    op.create_table(
        "content",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "charge",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("job_id", sa.String, nullable=False, index=True),
        sa.Column("day", sa.String, nullable=False, index=True),
        sa.Column("unit", sa.String, nullable=False),
        sa.Column("amount", sa.Float, nullable=False),
        sa.Column("reserved", sa.Float),
    )
    op.create_table(
        "provider",
        sa.Column("address", sa.String, primary_key=True),
        sa.Column("next_request", sa.Float, nullable=False),
    )
