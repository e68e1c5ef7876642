"""Runs the server, the worker and recovery until a signal stops them."""

import asyncio
import datetime
import logging
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from uuid import UUID

import httpx
from prefect.client.orchestration import PrefectClient, get_client

from sayonce.calendar.settings import calendar_settings
from sayonce.errors import SayonceError
from sayonce.figures.studio.client import painting_studio
from sayonce.service.home import ServiceHome
from sayonce.service.names import POOL
from sayonce.service.settings import ServiceSettings, runs_that_fit
from sayonce.settings import Settings
from sayonce.store.entries import Entries
from sayonce.store.jobs import Jobs
from sayonce_flows.local.calendar import CalendarSchedules
from sayonce_flows.local.deployment import deploy
from sayonce_flows.local.schedules import apply_schedules, read_schedules
from sayonce_flows.local.server import prefect_server
from sayonce_flows.local.worker import WarmWorker, await_warmth, warm_up
from sayonce_flows.publish import publish_article
from sayonce_flows.recovery import Recovery
from sayonce_flows.write import write_article

_SWEEP_SECONDS = 2
log = logging.getLogger("sayonce")


async def run_service(
    listener: socket.socket,
    jobs: Jobs,
    settings: Settings,
    service: ServiceSettings,
    home: ServiceHome,
    greet: Callable[[UUID], None],
) -> None:
    schedules, calendar = read_schedules(service), calendar_settings(settings)
    cancel_on_signals()
    warm_up()
    # Held open, so that the image model stays loaded and compiled from one article to the next.
    studio = nullcontext() if service.remote_pictures else painting_studio(settings, warm=True)
    bell = threading.Event()
    with suppress(asyncio.CancelledError):
        async with studio, prefect_server(listener, bell) as serving, get_client() as client:
            await deploy(client, publish_article)
            deployment = await deploy(client, write_article)
            await apply_schedules(client, deployment, schedules, home.folder / "schedules.json")
            timetable = CalendarSchedules(client, Entries(jobs.database), calendar, home)
            await timetable.apply()
            await asyncio.to_thread(await_warmth)
            worker = WarmWorker(POOL, service.runs or runs_that_fit(settings), bell=bell)
            await _work(
                client, jobs, service, worker, timetable, serving, lambda: greet(deployment)
            )


def cancel_on_signals() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task

    def stop(*_: object) -> None:
        if not task.cancelling():  # a second Ctrl-C must not cut the tidying short
            loop.call_soon_threadsafe(task.cancel)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


async def _work(
    client: PrefectClient,
    jobs: Jobs,
    service: ServiceSettings,
    worker: WarmWorker,
    timetable: CalendarSchedules,
    serving: asyncio.Task[None],
    greet: Callable[[], None],
) -> None:
    recovery = Recovery(
        client, jobs, service, worker.processes, datetime.datetime.now(datetime.UTC)
    )
    await recovery.close_stray_tasks()
    tasks = [
        asyncio.create_task(worker.start(printer=lambda _: greet())),
        asyncio.create_task(_keep_sweeping(recovery)),
        asyncio.create_task(timetable.watch()),
    ]
    try:
        done, _ = await asyncio.wait([serving, *tasks], return_when=asyncio.FIRST_COMPLETED)
        raise SayonceError(f"The service failed: {done.pop().exception()!r}. Start it again.")
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for run_id in worker.interrupted:
            await recovery.put_back(run_id)


async def _keep_sweeping(recovery: Recovery) -> None:
    while True:
        try:
            await recovery.sweep()
        except (httpx.HTTPError, SayonceError) as error:
            log.warning("Could not look for dead runs, and will try again: %s", error)
        await asyncio.sleep(_SWEEP_SECONDS)
