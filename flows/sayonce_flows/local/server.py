"""Prefect's own server, with three additions.

SQLite takes simultaneous calls, each brief is checked in full, and the worker hears of new runs.
"""

import asyncio
import socket
import threading
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.settings import get_current_settings
from pydantic import ValidationError
from sqlalchemy.ext.asyncio import AsyncSession, AsyncSessionTransaction
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError, explain

_LONGEST_TURN_SECONDS = 45  # a client gives up after 60
_NEW_RUN = "/create_flow_run"
_MAY_QUEUE_A_RUN = (_NEW_RUN, "/set_state", "/resume")


class _QueueingSqlite(AioSqliteConfiguration):
    """A transaction that reads and then writes fails at once if another wrote in between,
    which Prefect answers with a 503. One that takes the write lock first waits its turn.

    It waits here, in order and without a connection. In SQLite, the waiting would use up the pool.
    """

    def __init__(self, connection_url: str) -> None:
        super().__init__(connection_url=connection_url)
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def begin_transaction(
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AsyncGenerator[AsyncSessionTransaction, None]:
        async with AsyncExitStack() as held:
            with suppress(TimeoutError):  # so that a transaction inside another cannot hang
                async with asyncio.timeout(_LONGEST_TURN_SECONDS):
                    await held.enter_async_context(self._turn)
            async with super().begin_transaction(session, with_for_update=True) as transaction:
                yield transaction


async def _refuse_bad_briefs(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Prefect checks the JSON schema alone, which cannot know a language or suggest a spelling."""
    try:
        brief = (await request.json())["parameters"]["brief"]
        if "__prefect_kind" not in str(brief):  # a template, which Prefect has yet to fill in
            Brief.model_validate(brief)
    except ValidationError as error:
        return JSONResponse({"detail": f"Bad brief: {explain(error)}"}, status_code=422)
    except (ValueError, LookupError, TypeError):
        pass  # there is no brief in it; Prefect says so
    return await call_next(request)


def _reception(app: ASGIApp, bell: threading.Event) -> ASGIApp:
    checked = BaseHTTPMiddleware(app, _refuse_bad_briefs)  # too slow for every request

    async def receive_request(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        await (checked if path.endswith(_NEW_RUN) else app)(scope, receive, send)
        if path.endswith(_MAY_QUEUE_A_RUN):
            bell.set()

    return receive_request


@asynccontextmanager
async def prefect_server(
    listener: socket.socket, bell: threading.Event
) -> AsyncIterator[asyncio.Task[None]]:
    """Serves from a thread of its own. The task ends if the server does.

    It sets `bell` whenever a request may have queued a run.
    """
    database = get_current_settings().server.database.connection_url
    if database and (url := database.get_secret_value()).startswith("sqlite"):
        set_database_config(_QueueingSqlite(connection_url=url))
    app: Any = create_app(final=True)
    # Appended, and so run after the password is checked.
    app.api_app.user_middleware.append(Middleware(_reception, bell))
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="warning", timeout_keep_alive=60, timeout_graceful_shutdown=2)
    )
    serving = asyncio.create_task(asyncio.to_thread(server.run, [listener]))
    try:
        while not server.started:
            if serving.done():
                raise SayonceError("The Prefect server did not start. Its log is above.")
            await asyncio.sleep(0.05)
        yield serving
    finally:
        server.should_exit = True
        await asyncio.wait([serving])
