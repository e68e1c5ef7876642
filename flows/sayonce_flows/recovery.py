"""Finds runs whose process has died, and puts them back in the queue.

A run holds a lock in the database for as long as its process lives, on whichever machine.
"""

import asyncio
import datetime
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from uuid import UUID

from prefect import flow
from prefect.client.orchestration import PrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import Abort, ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed, Crashed, Failed, Scheduled

from sayonce.errors import BusyError
from sayonce.service.names import BACKLOG_FLOW, CALENDAR_FLOW, FLOW, PUBLISH_FLOW
from sayonce.service.settings import ServiceSettings, service_settings
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce_flows.listing import in_state, runs_where
from sayonce_flows.steps import engine_messages
from sayonce_flows.webhook import announce

RECOVERIES = 3
_SWEEPER = "recover-runs"
_RECOVERING = "Recovering"
_CUT_SHORT = "Its process ended."
_UNDER_WAY = in_state("PENDING", "RUNNING", "CRASHED", "CANCELLING")
_TIME_TO_START = datetime.timedelta(seconds=60)
# A live run is without its lock for a moment at each end. And a worker reports a crash
# twice, two seconds apart, so that its second report would overwrite a quicker recovery.
_SECOND_LOOK_SECONDS = 5


def lock_name(run_id: UUID | str) -> str:
    return f"run-{run_id}"


@contextmanager
def as_sole_process(jobs: Jobs) -> Iterator[None]:
    """Around a flow's work: holds the run's lock, and makes the engine's messages its log."""
    with ExitStack() as held:
        try:
            held.enter_context(jobs.holding(lock_name(flow_run.id)))
        except BusyError:
            raise Abort("Another process has this run, and will report its end.") from None
        held.enter_context(engine_messages())
        yield


@flow(name=_SWEEPER, retries=20, retry_delay_seconds=30)  # the database may be down too
async def recover_runs() -> None:
    """Resume the articles whose worker has died. A trigger starts this; nobody needs to."""
    settings = load_settings()
    jobs = Jobs.open(settings)
    async with get_client() as client:
        with as_sole_process(jobs):
            recovery = Recovery(client, jobs, service_settings(settings))
            await recovery.sweep()
            await recovery.close_dead_sweeps()


@dataclass(frozen=True)
class Recovery:
    client: PrefectClient
    jobs: Jobs
    service: ServiceSettings
    alive: Collection[UUID] = ()
    """Runs that the caller knows to have a process."""
    started: datetime.datetime | None = None
    """When the caller's worker did. A run that was starting before then never will."""

    async def sweep(self) -> None:
        await self._each_dead([FLOW], self._settle_article)
        await self._each_dead([PUBLISH_FLOW, CALENDAR_FLOW, BACKLOG_FLOW], self._settle)

    async def close_dead_sweeps(self) -> None:
        replaced: State[Any] = Failed(message="Its process died. A later run did its work.")
        await self._each_dead([_SWEEPER], lambda run: self._move(run.id, replaced))

    async def close_stray_tasks(self) -> None:
        """The server stores the states of tasks in batches, and may have died with one in hand."""
        await self._close_tasks(in_state("COMPLETED"), Completed())
        at_rest = in_state("SCHEDULED", "PAUSED", "FAILED", "CANCELLED")
        await self._close_tasks(at_rest, Crashed(message=_CUT_SHORT))

    async def put_back(self, run_id: UUID) -> None:
        """A run that was stopped on purpose, which costs it none of its recoveries."""
        with suppress(ObjectNotFound):
            state = (await self.client.read_flow_run(run_id)).state
            if state and (state.is_pending() or state.is_running() or state.is_crashed()):
                message = "The service was stopped."
                await self._move(run_id, Scheduled(name="Interrupted", message=message))

    async def _each_dead(
        self, names: list[str], act: Callable[[FlowRun], Awaitable[object]]
    ) -> None:
        others = {"id": {"not_any_": list(self.alive)}}
        runs = await runs_where(self.client, _UNDER_WAY | others, names)
        if not (suspects := list(filter(self._seems_dead, runs))):
            return
        await asyncio.sleep(_SECOND_LOOK_SECONDS)
        for suspect in suspects:
            # Holding its lock also keeps two sweeps from settling one run.
            with suppress(BusyError, ObjectNotFound), self.jobs.holding(lock_name(suspect.id)):
                run = await self.client.read_flow_run(suspect.id)
                if run.state_id == suspect.state_id and run.id not in self.alive:
                    await act(run)

    def _seems_dead(self, run: FlowRun) -> bool:
        if not (run.deployment_id and run.state) or run.id in self.alive:
            return False
        lately = datetime.datetime.now(datetime.UTC) - _TIME_TO_START
        since = max(lately, self.started or lately)
        starting = run.state.is_pending() and run.state.timestamp > since
        return not (starting or self.jobs.is_held(lock_name(run.id)))

    async def _settle_article(self, run: FlowRun) -> None:
        if (state := await self._settle(run)).is_final():
            await announce(self.service, run.id, state)

    async def _settle(self, run: FlowRun) -> State[Any]:
        state: State[Any]
        if run.state and run.state.is_cancelling():
            state = Cancelled(message="Cancelled. Retry goes on from here.")
        elif (used := await self._recoveries_used(run.id)) < RECOVERIES:
            message = f"Its process died. This is recovery {used + 1} of {RECOVERIES}."
            state = Scheduled(name=_RECOVERING, message=message)
        else:
            state = Failed(
                message=f"Its process died {used + 1} times. See whether the machine "
                "ran out of memory, then Retry: finished calls are kept."
            )
        await self._move(run.id, state)
        return state

    async def _recoveries_used(self, run_id: UUID) -> int:
        """Since a person last had a hand in the run."""
        states = await self.client.read_flow_run_states(run_id)
        recent = takewhile(
            lambda state: not (state.is_failed() or state.is_cancelled() or state.is_paused()),
            sorted(states, key=lambda state: state.timestamp, reverse=True),
        )
        return sum(state.name == _RECOVERING for state in recent)

    async def _move(self, run_id: UUID, state: State[Any]) -> None:
        await self._close_tasks({"id": {"any_": [run_id]}}, Crashed(message=_CUT_SHORT))
        await self.client.set_flow_run_state(run_id, state)

    async def _close_tasks(self, of_runs: dict[str, Any], state: State[Any]) -> None:
        for task in await self.client.read_task_runs(
            flow_run_filter=FlowRunFilter.model_validate(of_runs),
            task_run_filter=TaskRunFilter.model_validate(in_state("PENDING", "RUNNING")),
        ):
            await self.client.set_task_run_state(task.id, state, force=True)
