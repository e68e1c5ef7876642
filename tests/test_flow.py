"""The write-article flow, on a real temporary Prefect server."""

import asyncio
import json
import re
import time
from pathlib import Path

import pytest
from prefect import get_client
from prefect.testing.utilities import prefect_test_harness

from sayonce.errors import BusyError
from sayonce_flows import publish
from sayonce_flows.write import write_article
from scripted import refusal
from served import BRIEF


@pytest.fixture(scope="module")
def prefect():
    with prefect_test_harness(120), get_client(sync_client=True) as client:
        yield client


def run_flow(brief):
    return asyncio.run(write_article(brief, return_state=True))


def completed_tasks(client, state, expected):
    """The server learns of task runs a little after the flow has ended."""
    for _ in range(300):
        names = {
            task.name
            for task in client.read_task_runs()
            if task.flow_run_id == state.state_details.flow_run_id and task.state.is_completed()
        }
        if len(names) >= expected:
            break
        time.sleep(0.2)
    return names


def test_the_flow_completes_with_a_task_for_each_stage_and_section(prefect, server):
    server.on("outline", "1. Choosing a {hive}\n2. Harvesting in autumn")
    state = run_flow(BRIEF)

    assert state.is_completed()
    flow_run = prefect.read_flow_run(state.state_details.flow_run_id)
    assert prefect.read_flow(flow_run.flow_id).name == "write-article"
    assert completed_tasks(prefect, state, 8) == {
        *("plan", "draft", "frame", "edit", "figures", "render"),
        *("section 1: Choosing a {hive}", "section 2: Harvesting in autumn"),
    }
    folder = Path("outputs/keeping-bees-on-a-roof")
    assert json.loads((folder / "run.json").read_bytes())["words"] == pytest.approx(300, rel=0.1)
    assert "Harvesting in autumn" in (folder / "index.html").read_text("utf-8")


def test_a_failed_flow_names_the_cause_and_the_command_can_resume_it(prefect, server, sayonce):
    server.on("section", refusal(401, "Expired"))
    state = run_flow(BRIEF)
    assert state.is_failed()
    assert "OPENAI_API_KEY" in state.message

    server.reset()
    (job,) = sayonce("list", "--json").json
    assert sayonce("resume", job["id"], "--json").json["words"] == pytest.approx(300, rel=0.1)


def test_a_misspelt_field_fails_the_flow(prefect, server):
    state = run_flow(BRIEF | {"audiance": "Roofers"})
    assert state.is_failed()
    assert re.search("did you mean .*audience", state.message)
    assert not server.requests


def test_a_busy_article_fails_its_publishing_and_is_not_taken_for_a_second_process(
    prefect, monkeypatch
):
    def stuck(*_):
        raise BusyError("Another process is stuck saving it.")

    monkeypatch.setattr(publish, "open_article", stuck)
    Path("sayonce.toml").write_text('[targets.blog]\nkind = "hugo"\npath = "blog"')
    state = asyncio.run(publish.publish_article("abc", ("blog",), return_state=True))

    assert state.is_failed()
    assert "stuck saving" in state.message
