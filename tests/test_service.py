"""`sayonce serve` and its API, on the real Prefect server that it starts."""

import base64
import json
import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from scripted import refusal
from served import BRIEF, SECRETS, Program, Service, environment, eventually, free_port

DOCS = Path(__file__).parents[1] / "docs" / "service.md"


def shell(command, **env):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command],
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_printed_curl_line_yields_an_article(service):
    (line,) = re.findall(r"curl .*", service.program.output)
    run = json.loads(shell(line))["id"]

    service.api.settled(run)
    files = service.api.artifact("files", run)
    assert json.loads(files["text"]["run.json"])["words"] == pytest.approx(2500, rel=0.1)
    assert service.password not in service.program.output


def test_the_documented_curl_lines_yield_an_article(service, tmp_path):
    ask, fetch = re.findall(r"```sh\n([^`]*curl [^`]*)```", DOCS.read_text("utf-8"))
    env = {"API": service.api.url, "AUTH": service.password}
    run = shell(f'{ask}\necho "$RUN"', **env).strip()
    service.api.settled(run)
    shell(f"cd {tmp_path}\n{fetch}", RUN=run, **env)

    stored = Path(json.loads(service.api.artifact("files", run)["text"]["run.json"])["folder"])
    assert (tmp_path / "index.md").read_bytes() == (stored / "index.md").read_bytes()


@pytest.mark.parametrize("password", [None, ("admin", "wrong")])
@pytest.mark.parametrize("brief", [BRIEF, {"topic": ""}])
def test_without_the_password_it_is_401(service, password, brief):
    url = f"{service.api.url}/deployments/{service.api.deployment['id']}/create_flow_run"
    before = len(service.api.runs())
    answer = httpx.post(
        url,
        json={"parameters": {"brief": brief}},
        auth=password,
        headers={"Origin": "https://elsewhere.example"},
    )
    assert answer.status_code == 401
    assert len(service.api.runs()) == before


def test_it_keeps_to_itself(service):
    assert service.password_file.stat().st_mode & 0o777 == 0o600
    assert str(service.password_file) in service.program.output
    listening = {
        connection.laddr.ip
        for connection in psutil.Process(service.program.process.pid).net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}
    assert service.api.get("admin/settings")["server"]["analytics_enabled"] is False


@pytest.mark.parametrize(
    ("brief", "cause"),
    [
        ({}, "topic"),
        ({"topic": " ?! "}, "it is empty"),
        (BRIEF | {"audiance": "Roofers"}, "did you mean 'audience'"),
        (BRIEF | {"words": 5}, "words"),
        (BRIEF | {"language": "Elvish"}, "not a known language"),
        (BRIEF | {"notes": "bees " * 60_000}, "256 KB"),
        ("Keeping bees", "dictionary"),
    ],
)
def test_a_bad_brief_is_refused_at_once(service, brief, cause):
    before = len(service.api.runs())
    answer = service.api.ask(brief)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert len(service.api.runs()) == before


def test_a_run_shows_its_tasks_progress_and_artifacts(service, receiver):
    service.model.on("outline", "1. Choosing a {hive}\n2. Why <script> | tags matter")
    receiver.refusals.append(503)
    api = service.api
    run = api.submit(BRIEF | {"topic": "Bees {on} a roof"})
    api.settled(run)

    assert api.get(f"flow_runs/{run}")["name"] == "Bees {on} a roof"
    expected = {
        *("plan", "draft", "frame", "edit", "figures", "render"),
        *("section 1: Choosing a {hive}", "section 2: Why <script> | tags matter"),
    }
    eventually(lambda: {task["name"] for task in api.tasks(run)} == expected, "the tasks")
    assert api.artifact("progress", run) == 100
    assert r"2. Why \<script\> \| tags matter" in api.artifact("plan", run)
    assert "](data:image/webp;base64," in api.artifact("article", run)
    assert "<script>" not in api.artifact("article", run)
    assert re.search(rf"\| total \| {len(service.model.requests)} ", api.artifact("findings", run))

    refused, delivered = receiver.events(run)
    assert refused == delivered
    assert delivered["type"] == "article.completed"
    assert delivered["data"]["record"]["words"] == pytest.approx(300, rel=0.1)
    files = api.get(f"artifacts/{delivered['data']['files']}/latest")["data"]
    folder = Path("outputs/bees-on-a-roof")
    pictures = [folder / "cover.png", *folder.glob("sized/*")]
    assert {folder / name: base64.b64decode(data) for name, data in files["base64"].items()} == {
        file: file.read_bytes() for file in pictures
    }


def test_a_repeated_key_gives_the_first_run(service, sayonce):
    first = sayonce("submit", "Bees", "--words", 300, "--key", "k1", "--wait", "--json")
    again = sayonce("submit", "Wasps", "--key", "k1", "--wait", "--json")

    assert again.json == first.json
    assert "used before" in again.err
    assert first.folder == service.folder / "outputs" / "bees"
    assert not list(service.folder.glob("outputs/wasps*"))


