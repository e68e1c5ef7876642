"""What `sayonce paint` runs: a Prefect worker that keeps this machine's studio warm."""

import asyncio
import socket
from contextlib import suppress

import httpx
from prefect.client.orchestration import get_client

from sayonce.cli.output import say
from sayonce.errors import SayonceError, one_line
from sayonce.figures.studio.client import painting_studio
from sayonce.service.names import PICTURE_POOL
from sayonce.settings import Settings
from sayonce_flows.local.deployment import deploy
from sayonce_flows.local.service import cancel_on_signals
from sayonce_flows.local.worker import WarmWorker, await_warmth, warm_up
from sayonce_flows.pictures.flow import paint_picture

_RUNS = 4  # they queue for the GPU, and their starts and ends overlap its work


async def work(settings: Settings) -> None:
    cancel_on_signals()
    with suppress(asyncio.CancelledError):
        async with painting_studio(settings, warm=True) as studio, get_client() as client:
            if studio is None:
                raise SayonceError("This machine cannot paint. Name a model in image_model.")
            try:
                await deploy(client, paint_picture, PICTURE_POOL)
            except httpx.HTTPError as error:
                raise SayonceError(
                    f"Cannot use the Prefect server. {one_line(error)} "
                    "Check PREFECT_API_URL and PREFECT_API_AUTH_STRING."
                ) from None
            warm_up()
            await asyncio.to_thread(await_warmth)
            worker = WarmWorker(
                PICTURE_POOL, _RUNS, name=f"sayonce paint on {socket.gethostname()}"
            )
            await worker.start(printer=lambda _: say("Waiting for orders. Ctrl-C stops."))
