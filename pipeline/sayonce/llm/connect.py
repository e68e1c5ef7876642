"""Chooses the back end that the settings name."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sayonce.llm.backend import Backend, without_credentials
from sayonce.settings import Settings

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


def model_name(settings: Settings) -> str:
    """For people to read, and so without the path of a local folder."""
    folder = Path(settings.local_model).expanduser()
    embedded = folder.resolve().name if folder.is_dir() else settings.local_model
    draft, plan, judge = (model or embedded for model in settings.models)
    roles = {"planning": plan, "judging": judge}
    others = ", ".join(f"{role}: {name}" for role, name in roles.items() if name != draft)
    return f"{draft} ({others})" if others else draft


def server_address(settings: Settings) -> str | None:
    address = os.environ.get("OPENAI_BASE_URL")
    return without_credentials(address) if any(settings.models) and address else None


@asynccontextmanager
async def connect(settings: Settings, base_url: str | None = None) -> AsyncIterator[Backend]:
    """To `settings.model`. `base_url` is the server to use when OPENAI_BASE_URL names none."""
    backend: Backend
    async with AsyncExitStack() as held:
        if settings.model:
            from sayonce.llm.server import ServerBackend

            backend = ServerBackend(settings.model, settings, base_url)
        else:
            from sayonce.llm.embedded import EmbeddedBackend

            held.callback((await _wait_for_memory(settings)).release)
            backend = EmbeddedBackend(settings.local_model, settings.cache, settings.context_tokens)
        held.push_async_callback(backend.close)
        if settings.small_model is not None:
            backend.small = settings.small_model
        yield backend


async def _wait_for_memory(settings: Settings) -> FileLock:
    """A place among the runs that hold the embedded model. It is free again if its run is killed.

    The locks lie in the cache, which runs with different homes share.
    """
    folder = settings.cache / "locks"
    places = [FileLock(folder / f"embedded-{number}") for number in range(settings.local_runs)]
    said = False
    while True:
        for place in places:
            with suppress(Timeout):
                place.acquire(blocking=False)
                return place
        if not said:
            said = True
            log.info(
                "Waiting for another run to finish with the embedded model, to spare memory. "
                "SAYONCE_LOCAL_RUNS lets more than %d run at once.",
                settings.local_runs,
            )
        await asyncio.sleep(_POLL_SECONDS)
