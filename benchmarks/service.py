"""Times `serve`, `submit`, `approve` and each flow, with a usual history and with ten times that.

    uv run python benchmarks/service.py [--runs 100]

Of the earlier runs a quarter wait at a gate, and the calendar has a row for each. The model is the
tests' scripted one, and answers at once. CPU seconds are the command's and the service's together.
"""

import argparse
import datetime
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sayonce.service.names import article_id
from scripted import ScriptedServer
from served import BRIEF, Service

NEVER = "0 0 29 2 *"
SETTINGS = f"""
[calendar]
cron = "{NEVER}"
timezone = "UTC"
backlog = {{ objective = "Help city people keep bees", cron = "{NEVER}" }}
[targets.blog]
kind = "site"
path = "public"
url = "https://blog.example.com"
"""


def command(service, *arguments):
    line = [sys.executable, "-m", "sayonce", *map(str, arguments)]
    subprocess.run(line, cwd=service.folder, env=service.env, check=True, capture_output=True)


def fire(api, flow, **parameters):
    deployment = api.get(f"deployments/name/{flow}/default")["id"]
    run = api.post(f"deployments/{deployment}/create_flow_run", parameters=parameters)["id"]
    api.settled(run)
    return run


def add_history(service, numbers):
    api, deployment = service.api, service.api.deployment
    same = {"flow_id": deployment["flow_id"], "deployment_id": deployment["id"]}
    waiting = {"type": "PAUSED", "state_details": {"pause_key": "plan-0-0"}}
    for number in numbers:
        run = api.post("flow_runs/", **same, parameters={"brief": BRIEF})["id"]
        state = {"type": "COMPLETED"} if number % 4 else waiting
        api.post(f"flow_runs/{run}/set_state", state=state, force=True)
    start = datetime.date.today() + datetime.timedelta(30)
    rows = (f"Hive {n},{start + datetime.timedelta(n)}" for n in range(numbers.stop))
    (service.folder / "plan.csv").write_text("\n".join(["Title,Publish Date", *rows]))
    command(service, "calendar", "import", "plan.csv")


def measure(service):
    timings = {}

    def cpu_seconds():
        return service.program.cpu_seconds() + sum(os.times()[2:4])

    @contextmanager
    def timed(name):
        clock, cpu = time.monotonic(), cpu_seconds()
        yield
        timings[name] = time.monotonic() - clock, cpu_seconds() - cpu

    service.program.kill()
    with timed("serve, until it is ready"):
        service.start()
    api = service.api
    gated = api.submit(approve_plan=True)
    api.settled(gated, "Suspended")
    with timed("approve, the list"):
        command(service, "approve")
    with timed("approve ID"):
        command(service, "approve", article_id(gated))
    api.settled(gated)
    with timed("write, 300 words, no service"):
        command(service, "write", "Moss", "--words", 300)
    with timed("submit --wait, 300 words"):
        command(service, "submit", "Ferns", "--words", 300, "--wait")
    with timed("write-article, 300 words"):
        run = fire(api, "write-article", brief=BRIEF)
    with timed("publish-article"):
        fire(api, "publish-article", article=article_id(run), to=["blog"])
    for flow in ("run-calendar", "tend-backlog"):
        with timed(flow):
            fire(api, flow)
    time.sleep(3)  # the last run's process ends
    with timed("idle"):
        time.sleep(10)
    return timings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    usual = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as model:
        Path(folder, "sayonce.toml").write_text(SETTINGS)
        with Service(Path(folder), model) as service:
            add_history(service, range(usual))
            small = measure(service)
            add_history(service, range(usual, 10 * usual))
            large = measure(service)
    print(f"{'Seconds (CPU seconds)':<32}{usual:>9,} runs{10 * usual:>11,} runs")
    for name in small:
        cells = (f"{wall:8.1f} ({cpu:4.1f})" for wall, cpu in (small[name], large[name]))
        print(f"{name:<31}{' '.join(cells)}")


if __name__ == "__main__":
    main()
