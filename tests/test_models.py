"""A model for each role, and turns at the embedded one."""

import asyncio
import signal
from collections import defaultdict
from pathlib import Path

import pytest

from asking import ask_and_wait
from machines import PATIENCE, newest, open_jobs
from sayonce.llm import embedded
from sayonce.llm.backend import Reply
from sayonce.llm.connect import connect
from sayonce.settings import load_settings
from scripted import refusal

ROLES = 'plan_model = "planner"\ndraft_model = "drafter:1b"\njudge_model = "judge"'


def test_each_role_has_its_model_and_a_resumed_run_keeps_them(write, sayonce, server):
    Path("sayonce.toml").write_text(ROLES)
    server.on("title", refusal(401, "Expired"))
    assert write().code == 2
    server.on("title", None)
    Path("sayonce.toml").unlink()
    record = sayonce("resume", newest(sayonce)["id"], "--json").json

    kinds = defaultdict(set)
    for asked in server.requests:
        kinds[asked.body["model"]].add(asked.kind)
    assert set(kinds) == {"planner", "drafter:1b", "judge"}
    assert {"questions", "outline", "points"} <= kinds["planner"] - kinds["drafter:1b"]
    assert {"paragraph", "title"} <= kinds["drafter:1b"] - kinds["planner"]
    assert {"joins"} <= kinds["judge"] <= {"joins", "restates", "mended"}
    assert record["model"] == "drafter:1b (planning: planner, judging: judge)"


def test_doctor_tries_every_model(sayonce, server):
    Path("sayonce.toml").write_text(ROLES)
    assert sayonce("doctor").code == 0
    assert {a.body["model"] for a in server.requests} == {"planner", "drafter:1b", "judge"}


def test_asking_for_a_local_model_overrides_every_role():
    Path("sayonce.toml").write_text(ROLES)
    assert load_settings(local_model="some/model").models == (None, None, None)


class Weightless(embedded.EmbeddedBackend):
    """The embedded back end, without the gigabytes."""

    def __init__(self, name, cache, context_tokens):
        self.name, self.context_tokens, self._engine = name, 8192, None

    async def complete(self, request):
        return Reply(text="Yes.", input_tokens=10**9, output_tokens=10**9)


@pytest.fixture
def weightless(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("SAYONCE_CACHE", str(tmp_path))
    monkeypatch.setattr(embedded, "EmbeddedBackend", Weightless)


def test_the_embedded_model_meets_no_cap(weightless, monkeypatch):
    monkeypatch.setenv("SAYONCE_MAX_DAILY_COST", "0")
    ask_and_wait("job", 3)
    assert [call.cost for call in open_jobs().journal("job").calls()] == [0, 0, 0]


async def hold_the_model(while_holding=lambda: None):
    async with connect(load_settings()):
        while_holding()


def hold_until_killed(holding):
    embedded.EmbeddedBackend = Weightless
    asyncio.run(hold_the_model(lambda: holding.set() or signal.pause()))


def test_a_run_waits_for_the_embedded_model_until_its_holder_dies(
    weightless, processes, monkeypatch, caplog, tmp_path
):
    holding = processes.context.Event()
    holder = processes.start(hold_until_killed, holding)
    assert holding.wait(PATIENCE)
    monkeypatch.setenv("SAYONCE_HOME", str(tmp_path / "another home"))
    caplog.set_level("INFO", "sayonce")

    monkeypatch.setenv("SAYONCE_LOCAL_RUNS", "2")
    asyncio.run(asyncio.wait_for(hold_the_model(), PATIENCE))
    assert not caplog.text
    monkeypatch.delenv("SAYONCE_LOCAL_RUNS")

    async def wait_in_line():
        waiting = asyncio.create_task(hold_the_model())
        await asyncio.sleep(0)
        assert not waiting.done()
        assert "Waiting for another run" in caplog.text
        holder.kill()
        await asyncio.wait_for(waiting, PATIENCE)

    asyncio.run(wait_in_line())
