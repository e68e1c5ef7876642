"""What was published where, and the Markdown files that it came from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "publication",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("place", sa.String, primary_key=True),
        sa.Column("copy_id", sa.Text, nullable=False),
        sa.Column("released", sa.Boolean, nullable=False),
        sa.Column("seen", sa.JSON, nullable=False),
        sa.Column("sent", sa.JSON, nullable=False),
        sa.Column("begun", sa.Float),
        sa.Column("tried", sa.Float),
    )
    op.create_table(
        "post_file",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("slug", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
