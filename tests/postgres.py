"""A real PostgreSQL server, from Debian's package. Each test gets an empty database on it."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest

PASSWORD = "made-up-database-password"
_START_SECONDS = 120


def _binaries():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name))
    if found:
        return found[-1]
    if initdb := shutil.which("initdb"):
        return Path(initdb).parent
    pytest.fail("These tests need PostgreSQL. On Debian: apt-get install postgresql")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _unprivileged(folder):
    """Arguments for subprocess. PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _await_start(server, url, log):
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return psycopg.connect(url).close()
        except psycopg.OperationalError:
            time.sleep(0.05)
    pytest.fail(f"PostgreSQL did not start:\n{log.read_text()}")


@pytest.fixture(scope="session")
def postgres_server():
    """The server's URL, without a database."""
    binaries = _binaries()
    # Not under pytest's own temporary folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="sayonce-postgres-") as name:
        folder = Path(name)
        owner, log = _unprivileged(folder), folder / "log"
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        cluster = "-D data -U sayonce -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        subprocess.run(
            [binaries / "initdb", *cluster.split()], check=True, stdout=subprocess.DEVNULL, **owner
        )
        port = _free_port()
        url = f"postgresql://sayonce:{PASSWORD}@127.0.0.1:{port}"
        options = f"-D data -F -h 127.0.0.1 -p {port} -c unix_socket_directories="
        with (
            log.open("w") as output,
            subprocess.Popen(
                [binaries / "postgres", *options.split()], stderr=output, **owner
            ) as server,
        ):
            try:
                _await_start(server, f"{url}/postgres", log)
                yield url
            finally:
                server.send_signal(signal.SIGINT)  # SIGTERM would wait for every client to leave


@pytest.fixture
def postgres_url(postgres_server):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_server}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
