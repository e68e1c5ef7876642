"""Several machines, and the processes on them, for tests that share one database."""

import multiprocessing
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from sayonce.cli import main
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs

WRITE = ["write", "Keeping bees on a roof", "--words", "300", "--effort", "quick", "--seed", "1"]
PATIENCE = 180  # seconds; only a test that is failing waits so long


def open_jobs():
    return Jobs.open(load_settings())


def newest(sayonce):
    return sayonce("list", "--json").json[0]


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, isolated, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("SAYONCE_DATABASE_URL", request.getfixturevalue("postgres_url"))


@pytest.fixture
def move_to(isolated, postgres_url, monkeypatch, tmp_path):
    """Go to a named machine. Each has its own home and working folder, and all share PostgreSQL."""
    monkeypatch.setenv("SAYONCE_DATABASE_URL", postgres_url)

    def move(machine):
        (work := tmp_path / machine / "work").mkdir(parents=True, exist_ok=True)
        monkeypatch.setenv("SAYONCE_HOME", str(tmp_path / machine / "home"))
        monkeypatch.chdir(work)
        return work

    return move


def command(*arguments):
    sys.argv = ["sayonce", *map(str, arguments)]
    main()


def _enter(function, arguments, environment, folder):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    function(*arguments)


@dataclass
class Processes:
    """Forks of a process that has done the imports, but has started none of OpenVINO's threads."""

    started: list
    context = multiprocessing.get_context("forkserver")

    def start(self, function, *arguments):
        here = (dict(os.environ), Path.cwd())
        process = self.context.Process(target=_enter, args=(function, arguments, *here))
        process.start()
        self.started.append(process)
        return process

    def exit_codes(self):
        for process in self.started:
            process.join(PATIENCE)
        return [process.exitcode for process in self.started]


@pytest.fixture
def processes():
    Processes.context.set_forkserver_preload(
        ["pytest", "sayonce.cli", "sayonce.run", "sayonce.llm.server", "openai.resources.chat"]
    )
    running = Processes([])
    yield running
    for process in running.started:
        process.kill()
        process.join()
