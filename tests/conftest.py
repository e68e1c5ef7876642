"""Each test gets an empty working folder and home, and none of the developer's settings."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from sayonce.cli import main
from sayonce.llm import gateway
from scripted import ScriptedServer, mark_prompts


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """The model cache alone is shared, since filling it means a download."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "SAYONCE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYONCE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="session")
def marked_prompts(tmp_path_factory):
    return mark_prompts(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def server(isolated, marked_prompts, monkeypatch):
    """A scripted server that the settings name as a large model. Retries do not wait."""
    monkeypatch.setattr(gateway, "RETRY_WAITS", (0,) * len(gateway.RETRY_WAITS))
    with ScriptedServer() as scripted:
        monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
        monkeypatch.setenv("SAYONCE_MODEL", "scripted")
        monkeypatch.setenv("SAYONCE_TEMPLATES", str(marked_prompts))
        yield scripted


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def folder(self):
        return Path(self.json["folder"])

    @property
    def markdown(self):
        return (self.folder / "index.md").read_text("utf-8")

    @property
    def error(self):
        """The one line that a failure must end on."""
        assert (self.code, self.out) == (2, "")
        *progress, last = self.err.splitlines()
        assert last.startswith("Error: ")
        assert not any("Error" in line or "Traceback" in line for line in progress)
        return last


@pytest.fixture
def sayonce(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sayonce", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(sayonce, server):
    """Writes a short, seeded article on the scripted server. Later flags win."""

    def run(*flags, topic="Keeping bees on a roof"):
        quick = ("--words", 300, "--effort", "quick", "--seed", 1, "--json")
        return sayonce("write", topic, *quick, *flags)

    return run
