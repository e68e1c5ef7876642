"""How many runs the service takes on, and that it sees all of them."""

import asyncio
from types import SimpleNamespace

import psutil
import pytest

from sayonce.service import settings as service
from sayonce.settings import Settings
from sayonce_flows.listing import in_state, runs_where

GIB = 2**30


@pytest.mark.parametrize(
    ("machine", "container", "given", "runs"),
    [
        (64, "max", {}, 20),
        (8, "max", {}, 8),
        (64, 6 * GIB, {}, 6),
        (2, "max", {}, 4),
        (64, "max", {"model": None}, 4),
        (64, "max", {"database_url": "postgresql://db.example.com/sayonce"}, 4),
    ],
)
def test_the_default_number_of_runs_fits(monkeypatch, tmp_path, machine, container, given, runs):
    (tmp_path / "memory.max").write_text(f"{container}\n")
    monkeypatch.setattr(service, "_CGROUP", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=machine * GIB))

    assert service.runs_that_fit(Settings(**{"model": "hosted"} | given)) == runs


def test_runs_past_the_first_page_are_read():
    stored = list(range(450))

    async def read_flow_runs(offset, **_):
        return stored[offset : offset + 200]

    client = SimpleNamespace(read_flow_runs=read_flow_runs)
    assert asyncio.run(runs_where(client, in_state("RUNNING"))) == stored


def test_writers_queue_without_using_up_the_connections(tmp_path):
    from sayonce_flows.local.server import _QueueingSqlite

    database, taken = _QueueingSqlite(f"sqlite+aiosqlite:///{tmp_path}/prefect.db"), []

    async def write(engine):
        async with await database.session(engine) as session, database.begin_transaction(session):
            await session.connection()
            await asyncio.sleep(0.01)
            taken.append(engine.pool.checkedout())

    async def crowd():
        engine = await database.engine()
        await asyncio.gather(*(write(engine) for _ in range(30)))

    asyncio.run(crowd())
    assert taken == [1] * 30
