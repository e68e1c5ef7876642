"""The [calendar] table of sayonce.toml."""

import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, field_validator, model_validator

from sayonce.domain.brief import Brief
from sayonce.domain.moment import ZoneName
from sayonce.domain.value import Value
from sayonce.errors import SayonceError, explain
from sayonce.service.settings import Cron
from sayonce.settings import Settings


class BacklogSettings(Value):
    objective: str = Field("", max_length=2000)
    """What the blog is for. Without one there is no backlog."""
    cron: Cron = "0 6 * * mon"
    approve: bool = True
    """Whether a proposal waits for a person before it can be taken."""
    size: int = Field(20, ge=1, le=200)
    """No more is proposed while so many wait."""


class CalendarSettings(Value):
    cron: Cron = "*/15 * * * *"
    timezone: ZoneName = ""
    """Of the times in a calendar. Without one, that of the machine that reads it."""
    time: datetime.time = datetime.time(9)
    """For a date that has no time."""
    lead_days: float = Field(3, ge=0, le=365)
    at_once: int = Field(3, ge=1)
    """Articles under way. Below the service's `runs`, it leaves a slot for publishing on time."""
    approve_plan: bool = False
    approve_article: bool = False
    brief: dict[str, Any] = Field(default_factory=dict)
    """For whatever a row or a proposal leaves empty."""
    backlog: BacklogSettings = BacklogSettings()

    @field_validator("time", mode="before")
    @classmethod
    def _require_clock_time(cls, typed: object) -> object:
        if isinstance(typed, int | float):  # Pydantic would take 9 for seconds after midnight
            raise ValueError('write it as "09:00"')
        return typed.strip().zfill(5) if isinstance(typed, str) else typed

    @model_validator(mode="after")
    def _require_brief(self) -> Self:
        if {"topic", "publish_at"} & set(self.brief):
            raise ValueError("brief: each post has a topic and a date of its own; remove them")
        try:
            self.brief_on("Any topic")
        except ValidationError as error:
            raise ValueError(f"brief.{explain(error)}") from None
        return self

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @property
    def lead(self) -> datetime.timedelta:
        return datetime.timedelta(days=self.lead_days)

    def local(self, moment: datetime.datetime) -> datetime.datetime:
        """In the calendar's zone, which is also where a time without one is taken to be."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(self.zone)

    def brief_on(self, topic: str, **fields: Any) -> Brief:
        return Brief(**self.brief | fields, topic=topic)


def calendar_settings(settings: Settings) -> CalendarSettings:
    try:
        calendar = CalendarSettings.model_validate(settings.calendar)
    except ValidationError as error:
        raise SayonceError(f"Bad [calendar] setting in sayonce.toml: {explain(error)}") from None
    if len(settings.targets) == 1:
        return calendar.but(brief={"publish_to": tuple(settings.targets)} | calendar.brief)
    return calendar
