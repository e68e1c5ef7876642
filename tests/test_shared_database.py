"""Machines with their own homes and working folders, on one real PostgreSQL."""

import json
import shutil
import threading
from pathlib import Path

import psycopg
import pytest

from machines import PATIENCE, WRITE, command, newest, open_jobs
from sayonce.domain.revision import POST
from sayonce.errors import BusyError
from scripted import refusal


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*") if file.is_file()}


def exported(sayonce, job_id):
    outcome = sayonce("export", job_id)
    assert outcome.code == 0, outcome.err
    return Path(outcome.out.strip())


def append(file, text):
    file.write_text(file.read_text("utf-8") + text, "utf-8")


def await_release(job_id):
    """The server takes a moment to notice that a connection has gone."""
    with open_jobs().database.lock(job_id, wait=PATIENCE) as freed:
        assert freed


def open_when_all_are_ready(barrier):
    barrier.wait(PATIENCE)
    assert open_jobs().newest(1) == []


def test_workers_that_start_at_once_all_get_the_schema(database, processes):
    barrier = processes.context.Barrier(5)
    for _ in range(5):
        processes.start(open_when_all_are_ready, barrier)
    assert processes.exit_codes() == [0] * 5


def test_a_lock_keeps_out_every_other_holder_until_it_is_let_go(database):
    mine, theirs = open_jobs(), open_jobs()
    with mine.holding("one"), theirs.holding("two"):
        assert mine.is_held("one")
        assert theirs.is_held("one")
        with pytest.raises(BusyError), theirs.holding("one"):
            pass
    assert not theirs.is_held("one")


def test_another_machine_finishes_the_article_of_one_that_was_killed(
    move_to, processes, sayonce, server
):
    move_to("first")
    drafted, killed = threading.Event(), threading.Event()

    def hang(asked):
        drafted.set()
        killed.wait(PATIENCE)

    server.on("title", hang)
    victim = processes.start(command, *WRITE)
    assert drafted.wait(PATIENCE)
    work = move_to("second")
    job = newest(sayonce)
    assert (job["status"], job["folder"]) == ("running", None)
    assert "Another process" in sayonce("resume", job["id"]).error
    victim.kill()
    victim.join()
    killed.set()

    server.reset()
    await_release(job["id"])
    shown = sayonce("show", job["id"], "--json").json
    assert (shown["status"], shown["stages"]["draft"]["calls"]) == ("interrupted", 2)
    resumed = sayonce("resume", job["id"], "--json")
    assert resumed.json["status"] == "finished"
    assert resumed.folder.resolve() == work / "outputs/keeping-bees-on-a-roof"
    assert (resumed.folder / "cover.png").exists()
    assert not server.asked("questions", "angle", "outline", "points", "section")


def test_a_run_that_loses_its_lock_stops_and_can_be_resumed(
    move_to, postgres_url, write, sayonce, server
):
    def cut_the_lock(asked):
        with psycopg.connect(postgres_url) as admin:
            admin.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'"
                " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            )

    move_to("first")
    server.on("questions", cut_the_lock)
    assert "the lock on" in write().error
    assert not server.asked("section")
    assert sayonce("resume", newest(sayonce)["id"], "--json").json["status"] == "finished"


def test_a_changed_plan_reaches_the_machine_that_drafts(move_to, write, sayonce):
    move_to("laptop")
    planned = write("--plan-only")
    plan = json.loads((planned.folder / "plan.json").read_bytes())
    plan["sections"][0]["heading"] = "Ask the landlord"
    (planned.folder / "plan.json").write_text(json.dumps(plan), "utf-16")
    assert "as revision 2" in sayonce("show", planned.json["id"]).err

    move_to("worker")
    assert "## Ask the landlord" in sayonce("resume", planned.json["id"], "--json").markdown


def test_any_machine_gets_the_whole_folder_and_the_latest_edits(move_to, write, sayonce):
    move_to("worker")
    written = write()
    job_id, original = written.json["id"], files_of(written.folder)
    shutil.rmtree("outputs")

    move_to("laptop")
    folder = exported(sayonce, job_id)
    assert files_of(folder) == original
    (folder / "photos").mkdir()
    (folder / "photos/my hive.jpg").write_bytes(b"\xff\xd8\x00")
    (folder / "private.png").write_bytes(b"not for the article")
    append(folder / POST, "\n![My hive](photos/my%20hive.jpg)\n")
    assert sayonce("show", job_id, "--json").json["revision"] == 2

    move_to("worker")
    latest = open_jobs().revisions(job_id).latest(POST)
    assert (latest.number, latest.source) == (2, "person")
    assert latest.text == (folder / POST).read_text("utf-8")
    assert latest.images == {
        "cover.png": original["cover.png"],
        "photos/my hive.jpg": b"\xff\xd8\x00",
    }
    assert "my%20hive.jpg" in (exported(sayonce, job_id) / "index.html").read_text("utf-8")


@pytest.fixture
def two_copies(move_to, write, sayonce):
    """An article, with a copy on the laptop that the desktop's edit has left behind."""
    move_to("desktop")
    written = write()
    job_id, desktop = written.json["id"], written.folder.resolve()
    append(desktop / POST, "\nFrom the desktop.\n")
    move_to("laptop")
    laptop = exported(sayonce, job_id)
    move_to("desktop")
    sayonce("show", job_id)
    move_to("laptop")
    return job_id, laptop


def test_a_stale_copy_is_brought_up_to_date_and_never_stored(two_copies, sayonce):
    job_id, laptop = two_copies
    stale = (laptop / POST).read_bytes()
    assert sayonce("revise", job_id, "Shorter", "--section", 1).code == 0
    latest = open_jobs().revisions(job_id).latest(POST)
    assert (latest.number, latest.source) == (3, "revise")
    assert latest.text.endswith("From the desktop.\n")
    assert (laptop / POST).read_text("utf-8") == latest.text
    assert (laptop / "history/index-1.md").read_bytes() == stale


def test_an_edit_to_a_stale_copy_is_kept_and_overwrites_nothing(two_copies, sayonce):
    job_id, laptop = two_copies
    append(laptop / POST, "\nFrom the laptop.\n")
    mine = (laptop / POST).read_bytes()
    assert "history/unmerged-1-index.md" in sayonce("show", job_id).error
    assert (laptop / "history/unmerged-1-index.md").read_bytes() == mine
    assert open_jobs().revisions(job_id).latest(POST).number == 2

    append(laptop / POST, "\nFrom the laptop.\n")
    sayonce("show", job_id)
    latest = open_jobs().revisions(job_id).latest(POST)
    assert latest.text.endswith("From the desktop.\n\nFrom the laptop.\n")


def test_a_new_cover_on_a_stale_copy_joins_the_newer_text(two_copies, sayonce):
    job_id, laptop = two_copies
    (laptop / "cover.png").write_bytes(b"my own cover")
    sayonce("show", job_id)
    latest = open_jobs().revisions(job_id).latest(POST)
    assert (latest.number, latest.images) == (3, {"cover.png": b"my own cover"})
    assert latest.text.endswith("From the desktop.\n")


def test_text_that_postgresql_refuses_does_not_stop_a_run(move_to, write, sayonce, server):
    move_to("worker")
    server.on("questions", lambda asked: f"{asked.reply()}\0")
    server.on("angle", refusal(400, "Bad\0byte"))
    assert "400" in write().error
    assert newest(sayonce)["status"] == "failed"
