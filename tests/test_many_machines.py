"""Prefect's own server, `deploy` and workers, on a real PostgreSQL."""

import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from postgres import PASSWORD
from served import (
    BRIEF,
    Api,
    Program,
    Stall,
    await_mid_draft,
    environment,
    eventually,
    free_port,
    paid_twice,
)


def is_up(api):
    with suppress(httpx.TransportError):
        return api.get("health")


def test_when_a_worker_is_killed_another_finishes_its_article(server, postgres_url, tmp_path):
    port, project = free_port(), Path.cwd()
    api = Api(f"http://127.0.0.1:{port}/api", "admin:made-up-password")
    shutil.copy(Path(__file__).parents[1] / "prefect.yaml", project)

    def machine(name):
        return environment(
            tmp_path / name,
            server,
            PWD=str(project),
            SAYONCE_OUT=str(tmp_path / name / "outputs"),
            SAYONCE_DATABASE_URL=postgres_url,
            PREFECT_HOME=str(tmp_path / name / "prefect"),
            PREFECT_API_URL=api.url,
            PREFECT_API_AUTH_STRING="admin:made-up-password",
            PREFECT_SERVER_API_AUTH_STRING="admin:made-up-password",
            PREFECT_WORKER_QUERY_SECONDS="1",
            PREFECT_SERVER_ANALYTICS_ENABLED="false",
            DO_NOT_TRACK="1",
        )

    def prefect(arguments):
        command = [sys.executable, "-m", "prefect", *arguments.split()]
        done = subprocess.run(command, env=machine("laptop"), capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    with ExitStack() as running:

        def start(name, arguments):
            command = ("prefect", *arguments.split())
            program = Program(command, tmp_path, machine(name), tmp_path / f"{name}.log")
            running.callback(program.kill)
            return program

        start("server", f"server start --no-ui --port {port}")
        eventually(lambda: is_up(api), "the server")
        prefect("work-pool create sayonce --type process")
        prefect("--no-prompt deploy --all")
        assert [schedule["active"] for schedule in api.deployment["schedules"]] == [False]
        for bad in ({"topic": " "}, BRIEF | {"audiance": "Roofers"}, BRIEF | {"words": 5}):
            assert api.ask(bad).status_code == 409

        server.on("section", stall := Stall())
        running.callback(stall.lift)
        run = api.submit(approve_article=True)
        first = start("first", "worker start --pool sayonce")
        await_mid_draft(api, run, stall)
        start("second", "worker start --pool sayonce")
        first.kill()
        # And as if a sweep had died with it.
        sweeper = api.get("deployments/name/recover-runs/default")["id"]
        sweep = api.post(f"deployments/{sweeper}/create_flow_run", state={"type": "RUNNING"})
        stall.lift()

        api.settled(run, "Suspended")
        api.post(f"flow_runs/{run}/resume", run_input={"decision": "approve"})
        api.settled(run)
        assert api.history(run).count("Recovering") == 1
        api.settled(sweep["id"], "Failed")
        assert "Downloading flow code" not in api.logs(run)
        assert not paid_twice(server, stall)
        (post,) = tmp_path.glob("*/outputs/*/index.md")
        assert post.is_relative_to(tmp_path / "second")
        assert api.artifact("files", run)["text"]["index.md"] == post.read_text("utf-8")
        for file in [*tmp_path.glob("*.log"), *tmp_path.glob("server/prefect/prefect.db*")]:
            assert PASSWORD.encode() not in file.read_bytes(), file
