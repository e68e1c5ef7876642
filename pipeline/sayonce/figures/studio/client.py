"""Reaches this machine's studio, and starts it if it is not open."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from sayonce.domain.figure import Order, Painting
from sayonce.errors import SayonceError
from sayonce.figures.studio.door import Address, Describe, Door, Paint, Stay
from sayonce.figures.studio.setup import Setup
from sayonce.settings import Settings
from sayonce.templating import Templates

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.02
_QUIET_POLL_SECONDS = 0.25
_OPENING_SECONDS = 60


class Studio(Protocol):
    """Where pictures are diffused: here, or on another machine."""

    async def paint(self, order: Order) -> Painting: ...


@asynccontextmanager
async def painting_studio(settings: Settings, warm: bool = False) -> AsyncIterator[Studio | None]:
    """None where figures are to be drawn. The model begins to load at once."""
    if (setup := Setup.for_painting(settings)) is None:
        yield None
        return
    async with LocalStudio(setup, settings).held_open(warm) as studio:
        yield studio


class LocalStudio:
    def __init__(self, setup: Setup, settings: Settings) -> None:
        self._setup, self._door = setup, Door.in_cache(setup.cache)
        self._question = Templates(settings.templates).render("prompts/vision/describe.jinja")
        self._entering = asyncio.Lock()

    @asynccontextmanager
    async def held_open(self, warm: bool = False) -> AsyncIterator["LocalStudio"]:
        staying = asyncio.create_task(self._stay(warm))
        try:
            await asyncio.sleep(0)  # so that it is first in, and hears every message
            yield self
        finally:
            staying.cancel()
            await asyncio.wait([staying])

    async def paint(self, order: Order) -> Painting:
        painting: Painting = await self._ask(
            Paint(setup=self._setup, order=order, question=self._question)
        )
        return painting

    async def describe(self, file: Path) -> str:
        request = Describe(setup=self._setup, file=file.absolute(), question=self._question)
        return str(await self._ask(request))

    async def _stay(self, warm: bool) -> None:
        setup: Setup | None = self._setup
        with suppress(SayonceError):  # whatever asks for a picture meets it too, and reports it
            while True:
                connection, _ = await self._enter(Stay(setup=setup, warm=warm))
                setup = None  # loading it may be what ends the studio
                with connection, suppress(EOFError, OSError):
                    while True:
                        log.info("%s", (await _receive(connection, _QUIET_POLL_SECONDS))[1])

    async def _ask(self, request: Paint | Describe) -> Any:
        """A studio that dies, as when the system runs out of memory, gets one more chance."""
        for _ in range(2):
            connection, address = await self._enter(request)
            with connection, suppress(EOFError, OSError):
                return await self._outcome(connection, address)
        raise SayonceError(f"The picture process died twice. {self._door.log} may say why.")

    async def _outcome(self, connection: Connection, address: Address) -> Any:
        reply, value = await _receive(connection)
        if reply == "begun":  # a download or a queue may rightly take longer than the limit
            try:
                reply, value = await asyncio.wait_for(_receive(connection), self._setup.timeout)
            except TimeoutError:
                os.kill(address.pid, signal.SIGTERM)  # or it would hold up every later picture
                raise SayonceError(
                    f"The picture took over {self._setup.timeout:g} s. Raise image_timeout."
                ) from None
        if reply == "failed":
            raise SayonceError(value)
        return value

    async def _enter(self, request: Stay | Paint | Describe) -> tuple[Connection, Address]:
        started: subprocess.Popen[bytes] | None = None
        async with self._entering:
            for _ in range(int(_OPENING_SECONDS / _POLL_SECONDS)):
                with suppress(OSError, EOFError, AuthenticationError, ValidationError):
                    address = Address.model_validate_json(self._door.address.read_bytes())
                    key = address.key.encode()
                    connection = await asyncio.to_thread(Client, address.socket, authkey=key)
                    connection.send(request)
                    return connection, address
                # One that finds another still holding the GPU ends at once, and without error.
                if started is None or started.poll() == 0:
                    started = self._start()
                elif started.returncode:
                    break
                await asyncio.sleep(_POLL_SECONDS)
        raise SayonceError(f"The picture process did not start. {self._door.log} may say why.")

    def _start(self) -> subprocess.Popen[bytes]:
        folder = self._door.folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._door.log.open("ab") as output:
                return subprocess.Popen(
                    [sys.executable, "-P", "-m", __package__, folder],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,  # Ctrl-C in this run must not stop another's pictures
                )
        except OSError as error:
            raise SayonceError(
                f"Cannot use {folder}: {error.strerror}. Set SAYONCE_CACHE."
            ) from error


async def _receive(connection: Connection, pause: float = _POLL_SECONDS) -> tuple[str, Any]:
    """Polled, since a thread that waited on it could not be cancelled."""
    while not connection.poll():
        await asyncio.sleep(pause)
    reply: tuple[str, Any] = connection.recv()
    return reply
