"""Prefect's own server, with two mends: SQLite under load, and a full check of each brief."""

import asyncio
import socket
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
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

from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError, explain


class _QueueingSqlite(AioSqliteConfiguration):
    """A transaction that reads and then writes fails at once if another wrote in between,
    which Prefect answers with a 503. One that takes the write lock first waits its turn.
    """

    @asynccontextmanager
    async def begin_transaction(
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AsyncGenerator[AsyncSessionTransaction, None]:
        async with super().begin_transaction(session, with_for_update=True) as transaction:
            yield transaction


async def _refuse_bad_briefs(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Prefect checks the JSON schema alone, which cannot know a language or suggest a spelling."""
    if request.method == "POST" and request.scope["path"].endswith("/create_flow_run"):
        try:
            brief = (await request.json())["parameters"]["brief"]
            if "__prefect_kind" not in str(brief):  # a template, which Prefect has yet to fill in
                Brief.model_validate(brief)
        except ValidationError as error:
            return JSONResponse({"detail": f"Bad brief: {explain(error)}"}, status_code=422)
        except (ValueError, LookupError, TypeError):
            pass  # there is no brief in it; Prefect says so
    return await call_next(request)


@asynccontextmanager
async def prefect_server(listener: socket.socket) -> AsyncIterator[asyncio.Task[None]]:
    """Serves from a thread of its own. The task ends if the server does."""
    database = get_current_settings().server.database.connection_url
    if database and (url := database.get_secret_value()).startswith("sqlite"):
        set_database_config(_QueueingSqlite(connection_url=url))
    app: Any = create_app(final=True)
    # Appended, and so run after the password is checked.
    app.api_app.user_middleware.append(Middleware(BaseHTTPMiddleware, _refuse_bad_briefs))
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
