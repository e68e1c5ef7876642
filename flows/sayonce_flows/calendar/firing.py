"""What the two scheduled flows share: one firing at a time, and none that a later one makes up."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Completed, Failed

from sayonce.calendar.settings import CalendarSettings, calendar_settings
from sayonce.errors import BusyError, SayonceError
from sayonce.settings import Settings, load_settings
from sayonce.store.jobs import Jobs
from sayonce_flows.firings import is_superseded
from sayonce_flows.recovery import as_sole_process


class Firing(NamedTuple):
    id: UUID
    client: PrefectClient
    jobs: Jobs
    settings: Settings
    calendar: CalendarSettings


async def fire(work: Callable[[Firing], Awaitable[str]]) -> State[Any]:
    """`work` says what it did, and raises BusyError if another firing holds its lock."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    client, run = context.client, context.flow_run
    assert isinstance(client, PrefectClient)
    if await is_superseded(client, run):
        return Cancelled(name="Skipped", message="A later firing of its schedule is due.")
    try:
        settings = load_settings()
        jobs = Jobs.open(settings)
        with as_sole_process(jobs):
            firing = Firing(run.id, client, jobs, settings, calendar_settings(settings))
            with suppress(BusyError):
                return Completed(message=await work(firing))
            return Cancelled(name="Skipped", message="Another firing is at work.")
    except SayonceError as error:
        return Failed(message=str(error))
