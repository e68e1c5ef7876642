"""Chooses the back end that the settings name."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sayonce.llm.backend import Backend, without_credentials
from sayonce.settings import Settings


def model_name(settings: Settings) -> str:
    """For people to read, and so without the path of a local folder."""
    folder = Path(settings.local_model).expanduser()
    return settings.model or (folder.resolve().name if folder.is_dir() else settings.local_model)


def server_address(settings: Settings) -> str | None:
    address = os.environ.get("OPENAI_BASE_URL")
    return without_credentials(address) if settings.model and address else None


@asynccontextmanager
async def connect(settings: Settings, base_url: str | None = None) -> AsyncIterator[Backend]:
    """`base_url` is the server to use when OPENAI_BASE_URL names none."""
    backend: Backend
    if settings.model:
        from sayonce.llm.server import ServerBackend

        backend = ServerBackend(settings.model, settings, base_url)
    else:
        from sayonce.llm.embedded import EmbeddedBackend

        backend = EmbeddedBackend(settings.local_model, settings.cache, settings.context_tokens)
    if settings.small_model is not None:
        backend.small = settings.small_model
    try:
        yield backend
    finally:
        await backend.close()
