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
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from uuid import UUID

import httpx
from anyio.abc import TaskStatus
from prefect.client.schemas.objects import FlowRun
from prefect.engine import handle_engine_signals
from prefect.exceptions import ObjectNotFound
from prefect.flow_engine import run_flow
from prefect.flows import load_flow_from_entrypoint
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker, ProcessWorkerResult

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_PROCESSES = multiprocessing.get_context("forkserver") if _CAN_FORK else multiprocessing
_LOOK_SECONDS = 2
_BUSY_POLL_SECONDS = 15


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
    def __init__(self, pool: str, limit: int, name: str = "sayonce serve") -> None:
        super().__init__(pool, name=name, limit=limit, prefetch_seconds=0)
        self.processes: dict[UUID, BaseProcess] = {}
        self.interrupted: list[UUID] = []
        """The runs that were under way when the worker was stopped."""
        self._polled = 0.0

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "warm-process"  # or it would replace Prefect's own class in Prefect's registry

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        """Each poll fetches the whole queue, so with no slot free it only polls to show life."""
        recently = time.monotonic() - self._polled < _BUSY_POLL_SECONDS
        if recently and not self.limiter.available_tokens:
            return []
        self._polled = time.monotonic()
        return await super().get_and_submit_flow_runs()

    async def run(
        self,
        flow_run: FlowRun,
        configuration: ProcessJobConfiguration,
        task_status: TaskStatus[int] | None = None,
    ) -> ProcessWorkerResult:
        assert flow_run.deployment_id
        entrypoint = (await self.client.read_deployment(flow_run.deployment_id)).entrypoint
        flow_run = await self.client.read_flow_run(flow_run.id)  # it is Pending by now
        process = _PROCESSES.Process(target=_run_flow, args=(entrypoint, flow_run))
        process.start()
        self.processes[flow_run.id] = process
        try:
            if task_status and process.pid:
                task_status.started(process.pid)
            exit_code = await self._watch(process, flow_run.id)
        except asyncio.CancelledError:
            self.interrupted.append(flow_run.id)
            raise
        finally:
            process.kill()  # safe at any moment: the journal has every finished call
            process.join()
            del self.processes[flow_run.id]
        return ProcessWorkerResult(status_code=exit_code, identifier=str(process.pid))

    async def _watch(self, process: BaseProcess, run_id: UUID) -> int:
        """Its exit code; or 0 as soon as a person cancels or deletes its run."""
        while True:
            await asyncio.to_thread(process.join, _LOOK_SECONDS)
            if process.exitcode is not None:
                return process.exitcode
            try:
                with suppress(httpx.HTTPError):
                    state = (await self.client.read_flow_run(run_id)).state
                    if state and (state.is_cancelling() or state.is_cancelled()):
                        return 0
            except ObjectNotFound:
                return 0


def _run_flow(entrypoint: str, flow_run: FlowRun) -> None:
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
