"""The time that a post was last given, so that a person's later choice can be told from it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("publication", sa.Column("asked", sa.String, nullable=False, server_default=""))
