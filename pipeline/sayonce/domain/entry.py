"""One post in the calendar or the backlog, from the idea to its address."""

import datetime
import secrets
from typing import Literal

from pydantic import Field

from sayonce.domain.brief import Brief
from sayonce.domain.value import Value

Stage = Literal["proposed", "approved", "rejected", "queued", "started", "written", "delivered"]
WAITING: tuple[Stage, ...] = ("proposed", "approved")
BACKLOG: tuple[Stage, ...] = (*WAITING, "rejected")
UNDER_WAY: tuple[Stage, ...] = ("queued", "started", "written")
CALENDAR: tuple[Stage, ...] = (*UNDER_WAY, "delivered")


class Arrival(Value):
    """What became of the post at one target."""

    address: str = ""
    is_live: bool = False
    remark: str = ""
    failed: bool = False


class Entry(Value):
    id: str = Field(default_factory=lambda: f"post-{secrets.token_hex(5)}")
    """Never all digits, which a spreadsheet would round."""
    stage: Stage = "queued"
    brief: Brief
    """Its `publish_at` has an offset, and is empty in the backlog."""
    withdrawn: str = ""
    """Why it goes no further. Its stage stays, so that it can come back and not be paid twice."""

    reason: str = ""
    """What led the backlog to propose it."""
    rank: int = 0
    round: str = ""
    """The round that took it from the backlog. Empty for a post that a sheet queued."""

    run: str = ""
    """The flow run that writes it."""
    article: str = ""
    retries: int = 0
    progress: str = ""
    """What its run was last seen doing."""
    note: str = ""
    arrivals: dict[str, Arrival] = Field(default_factory=dict)

    @property
    def due(self) -> datetime.datetime:
        return datetime.datetime.fromisoformat(self.brief.publish_at)

    @property
    def is_under_way(self) -> bool:
        return self.stage in UNDER_WAY and not self.withdrawn

    @property
    def status(self) -> str:
        arrivals = self.arrivals.values()
        if self.stage == "delivered":
            return "published" if all(arrival.is_live for arrival in arrivals) else "drafted"
        if self.withdrawn:
            return "withdrawn"
        if any(arrival.failed for arrival in arrivals):
            return "failed"
        return self.progress if self.stage == "started" else self.stage
