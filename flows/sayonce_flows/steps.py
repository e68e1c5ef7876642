"""Makes each stage and section a task, and the engine's messages the run's log."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler

from sayonce.domain.plan import Plan
from sayonce.errors import SayonceError
from sayonce_flows.exhibits import PERCENT_BEFORE, Exhibits

T = TypeVar("T")


@dataclass(frozen=True)
class TaskSteps:
    exhibits: Exhibits

    async def __call__(self, name: str, work: Callable[[], Awaitable[T]]) -> T:
        # The journal is the only cache, and the gateway the only one to retry.
        # Prefect formats a run's name, so the braces in a heading are doubled.
        @task(
            name=name.split()[0],
            task_run_name=name.replace("{", "{{").replace("}", "}}"),
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        async def run() -> T:
            return await work()

        if name in PERCENT_BEFORE:
            await self.exhibits.show_progress(PERCENT_BEFORE[name], f"Stage: {name}")
        outcome = await run()
        if isinstance(outcome, Plan):
            await self.exhibits.show_plan(outcome)
        return outcome


@contextmanager
def engine_messages() -> Iterator[None]:
    log, handler = logging.getLogger("sayonce"), APILogHandler()
    logging.getLogger("prefect.task_runs").addFilter(_without_known_tracebacks)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _without_known_tracebacks(record: logging.LogRecord) -> bool:
    """The task's state has the whole message. A traceback would add causes that may quote a key."""
    return not (record.exc_info and isinstance(record.exc_info[1], SayonceError))
