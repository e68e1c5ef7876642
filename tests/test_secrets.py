"""No key or password reaches the database, a file, a message, a log or a traceback."""

import base64
import logging
import socket
import traceback
from pathlib import Path

import pytest

from asking import ask_and_wait
from machines import newest, open_jobs
from postgres import PASSWORD
from sayonce.errors import SayonceError
from sayonce.settings import load_settings
from sayonce.store.tables import JobRow
from scripted import refusal

KEY = "sk-made-up-for-this-test"
PROXY_PASSWORD = "made-up-proxy-password"


def everything_stored():
    with open_jobs().database.engine.connect() as connection:
        tables = JobRow.metadata.sorted_tables
        return repr([tuple(row) for table in tables for row in connection.execute(table.select())])


def traceback_of(function):
    """As Prefect would log it, with every cause."""
    with pytest.raises(SayonceError) as raised:
        function()
    return "".join(traceback.format_exception(raised.value))


def test_a_server_that_echoes_secrets_gets_none_of_them_kept(
    move_to, write, sayonce, server, monkeypatch, caplog
):
    machine = move_to("worker").parent
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", f"//me:{PROXY_PASSWORD}@"))
    caplog.set_level(logging.INFO, "markdown_it")
    caplog.set_level(logging.DEBUG)
    server.on("section", lambda asked: f"Keys like {KEY} open hives. {asked.reply()}")
    server.on("title", refusal(400, f"Bad key {KEY} or password {PROXY_PASSWORD}"))
    outcomes = [write()]
    job_id = newest(sayonce)["id"]
    outcomes += [sayonce("show", job_id), sayonce("list", "--json"), sayonce("doctor")]
    stored = everything_stored()
    server.reset()
    outcomes.append(sayonce("resume", job_id, "--json"))

    login = base64.b64encode(f"me:{PROXY_PASSWORD}".encode()).decode()
    assert {asked.authorization for asked in server.requests} == {f"Basic {login}"}
    assert "[key]" in outcomes[0].error
    assert "open hives" in outcomes[-1].markdown
    files = [file.read_bytes() for file in machine.rglob("*") if file.is_file()]
    seen = repr([outcomes, stored, everything_stored(), files, caplog.text, load_settings()])
    assert [secret for secret in (KEY, PROXY_PASSWORD, login, PASSWORD) if secret in seen] == []


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_refusal_s_traceback_holds_no_key(server, monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.on("*", refusal(status, f"Incorrect key: {KEY}"))
    assert KEY not in traceback_of(lambda: ask_and_wait("job"))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://sayonce:hush-hush@{live}/postgres",
        "postgres://sayonce@{live}/postgres?password=hush-hush",
        "postgresql://sayonce:hush-hush@{dead}/sayonce",
        "postgresql://sayonce:an@hush-hush@{dead}/sayonce",
        "postgresql://sayonce:hush-hush/sayonce",
        "postgresql://sayonce:hush-hush@{dead}/sayonce?colour=blue",
        "mysql://sayonce:hush-hush@{dead}/sayonce",
        "password=hush-hush",
    ],
)
def test_a_bad_database_url_is_named_without_its_password(
    postgres_server, sayonce, monkeypatch, url
):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead, live = f"127.0.0.1:{deaf.getsockname()[1]}", postgres_server.rpartition("@")[2]
        monkeypatch.setenv("SAYONCE_DATABASE_URL", url.format(live=live, dead=dead))
        error = sayonce("list").error
        assert "SAYONCE_DATABASE_URL" in error
        assert "hush" not in error + traceback_of(open_jobs)


def test_a_bad_setting_s_traceback_holds_no_password():
    Path("sayonce.toml").write_text('database_url = "postgresql://a:hush@b"\nefort = 1')
    assert "hush" not in traceback_of(load_settings)
