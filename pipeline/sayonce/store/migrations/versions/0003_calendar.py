"""The calendar's entries, and the vectors by which the archive is searched."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "entry",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("stage", sa.String, nullable=False, index=True),
        sa.Column("due", sa.Float),
        sa.Column("article", sa.String, nullable=False),
        sa.Column("entry", sa.JSON, nullable=False),
    )
    op.create_table(
        "vector",
        sa.Column("language", sa.String, primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
