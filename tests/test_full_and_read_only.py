"""A full disk or a read-only folder gives one clear line, costs nothing, and can be resumed."""

import ctypes
import os
import stat
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import Pool, event

from machines import newest, open_jobs
from sayonce.domain.revision import POST

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and capabilities")

REVISE = ("Shorter", "--section", 1)
DAC_OVERRIDE = 1 << 1


@contextmanager
def read_only(folder):
    """Root ignores permissions by a capability, which this thread does without meanwhile."""
    libc = ctypes.CDLL(None)
    header, held = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, held) == 0
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~stat.S_IWUSR)
    assert libc.capset(header, (ctypes.c_uint32 * 6)(held[0] & ~DAC_OVERRIDE, *held[1:])) == 0
    try:
        yield
    finally:
        libc.capset(header, held)
        for path in filter(Path.exists, modes):
            path.chmod(modes[path])


def no_room_for(file):
    """The next write of this file goes to a device that is always full."""
    file.with_name(f".{file.name}.{os.getpid()}.partial").symlink_to("/dev/full")


@contextmanager
def database_full(when):
    def limit(connection, *_):
        pages = 1 if when() else 2**30  # SQLite raises a lower limit to the present size
        connection.execute(f"PRAGMA max_page_count={pages}")

    event.listen(Pool, "checkout", limit)
    try:
        yield
    finally:
        event.remove(Pool, "checkout", limit)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_read_only_output_folder_is_refused_before_any_call(write, sayonce, server):
    planned = write("--plan-only")
    job_id = planned.json["id"]
    Path("post.md").write_text("A post.")

    def refused(*arguments):
        server.reset()
        with read_only(Path("outputs")):
            assert "Permission denied" in sayonce(*arguments).error
        assert not server.requests

    refused("write", "Moss")
    refused("edit", "post.md", "-o", "outputs/new/post.md")
    refused("resume", job_id)
    assert sayonce("resume", job_id, "--json").json["status"] == "finished"
    refused("revise", job_id, *REVISE)
    refused("figures", job_id)
    assert len(sayonce("list", "--json").json) == 1

    (planned.folder / "index.html").unlink()
    with read_only(Path("outputs")):
        shown, exported = sayonce("show", job_id), sayonce("export", job_id, "--out", "elsewhere")
    assert (shown.code, exported.code) == (0, 0)
    assert "Permission denied" in shown.err
    assert Path(exported.out.strip(), "index.html").exists()


def test_a_read_only_home_is_refused_before_any_call(write, sayonce, server):
    job_id, home = write("--plan-only").json["id"], Path(os.environ["SAYONCE_HOME"])
    server.reset()
    with read_only(home):
        assert str(home) in write().error
        assert str(home) in sayonce("resume", job_id).error
    assert not server.requests
    assert len(list(Path("outputs").iterdir())) == 1
    assert sayonce("resume", job_id, "--json").json["status"] == "finished"


@pytest.mark.parametrize("name", ["cover.png", "index.html"])
def test_an_output_disk_that_fills_costs_no_call(write, sayonce, server, name):
    planned = write("--plan-only")
    no_room_for(planned.folder / name)
    assert "No space left" in sayonce("resume", planned.json["id"]).error
    assert not [*planned.folder.glob("*.partial"), *planned.folder.glob(name)]
    server.reset()
    assert sayonce("resume", planned.json["id"], "--json").json["status"] == "finished"
    assert (planned.folder / name).stat().st_size
    assert not server.requests


def test_a_change_that_finds_no_room_is_stored_and_its_files_follow(write, sayonce):
    written = write()
    job_id, folder = written.json["id"], written.folder
    for number, name in enumerate(["index.md", "index.html"], 2):
        before = (folder / name).read_bytes()
        no_room_for(folder / name)
        error = sayonce("revise", job_id, *REVISE).error
        assert "No space left" in error
        assert f"Revision {number} of index.md is safe" in error
        assert (folder / name).read_bytes() == before
        assert sayonce("export", job_id).code == 0
        assert (folder / name).read_bytes() != before
    assert open_jobs().revisions(job_id).latest(POST).number == 3


def test_a_database_that_fills_stops_the_run_and_resuming_gives_the_same_article(
    write, sayonce, server
):
    with database_full(when=lambda: server.asked("section")):
        assert "disk is full" in write().error
    server.reset()
    resumed = sayonce("resume", newest(sayonce)["id"], "--json")
    assert not server.asked("questions", "angle", "outline")
    assert resumed.markdown == write("--out", "whole").markdown


def test_an_edit_that_the_database_has_no_room_for_stays_in_its_file(write, sayonce):
    written = write()
    (written.folder / POST).write_text(written.markdown + "\nMine." * 20_000, "utf-8")
    before = files_in(written.folder)
    with database_full(when=lambda: True):
        assert "disk is full" in sayonce("revise", written.json["id"], *REVISE).error
    assert files_in(written.folder) == before
    assert sayonce("show", written.json["id"], "--json").json["revision"] == 2
