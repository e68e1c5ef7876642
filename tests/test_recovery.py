"""Killing and stopping the local service, and its runs, in the middle of a draft."""

import pytest

from sayonce_flows.recovery import RECOVERIES
from served import BRIEF, Stall, await_mid_draft, eventually, have_ended, paid_twice


@pytest.fixture
def stall(service):
    service.model.on("section", script := Stall())
    yield script
    script.lift()


@pytest.fixture
def run(service, stall):
    """A run that has drafted one section, and waits for the model to draft another."""
    run = service.api.submit()
    await_mid_draft(service.api, run, stall)
    return run


def assert_completes_without_paying_twice(service, run, stall):
    stall.lift()
    service.api.settled(run)
    assert "\n## " in service.api.artifact("files", run)["text"]["index.md"]
    assert not paid_twice(service.model, stall)
    eventually(
        lambda: all(task["state_type"] != "RUNNING" for task in service.api.tasks(run)),
        "no task to be left Running",
    )


def test_a_killed_flow_resumes(service, run, stall):
    service.process_of(run).kill()

    assert_completes_without_paying_twice(service, run, stall)
    assert service.api.history(run).count("Recovering") == 1


def test_a_killed_service_resumes_its_runs_when_it_starts(service, run, stall):
    api = service.api
    done = api.post("flow_runs/", flow_id=api.deployment["flow_id"], state={"type": "COMPLETED"})
    unrecorded = {"task_key": "render", "dynamic_key": "0", "flow_run_id": done["id"]}
    task = api.post("task_runs/", **unrecorded)["id"]
    starting = api.post(
        f"deployments/{api.deployment['id']}/create_flow_run",
        parameters={"brief": BRIEF | {"topic": "Moss"}},
        state={"type": "PENDING"},
    )["id"]
    service.program.kill()
    service.start()

    assert_completes_without_paying_twice(service, run, stall)
    assert service.api.history(run).count("Recovering") == 1
    assert service.api.get(f"task_runs/{task}")["state_type"] == "COMPLETED"
    assert "Recovering" in service.api.history(starting)  # in the same sweep, not a minute later
    service.api.settled(starting)


def test_no_run_outlives_the_service_process(service, run, stall):
    family = service.program.family()
    service.program.process.kill()
    eventually(lambda: have_ended(family), "every process to end")
    service.start()

    assert_completes_without_paying_twice(service, run, stall)


def test_ctrl_c_stops_everything_and_a_restart_goes_on(service, run, stall):
    family, password = service.program.family(), service.password
    assert service.program.press_ctrl_c() == 0
    eventually(lambda: have_ended(family), "every process to end")
    assert "Traceback" not in service.program.output
    service.start()

    assert service.password == password
    assert_completes_without_paying_twice(service, run, stall)
    assert "Interrupted" in service.api.history(run)
    assert "Recovering" not in service.api.history(run)


def test_recovery_is_bounded(service, run, stall, receiver):
    for death in range(1, RECOVERIES + 2):
        eventually(lambda: len(stall.waiting) == death, "the run to go on")  # noqa: B023
        service.process_of(run).kill()

    assert f"died {RECOVERIES + 1} times" in service.api.settled(run, "Failed")["message"]
    (event,) = eventually(lambda: receiver.events(run), "the webhook")
    assert event["type"] == "article.failed"


def test_a_cancelled_run_stops_and_stays_stopped(service, run, receiver):
    process = service.process_of(run)
    service.api.post(f"flow_runs/{run}/set_state", state={"type": "CANCELLING"})

    service.api.settled(run, "Cancelled")
    assert have_ended([process])
    (event,) = eventually(lambda: receiver.events(run), "the webhook")
    assert event["type"] == "article.cancelled"


def test_a_deleted_run_stops(service, run):
    process = service.process_of(run)
    service.api.http.delete(f"flow_runs/{run}").raise_for_status()

    eventually(lambda: have_ended([process]), "its process to end")
