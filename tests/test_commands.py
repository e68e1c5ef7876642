"""list, show and doctor."""

import os
import subprocess
import sys
from pathlib import Path

from scripted import refusal


def test_list_starts_empty(sayonce):
    assert sayonce("list", "--json").json == []
    assert "sayonce write" in sayonce("list").err


def test_what_no_database_takes_is_no_crash(database, sayonce):
    assert sayonce("list", "--limit", 10**30, "--json").json == []
    assert "No article has the id" in sayonce("show", "caf\udce9").error


def test_list_puts_the_newest_first(sayonce, write):
    old, new = write().json, write("--plan-only").json
    first, second = sayonce("list").out.splitlines()
    assert first.split()[0:3:2] == [new["id"], "planned"]
    assert second.split()[0:3:2] == [old["id"], "finished"]
    assert second.endswith(old["title"])
    assert [job["id"] for job in sayonce("list", "--limit", 1, "--json").json] == [new["id"]]


def test_list_prints_any_title_in_any_locale(write):
    write("--plan-only", topic="Café bees")
    listed = subprocess.check_output(
        [sys.executable, "-m", "sayonce", "list"], env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "Café bees" in listed.decode()


def test_show_gives_the_account_of_a_run(sayonce, write):
    record = write().json
    shown = sayonce("show", record["id"]).out
    for text in (record["title"], "finished", f"{record['words']} of 300", *record["stages"]):
        assert text in shown
    assert sayonce("show", record["id"], "--json").json["stages"] == record["stages"]


def test_show_says_why_a_run_failed(sayonce, write, server):
    server.on("*", refusal(401, "No"))
    write()
    assert "OPENAI_API_KEY" in sayonce("show", sayonce("list", "--json").json[0]["id"]).out


def test_an_unknown_id_points_to_list(sayonce):
    assert "sayonce list" in sayonce("show", "nothing").error
    assert "sayonce list" in sayonce("resume", "nothing").error


def verdicts(outcome):
    return {line.split()[1]: line.split()[0] for line in outcome.out.splitlines()}


def test_doctor_passes_a_working_set_up(sayonce, server):
    outcome = sayonce("doctor")
    assert outcome.code == 0
    assert verdicts(outcome) == dict.fromkeys(
        ["settings", "database", "outputs", "model", "GPU"], "ok"
    )
    assert len(server.requests) == 1


def test_doctor_gives_a_fix_for_each_fault(sayonce, server, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("SAYONCE_HOME", "file")
    monkeypatch.setenv("SAYONCE_OUT", "file")
    server.on("*", refusal(401, "No"))
    outcome = sayonce("doctor")
    assert outcome.code == 1
    assert list(verdicts(outcome).values()).count("FIX") == 3
    for fix in ("SAYONCE_HOME", "SAYONCE_OUT", "OPENAI_API_KEY"):
        assert fix in outcome.out


def test_doctor_names_a_bad_setting(sayonce, monkeypatch):
    monkeypatch.setenv("SAYONCE_EFFORT", "heroic")
    outcome = sayonce("doctor")
    assert (outcome.code, verdicts(outcome)) == (1, {"settings": "FIX"})
    assert "thorough" in outcome.out


def test_doctor_names_a_folder_that_holds_no_model(sayonce, tmp_path):
    outcome = sayonce("doctor", "--local-model", tmp_path)
    assert outcome.code == 1
    assert "config.json" in outcome.out
