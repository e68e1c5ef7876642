"""Each test gets an empty working folder and home, and none of the developer's settings."""

import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from blogs.fixtures import blog, publish, started  # noqa: F401
from machines import database, move_to, processes  # noqa: F401
from postgres import postgres_server, postgres_url  # noqa: F401
from sayonce.cli import main
from sayonce.llm import gateway
from scripted import ScriptedServer, mark_prompts
from served import SECRETS, Receiver, Service

LONGEST = (
    "calendar_flow",
    "many_machines",
    "publish",
    "recovery",
    "schedules",
    "service",
    "studio",
)


def pytest_configure(config):
    """Prefect reads these as it is imported, which collecting the tests does."""
    home = tempfile.TemporaryDirectory(prefix="prefect-")
    config.add_cleanup(home.cleanup)
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    # Or a developer's GPU would have each test download and run the default image model.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ["OMP_WAIT_POLICY"] = "passive"  # or torch's idle threads take other workers' time
    os.environ.update(
        PREFECT_HOME=home.name, PREFECT_SERVER_ANALYTICS_ENABLED="false", DO_NOT_TRACK="1"
    )


def pytest_collection_modifyitems(items):
    """The longest files go first, or one worker would still be at one when the rest have ended."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in LONGEST)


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


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tiny_pipeline import tiny_pipeline

    tiny_pipeline().save_pretrained(folder := tmp_path_factory.mktemp("models") / "tiny-klein")
    return folder


@pytest.fixture
def server(isolated, marked_prompts, monkeypatch):
    """A scripted server that the settings name as a large model. Retries do not wait."""
    monkeypatch.setattr(gateway, "RETRY_WAITS", (0,) * len(gateway.RETRY_WAITS))
    with ScriptedServer() as scripted:
        monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
        monkeypatch.setenv("SAYONCE_MODEL", "scripted")
        monkeypatch.setenv("SAYONCE_TEMPLATES", str(marked_prompts))
        yield scripted


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture(scope="module")
def module_service(tmp_path_factory, receiver):
    folder = tmp_path_factory.mktemp("service")
    with (
        ScriptedServer() as model,
        Service(folder, model, SAYONCE_WEBHOOK_URL=receiver.url, **SECRETS) as running,
    ):
        yield running


@pytest.fixture
def service(isolated, module_service, monkeypatch):
    """A module's one `sayonce serve`. Commands in this process run as if beside it."""
    module_service.model.reset()
    monkeypatch.setenv("SAYONCE_HOME", module_service.env["SAYONCE_HOME"])
    monkeypatch.chdir(module_service.folder)
    return module_service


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
