"""What has to happen before Prefect is imported, since it reads its settings then."""

import asyncio
import gc
import os
import shlex
import signal
import socket
from uuid import UUID

from filelock import Timeout

from sayonce.cli.output import say
from sayonce.errors import SayonceError
from sayonce.service.home import PASSWORD_VARIABLE, ServiceHome
from sayonce.service.settings import service_settings
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs

_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
PREFECT_DEFAULTS = {
    "PREFECT_LOGGING_LEVEL": "INFO",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",  # the UI has the rest
    "PREFECT_WORKER_QUERY_SECONDS": "0.1",  # how often WarmWorker decides whether to ask
    "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "20",
    # By default each of a task's three states is a transaction of its own.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


def launch(host: str, port: int) -> None:
    # Nothing needs tidying yet, and Pydantic can swallow a KeyboardInterrupt during imports.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    settings = load_settings()
    service = service_settings(settings)
    jobs = Jobs.open(settings)
    home = ServiceHome(settings.home)
    home.create()
    try:
        held = home.lock.acquire(timeout=2, blocking=True)  # other commands take it for a moment
    except Timeout:
        raise SayonceError(
            f"A service already runs from {settings.home}. Stop it, or set another SAYONCE_HOME."
        ) from None
    with held, _listen(host, port) as listener:
        reachable = _LOOPBACK.get(host, host)
        address = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{port}"
        password_is_given = bool(os.environ.get(PASSWORD_VARIABLE))
        _configure_prefect(home, address, reachable)
        home.address_file.write_text(f"{address}/api", "utf-8")
        say("Starting...")

        gc.disable()  # nearly all that is made until the greeting stays, so looking is in vain
        from sayonce_flows.local.service import run_service

        def greet(deployment: UUID) -> None:
            gc.freeze()
            gc.enable()
            print(_greeting(home, address, deployment, password_is_given), flush=True)

        asyncio.run(run_service(listener, jobs, settings, service, home, greet))
    say("Stopped. `sayonce serve` goes on with whatever is unfinished.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SayonceError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error
    # Without this, each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _configure_prefect(home: ServiceHome, address: str, host: str) -> None:
    password = home.password()
    os.environ.pop("PREFECT_API_KEY", None)  # it is another server's
    os.environ.pop("PREFECT_PROFILE", None)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ.update(PREFECT_DEFAULTS | dict(os.environ))
    os.environ.update(
        PREFECT_HOME=str(home.folder),
        PREFECT_API_URL=f"{address}/api",
        PREFECT_API_AUTH_STRING=password,
        PREFECT_SERVER_API_AUTH_STRING=password,
        PREFECT_SERVER_UI_API_URL="/api",  # whatever name the browser knows this machine by
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home.folder / "ui"),
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
        DO_NOT_TRACK="1",
        no_proxy=f"{direct},{host}" if direct else host,
    )


def _greeting(home: ServiceHome, address: str, deployment: UUID, password_is_given: bool) -> str:
    source, password = str(home.password_file), f"$(cat {shlex.quote(str(home.password_file))})"
    if password_is_given:
        source = password = f"${PASSWORD_VARIABLE}"
    return f"""\
Serving at {address}
The password is in {source}
Ask for an article:
  curl -u "{password}" {address}/api/deployments/{deployment}/create_flow_run \
-H 'Content-Type: application/json' \
-d '{{"parameters": {{"brief": {{"topic": "Keeping bees on a roof"}}}}}}'
Ctrl-C stops everything."""
