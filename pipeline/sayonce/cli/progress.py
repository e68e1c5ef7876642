"""A live row for each stage and section; in a log, a line as each starts and ends."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from sayonce.cli.output import messages, printable, say
from sayonce.run import Step

T = TypeVar("T")


@contextmanager
def progress_rows() -> Iterator[Step]:
    live = messages.is_terminal
    rows = Progress(
        SpinnerColumn(finished_text="✓"),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=messages,
        redirect_stdout=False,
        disable=not live,
    )

    async def step(name: str, work: Callable[[], Awaitable[T]]) -> T:
        label = "  " * name.startswith("section") + printable(name)
        row, started = rows.add_task(label, total=1), time.monotonic()
        if not live:
            say(f"{label} ...")
        outcome = await work()
        rows.advance(row)
        if not live:
            say(f"{label} done in {time.monotonic() - started:.1f} s")
        return outcome

    if live:
        with rows:
            yield step
    else:
        yield step
