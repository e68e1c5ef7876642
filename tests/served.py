"""A real `sayonce serve`, in a folder of its own, on the scripted server."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
from standardwebhooks import Webhook

from scripted import mark_prompts

BRIEF = {"topic": "Keeping bees on a roof", "words": 300}
PATIENCE = 300
SECRETS = {
    "OPENAI_API_KEY": "made-up-model-key",
    "SAYONCE_WEBHOOK_SECRET": "whsec_bWFkZS11cC13ZWJob29rLXNlY3JldA==",
}


def eventually(look, what, patience=PATIENCE):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + patience
    while not (seen := look()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.25)
    return seen


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(folder, model, **variables):
    """For a process that keeps everything under `folder`, and writes with the scripted `model`."""
    foreign = ("OPENAI_", "SAYONCE_", "PREFECT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
        "SAYONCE_HOME": str(folder / "home"),
        "SAYONCE_MODEL": "scripted",
        "SAYONCE_EFFORT": "quick",
        "SAYONCE_TEMPLATES": str(mark_prompts(folder / "marked")),
        "OPENAI_BASE_URL": model.url,
        **variables,
    }


class Program:
    """A process and all that it starts."""

    def __init__(self, arguments, folder, env, log):
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", *map(str, arguments)],
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text("utf-8")

    def family(self):
        if self.process.poll() is not None:
            return []
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def cpu_seconds(self):
        """Those of processes that have ended count too."""
        return _total(self.family(), lambda member: sum(member.cpu_times()[:4]))

    def memory_mib(self):
        """A page that processes share counts once."""
        return _total(self.family(), lambda member: member.memory_full_info().pss) / 2**20

    def await_output(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, text)
        assert text in self.output, self.output

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def kill(self):
        family = self.family()
        # All are frozen first, so that none lives to report another's death.
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.send_signal(number)
        self.process.wait()


def _total(processes, measure):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


def have_ended(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(lives, processes))


class Api:
    """Prefect's REST API, as any caller would use it."""

    def __init__(self, url, password):
        self.url = url
        self.http = httpx.Client(base_url=url, auth=tuple(password.split(":")), timeout=PATIENCE)

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    @property
    def deployment(self):
        return self.get("deployments/name/write-article/default")

    def ask(self, brief=BRIEF, key=None, **parameters):
        body = {"parameters": {"brief": brief, **parameters}, "idempotency_key": key}
        return self.http.post(f"deployments/{self.deployment['id']}/create_flow_run", json=body)

    def submit(self, brief=BRIEF, **parameters):
        return self.ask(brief, **parameters).raise_for_status().json()["id"]

    def runs(self, **conditions):
        return self.post("flow_runs/filter", flow_runs=conditions, sort="EXPECTED_START_TIME_ASC")

    def unfinished(self):
        ends = ["COMPLETED", "FAILED", "CANCELLED"]
        return self.post("flow_runs/count", flow_runs={"state": {"type": {"not_any_": ends}}})

    def state(self, run):
        return self.get(f"flow_runs/{run}")["state"]

    def history(self, run):
        return [state["name"] for state in self.get("flow_run_states/", flow_run_id=run)]

    def settled(self, run, name="Completed"):
        """Its state, once it has ended or waits for a person. It must be the one named."""
        at_rest = ("COMPLETED", "FAILED", "CANCELLED", "PAUSED")
        state = eventually(lambda: (now := self.state(run))["type"] in at_rest and now, name)
        assert state["name"] == name, (state["message"], self.logs(run))
        return state

    def tasks(self, run):
        return self.post("task_runs/filter", flow_runs={"id": {"any_": [run]}})

    def logs(self, run):
        entries = self.post("logs/filter", logs={"flow_run_id": {"any_": [run]}})
        return "\n".join(entry["message"] for entry in entries)

    def artifact(self, name, run):
        return self.get(f"artifacts/{name}-{run}/latest")["data"]


class Service:
    def __init__(self, folder, model, **variables):
        self.folder = folder
        self.model = model
        self.env = environment(folder, model, **variables)
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.password_file = Path(self.env["SAYONCE_HOME"]) / "service" / "password"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.program.kill()

    def start(self):
        arguments = ("sayonce", "serve", "--port", self.port)
        self.program = Program(arguments, self.folder, self.env, self.folder / "serve.log")
        try:
            self.program.await_output("Ctrl-C stops everything")
        except BaseException:
            self.program.kill()
            raise
        given = self.env.get("PREFECT_API_AUTH_STRING")
        self.password = given or self.password_file.read_text().strip()
        self.api = Api(f"{self.address}/api", self.password)

    def process_of(self, run):
        return psutil.Process(int(self.api.get(f"flow_runs/{run}")["infrastructure_pid"]))


class Receiver:
    """Takes webhooks. `refusals` holds the statuses to answer with first."""

    def __init__(self):
        self.deliveries = deliveries = []
        self.refusals = refusals = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                deliveries.append((body, dict(self.headers)))
                self.send_response(refusals.pop() if refusals else 204)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/made-up-webhook-token"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def events(self, run):
        """Each is verified by the Standard Webhooks project's own library."""
        verify = Webhook(SECRETS["SAYONCE_WEBHOOK_SECRET"]).verify
        return [verify(body, headers) for body, headers in self.deliveries if run.encode() in body]


class Stall:
    """A script that answers one request, and keeps all later ones waiting until it is lifted."""

    def __init__(self):
        self.answered = []
        self.waiting = []
        self._lifted = threading.Event()
        self._lock = threading.Lock()

    def __call__(self, asked):
        with self._lock:
            stalls = bool(self.answered)
            (self.waiting if stalls else self.answered).append(asked)
        if stalls:
            self._lifted.wait(PATIENCE)

    def lift(self):
        self._lifted.set()


def await_mid_draft(api, run, stall):
    """Until one section is in the journal, and the model owes another."""

    def one_is_done():
        return any(
            task["name"].startswith("section") and task["state_name"] == "Completed"
            for task in api.tasks(run)
        )

    eventually(lambda: stall.waiting and one_is_done(), "the middle of the draft")


def paid_twice(model, stall):
    """The calls that were answered, and yet made again."""
    times = Counter(asked.identity for asked in model.requests)
    unanswered = {asked.identity for asked in stall.waiting}
    return [call for call, count in times.items() if count > 1 and call not in unanswered]
