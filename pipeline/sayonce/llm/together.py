"""Runs calls side by side."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """The results in the order given. The first failure stops the rest, and is raised as is."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def meanwhile(job: Awaitable[T]) -> AsyncIterator[Awaitable[T]]:
    """Runs the job beside the block, which awaits it if it wants the result."""
    task = asyncio.ensure_future(job)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """`together`, for two results of different types."""
    results: list[Any] = await together([first, second])
    return results[0], results[1]
