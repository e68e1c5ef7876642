"""A run that is killed loses only the calls that had not finished."""

import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from machines import WRITE, command, newest
from scripted import refusal


def identities(server):
    return [asked.identity for asked in server.requests]


def article(outcome):
    names = ("index.md", "index.html", "plan.json", "cover.png")
    return {name: (outcome.folder / name).read_bytes() for name in names}


def test_a_run_killed_at_each_call_in_turn_resumes_to_the_same_article(
    sayonce, server, processes, monkeypatch
):
    # With one call at a time, it is known exactly which of them had finished.
    monkeypatch.setenv("SAYONCE_CONCURRENCY", "1")
    expected, calls = article(sayonce(*WRITE, "--json")), identities(server)

    for finished in range(len(calls)):
        started = queue.SimpleQueue()

        def kill(asked, started=started, finished=finished):
            if len(server.requests) > finished:
                started.get().kill()

        server.reset()
        server.on("*", kill)
        victim = processes.start(command, *WRITE, "--out", f"killed-{finished}")
        started.put(victim)
        victim.join()
        assert victim.exitcode == -signal.SIGKILL
        paid = identities(server)[:finished]

        server.reset()
        resumed = sayonce("resume", newest(sayonce)["id"], "--json")
        assert article(resumed) == expected
        assert sorted(paid + identities(server)) == sorted(calls)
        assert resumed.json["total"]["calls"] == len(calls)


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)], ids=["kill", "int"]
)
def test_the_command_can_be_stopped_while_it_drafts(sayonce, server, stop, code):
    expected = article(sayonce(*WRITE, "--json", "--out", "whole"))
    drafting, stopped = threading.Event(), threading.Event()

    def hang(asked):
        drafting.set()
        stopped.wait()

    server.on("section", hang)
    with subprocess.Popen(
        [sys.executable, "-m", "sayonce", *WRITE],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert drafting.wait(120)
            job = newest(sayonce)
            assert job["status"] == "running"
            assert "Another process" in sayonce("resume", job["id"]).error
            process.send_signal(stop)
            messages = process.communicate(timeout=60)[1]
        finally:
            process.kill()
            stopped.set()

    assert process.returncode == code
    assert "Traceback" not in messages
    assert (f"sayonce resume {job['id']}" in messages) == (stop == signal.SIGINT)
    assert newest(sayonce)["status"] == "interrupted"
    server.reset()
    assert article(sayonce("resume", job["id"], "--json")) == expected
    assert not server.asked("questions", "angle", "outline", "points")


def test_a_failed_run_resumes_from_another_folder_on_its_own_model(
    write, sayonce, server, monkeypatch, tmp_path
):
    server.on("title", refusal(401, "Expired"))
    error, job = write().error, newest(sayonce)
    assert job["status"] == "failed"
    assert f"sayonce resume {job['id']}" in error

    server.reset()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAYONCE_MODEL", "another")
    monkeypatch.delenv("OPENAI_BASE_URL")
    resumed = sayonce("resume", job["id"], "--json")
    assert (resumed.json["status"], resumed.json["model"]) == ("finished", "scripted")
    assert resumed.folder.resolve() == Path(job["folder"])
    assert not server.asked("section")


def test_a_run_that_failed_on_useless_replies_asks_again_when_resumed(write, sayonce, server):
    server.on("section", "")
    assert "no usable reply" in write().error
    server.reset()
    assert sayonce("resume", newest(sayonce)["id"], "--json").json["status"] == "finished"
