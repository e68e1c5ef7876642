"""A process worker whose runs start warm.

Prefect's own starts a new interpreter for each run, which then spends seconds on imports.
This one forks each run from a process that has done them.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
import time
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from uuid import UUID

from anyio.abc import TaskStatus
from prefect.client.schemas.objects import FlowRun
from prefect.engine import handle_engine_signals
from prefect.flow_engine import run_flow
from prefect.flows import load_flow_from_entrypoint
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker, ProcessWorkerResult

from sayonce_flows.listing import runs_where

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_PROCESSES = multiprocessing.get_context("forkserver") if _CAN_FORK else multiprocessing
_CROWD = 4
_WATCH_SECONDS = 0.1
_LOOK_SECONDS = 2
_POLL_SECONDS = 0.5
_QUIET_POLL_SECONDS = 5
_BUSY_POLL_SECONDS = 15
_NOT_CANCELLED = {"state": {"type": {"not_any_": ["CANCELLING", "CANCELLED"]}}}


def warm_up() -> None:
    """Begins the imports. Call it from the main thread."""
    if _CAN_FORK:
        forkserver.set_forkserver_preload(["sayonce_flows.local.preload"])
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # for the new process to inherit
        forkserver.ensure_running()
        signal.signal(signal.SIGINT, handler)


def await_warmth() -> None:
    first = _PROCESSES.Process()
    first.start()
    first.join()


class WarmWorker(ProcessWorker):
    def __init__(
        self,
        pool: str,
        limit: int,
        name: str = "sayonce serve",
        bell: threading.Event | None = None,
    ) -> None:
        """`bell` is set by a server in this process, when it may have queued a run."""
        super().__init__(pool, name=name, limit=limit, prefetch_seconds=0)
        self.processes: dict[UUID, BaseProcess] = {}
        self.interrupted: list[UUID] = []
        """The runs that were under way when the worker was stopped."""
        self._bell = bell
        self._unwanted: list[BaseProcess] = []
        self._polled = self._looked = 0.0

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "warm-process"  # or it would replace Prefect's own class in Prefect's registry

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        await self._find_unwanted()
        if time.monotonic() - self._polled < self._poll_interval():
            return []
        self._polled = time.monotonic()
        if self._bell:
            self._bell.clear()
        return await super().get_and_submit_flow_runs()

    def _poll_interval(self) -> float:
        """Each poll fetches the whole queue, and even an empty one keeps the server busy."""
        if not self.limiter.available_tokens:
            return _BUSY_POLL_SECONDS  # only to show life
        if self._bell and not self._bell.is_set():
            return _QUIET_POLL_SECONDS  # for the schedules
        return _POLL_SECONDS

    async def run(
        self,
        flow_run: FlowRun,
        configuration: ProcessJobConfiguration,
        task_status: TaskStatus[int] | None = None,
    ) -> ProcessWorkerResult:
        assert flow_run.deployment_id
        entrypoint = (await self.client.read_deployment(flow_run.deployment_id)).entrypoint
        flow_run = await self.client.read_flow_run(flow_run.id)  # it is Pending by now
        is_crowded = len(self.processes) >= _CROWD
        process = _PROCESSES.Process(target=_run_flow, args=(entrypoint, flow_run, is_crowded))
        process.start()
        self.processes[flow_run.id] = process
        try:
            if task_status and process.pid:
                task_status.started(process.pid)
            exit_code = await self._watch(process)
        except asyncio.CancelledError:
            self.interrupted.append(flow_run.id)
            raise
        finally:
            process.kill()  # safe at any moment: the journal has every finished call
            process.join()
            del self.processes[flow_run.id]
            if self._bell:  # a queued run may have been waiting for this place
                self._bell.set()
        return ProcessWorkerResult(status_code=exit_code, identifier=str(process.pid))

    async def _watch(self, process: BaseProcess) -> int:
        """Its exit code; or 0 as soon as a person cancels or deletes its run."""
        # Not `join` in a thread: starting a process also reads the others' exit codes,
        # and whichever thread reads second takes a clean end for a crash.
        while process.exitcode is None and process not in self._unwanted:
            await asyncio.sleep(_WATCH_SECONDS)
        return process.exitcode or 0

    async def _find_unwanted(self) -> None:
        if self.processes and time.monotonic() - self._looked > _LOOK_SECONDS:
            self._looked, begun = time.monotonic(), dict(self.processes)
            for run in await runs_where(self.client, _NOT_CANCELLED | {"id": {"any_": [*begun]}}):
                begun.pop(run.id, None)
            self._unwanted = list(begun.values())


def _run_flow(entrypoint: str, flow_run: FlowRun, is_crowded: bool) -> None:
    if is_crowded and os.name == "posix":
        os.nice(10)  # or the server, which all runs and people wait for, would get one run's share
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the service to act on
    threading.Thread(target=_die_with_parent, daemon=True).start()
    logging.getLogger("prefect.flow_runs").addFilter(_is_no_false_alarm)
    with handle_engine_signals(flow_run.id):
        outcome = run_flow(load_flow_from_entrypoint(entrypoint), flow_run, return_type="state")
        if asyncio.iscoroutine(outcome):
            asyncio.run(outcome)


def _is_no_false_alarm(record: logging.LogRecord) -> bool:
    """Prefect logs it as an error that a run waits at a gate."""
    return not record.getMessage().startswith("Finished in state Suspended")


def _die_with_parent() -> None:
    """Or a killed service would leave runs that go on spending money."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
