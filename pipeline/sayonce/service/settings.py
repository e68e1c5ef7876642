"""The [service] table of sayonce.toml."""

import base64
import datetime
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from sayonce.domain.brief import Brief
from sayonce.domain.value import Value
from sayonce.errors import SayonceError, explain
from sayonce.settings import Settings

_FEW_RUNS, _MOST_RUNS = 4, 20
_BYTES_A_RUN = 2**30  # twice what one takes without sources
_CONTAINER_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")
_CGROUP = Path("/sys/fs/cgroup")


def _require_cron(cron: str) -> str:
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields")
        CronSim(cron, datetime.datetime.now())
    except CronSimError as error:
        raise ValueError(f'{error} in {cron!r}; "0 7 * * mon" is 7:00 each Monday') from error
    return cron


Cron = Annotated[str, AfterValidator(_require_cron)]


class Timing(Value):
    cron: Cron
    timezone: str
    active: bool = True

    @field_validator("timezone")
    @classmethod
    def _require_timezone(cls, name: str) -> str:
        if name not in available_timezones():
            raise ValueError(f"{name!r} is not a time zone; give one such as Europe/Berlin or UTC")
        return name


class Schedule(Timing):
    brief: Brief
    approve_plan: bool = False
    approve_article: bool = False


class ServiceSettings(Value):
    runs: int | None = Field(None, ge=1)
    """How many articles `sayonce serve` writes at once. None leaves it to `runs_that_fit`."""
    approve_plan: bool = False
    approve_article: bool = False
    remote_pictures: bool = False
    """Order pictures from `sayonce paint` workers, and make none on this machine."""
    webhook_url: SecretStr | None = None
    """Secret, since many receivers put a token in the path."""
    schedules: dict[str, Schedule] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _require_signed_webhook(self) -> Self:
        if self.webhook_url:
            address = urlsplit(self.webhook_url.get_secret_value())
            if address.scheme not in ("http", "https") or not address.hostname:
                raise ValueError("webhook_url must start with https:// or http://")
            if not webhook_key():
                raise ValueError("a webhook is signed, so set SAYONCE_WEBHOOK_SECRET too")
        return self

    def with_gates(self, plan: bool, article: bool) -> Self:
        """A run can add gates, and cannot remove them."""
        return self.but(
            approve_plan=self.approve_plan or plan, approve_article=self.approve_article or article
        )


def runs_that_fit(settings: Settings) -> int:
    """A run mostly waits for the model's server, so memory is the limit, and not the cores."""
    import psutil

    # The embedded model takes one run at a time, and PostgreSQL 100 connections by default.
    if settings.database_url or not all(settings.models):
        return _FEW_RUNS
    memory = psutil.virtual_memory().total
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            memory = min(memory, int((_CGROUP / name).read_text("ascii")))
    return max(_FEW_RUNS, min(_MOST_RUNS, memory // _BYTES_A_RUN))


def webhook_key() -> bytes:
    """Standard Webhooks writes a key as whsec_ and base64. Any other secret is its own key."""
    secret = os.environ.get("SAYONCE_WEBHOOK_SECRET", "")
    if not secret.startswith("whsec_"):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix("whsec_") + "==")
    except ValueError:
        raise ValueError("after whsec_, SAYONCE_WEBHOOK_SECRET must be base64") from None


def service_settings(settings: Settings) -> ServiceSettings:
    table: dict[str, Any] = dict(settings.service)
    if url := os.environ.get("SAYONCE_WEBHOOK_URL"):
        table["webhook_url"] = url
    try:
        return ServiceSettings.model_validate(table)
    except ValidationError as error:
        # Pydantic's own report quotes the values, and would end up in a run's log.
        raise SayonceError(f"Bad [service] setting in sayonce.toml: {explain(error)}") from None
