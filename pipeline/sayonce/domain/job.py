"""One request for an article, and all that is needed to run it again the same way."""

import datetime
from pathlib import Path
from typing import Any

from sayonce.domain.brief import Brief
from sayonce.domain.record import Record, Status
from sayonce.domain.revision import Verdict
from sayonce.domain.value import Value


class Job(Value):
    id: str
    created: float
    date: datetime.date
    status: Status
    title: str
    slug: str
    folder: Path | None = None
    """The copy that was last used from this home, if there is one."""
    seed: int
    brief: Brief
    settings: dict[str, Any]
    """The settings that shape its requests."""
    base_url: str | None = None
    error: str = ""
    record: Record | None = None
    verdict: Verdict | None = None
    """On the latest revision of the article, or of the plan until there is an article."""

    @property
    def written(self) -> bool:
        return self.status in ("finished", "needs-review")