def test_a_caller_elsewhere_gets_the_article(service, sayonce, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAYONCE_HOME", str(tmp_path / "home"))
    assert "No service is running" in sayonce("submit", "Moss").error
    monkeypatch.setenv("PREFECT_API_URL", service.api.url)
    assert "PREFECT_API_AUTH_STRING" in sayonce("submit", "Moss").error
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", service.password)
    folder = sayonce("submit", "Moss", "--words", 300, "--wait", "--json").folder

    assert folder == tmp_path / "outputs" / "moss"
    fetched = {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")
    }
    assert len(fetched) == 7  # three texts, the cover, and its three widths
    for name in fetched.keys() - {"run.json"}:
        assert fetched[name] == (service.folder / "outputs" / "moss" / name).read_bytes()

    monkeypatch.setenv("PREFECT_API_URL", service.address)
    assert "ends in /api" in sayonce("submit", "Moss").error
    monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
    assert "Cannot reach" in sayonce("submit", "Moss").error


def test_a_failed_run_names_the_cause_leaks_no_secret_and_can_be_retried(
    service, sayonce, receiver
):
    api = service.api
    service.model.on("section", lambda asked: refusal(401, f"Wrong key: {asked.authorization}"))
    failure = sayonce("submit", "Ferns", "--words", 300, "--wait")
    assert "OPENAI_API_KEY" in failure.error
    run = re.search(r"in run (\S+)", failure.err)[1]
    assert [event["type"] for event in receiver.events(run)] == ["article.failed"]

    api.post(f"flow_runs/{run}/set_state", state={"type": "SCHEDULED"})
    api.settled(run, "Failed")
    ids = {headers["webhook-id"] for body, headers in receiver.deliveries if run.encode() in body}
    assert ids == {f"{run}-failed", f"{run}-failed-1"}

    service.model.reset()
    api.post(f"flow_runs/{run}/set_state", state={"type": "SCHEDULED"})
    api.settled(run)
    assert not service.model.asked("outline")

    eventually(lambda: "Completed('" in api.logs(run), "the last log line")
    assert "Traceback" not in api.logs(run) + service.program.output
    secrets = [*SECRETS.values(), service.password, receiver.url.rpartition("/")[2]]
    # Prefect's database holds the parameters, logs and artifacts, and ours the journal.
    files = [file for file in service.folder.rglob("*") if file.is_file()]
    assert {"prefect.db", "sayonce.db", "serve.log", "index.md"} <= {file.name for file in files}
    for file in set(files) - {service.password_file}:
        content = file.read_bytes()
        assert not [secret for secret in secrets if secret.encode() in content], file


def test_a_cap_stops_a_run_and_a_retry_goes_on_under_a_higher_one(service):
    api, settings = service.api, service.folder / "sayonce.toml"
    settings.write_text("max_article_tokens = 9500")
    try:
        run = api.submit()
        assert "cap of 9,500 tokens" in api.settled(run, "Failed")["message"]
    finally:
        settings.unlink()
    assert "Status: capped" in api.artifact("findings", run)

    api.post(f"flow_runs/{run}/set_state", state={"type": "SCHEDULED"})
    api.settled(run)
    assert len(service.model.asked("questions")) == 1
    eventually(lambda: "Used so far" in api.logs(run), "the engine's own messages")


def test_fifty_briefs_at_once_make_fifty_articles(service, sayonce):
    api = service.api
    topics = [f"Burst {number}" for number in range(50)]
    with ThreadPoolExecutor(60) as pool:
        answers = list(
            pool.map(lambda topic: api.ask(BRIEF | {"topic": topic}, topic), topics + topics[:10])
        )

    assert sorted(answer.status_code for answer in answers) == [200] * 10 + [201] * 50
    runs = {answer.json()["id"] for answer in answers}
    assert len(runs) == 50
    for queued in api.runs(id={"any_": list(runs)}):  # in order, so that no one wait is long
        api.settled(queued["id"])
    assert {api.history(run).count("Running") for run in runs} == {1}
    written = [post.parent.name for post in service.folder.glob("outputs/burst-*/index.md")]
    assert sorted(written) == sorted(f"burst-{number}" for number in range(50))
    assert len({asked.identity for asked in service.model.requests}) == len(service.model.requests)
    assert "Traceback" not in service.program.output


def test_a_server_with_csrf_protection_takes_a_brief(server, sayonce, monkeypatch, tmp_path):
    with Service(tmp_path, server, PREFECT_SERVER_CSRF_PROTECTION_ENABLED="true") as guarded:
        monkeypatch.setenv("SAYONCE_HOME", guarded.env["SAYONCE_HOME"])
        assert guarded.api.ask().status_code == 403
        run = sayonce("submit", "Moss", "--words", 300, "--json").json["run"]
        assert guarded.api.get(f"flow_runs/{run}")["parameters"]["brief"]["topic"] == "Moss"


def refusal_to_start(folder, env, port):
    program = Program(("sayonce", "serve", "--port", port), folder, env, folder / "refused.log")
    try:
        eventually(lambda: program.process.poll() is not None, "the refusal")
    finally:
        program.kill()
    assert program.process.returncode == 2
    (line,) = program.output.splitlines()
    return line


def test_it_refuses_a_second_service_a_taken_port_and_a_bad_password(service, tmp_path):
    assert "already runs" in refusal_to_start(tmp_path, service.env, free_port())
    elsewhere = environment(tmp_path, service.model)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal_to_start(tmp_path, elsewhere, taken.getsockname()[1])
    elsewhere["PREFECT_API_AUTH_STRING"] = "no-colon"
    assert "name:password" in refusal_to_start(tmp_path, elsewhere, free_port())
