"""One request for an article, and all that is needed to run it again the same way."""

import datetime
from pathlib import Path
from typing import Any

from sayonce.domain.brief import Brief
from sayonce.domain.record import Record, Status
from sayonce.domain.value import Value


class Job(Value):
    id: str
    created: float
    date: datetime.date
    status: Status
    title: str
    folder: Path
    seed: int
    brief: Brief
    settings: dict[str, Any]
    """The settings that shape its requests."""
    base_url: str | None = None
    error: str = ""
    record: Record | None = None

    @property
    def written(self) -> bool:
        return self.status in ("finished", "needs-review")
