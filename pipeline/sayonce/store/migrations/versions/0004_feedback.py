"""What was said that led to each revision."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("revision", sa.Column("feedback", sa.Text, nullable=False, server_default=""))
