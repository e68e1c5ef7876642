"""Deploys the calendar's flows, and schedules each only once it has something to do."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
from prefect import Flow
from prefect.client.orchestration import PrefectClient

from sayonce.calendar.settings import CalendarSettings
from sayonce.errors import SayonceError
from sayonce.service.home import ServiceHome
from sayonce.service.settings import Timing
from sayonce.store.entries import Entries
from sayonce_flows.calendar.backlog import tend_backlog
from sayonce_flows.calendar.run import run_calendar
from sayonce_flows.local.deployment import deploy
from sayonce_flows.local.schedules import apply_schedules

_LOOK_SECONDS = 5


@dataclass
class CalendarSchedules:
    client: PrefectClient
    entries: Entries
    calendar: CalendarSettings
    home: ServiceHome
    is_in_use: bool = False

    async def apply(self) -> None:
        backlog, has_entries = self.calendar.backlog, self.entries.exist()
        await self._schedule(tend_backlog, backlog.cron, wanted=bool(backlog.objective))
        await self._schedule(run_calendar, self.calendar.cron, wanted=has_entries)
        self.is_in_use = has_entries

    async def watch(self) -> None:
        """So that the first import needs no restart. It never returns."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            with suppress(httpx.HTTPError, SayonceError):  # recovery reports an outage
                if not self.is_in_use and self.entries.exist():
                    await self.apply()

    async def _schedule(self, flow: Flow[..., Any], cron: str, wanted: bool) -> None:
        timing = Timing(cron=cron, timezone=self.calendar.timezone or "UTC")
        memo = self.home.folder / f"schedules-{flow.name}.json"
        deployment = await deploy(self.client, flow)
        await apply_schedules(self.client, deployment, {"default": timing} if wanted else {}, memo)
