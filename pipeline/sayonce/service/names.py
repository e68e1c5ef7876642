"""The names under which Prefect keeps our things."""

from typing import Literal
from uuid import UUID

from sayonce.domain.revision import PLAN, POST, Revision

FLOW = "write-article"
PUBLISH_FLOW = "publish-article"
CALENDAR_FLOW = "run-calendar"
BACKLOG_FLOW = "tend-backlog"
DEPLOYMENT = "default"
POOL = "sayonce"
PICTURE_FLOW = "paint-picture"
PICTURE_POOL = "sayonce-pictures"

Gate = Literal["plan", "article"]
GATED_FILE: dict[Gate, str] = {"plan": PLAN, "article": POST}
Decision = Literal["approve", "request changes", "reject"]
Exhibit = Literal["progress", "plan", "article", "findings", "files", "painting", "published"]


def article_id(run_id: UUID | str) -> str:
    """The end of the run's id, since its start is a timestamp."""
    return str(run_id)[-12:]


def version_of(revision: Revision) -> str:
    return revision.digest[:16]


def artifact_key(exhibit: Exhibit, run_id: UUID | str) -> str:
    return f"{exhibit}-{run_id}"
