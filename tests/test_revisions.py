"""A folder is a working copy of the revisions in the database."""

import shutil
from pathlib import Path

import pytest
from pydantic import ValidationError

from machines import newest, open_jobs
from sayonce.domain.revision import PLAN, POST
from sayonce.errors import ConflictError


@pytest.fixture
def article(write):
    written = write()
    return written.json["id"], written.folder.resolve() / POST


def test_only_a_change_makes_a_revision_and_going_back_is_one(article, sayonce):
    job_id, post = article
    original = post.read_text("utf-8")

    def revision_after_saving(text):
        post.write_text(text, "utf-8-sig")
        return sayonce("show", job_id, "--json").json["revision"]

    texts = [original, f"{original}\nMore.\n", f"{original}\nMore.\n", original]
    assert [revision_after_saving(text) for text in texts] == [1, 2, 2, 3]


def test_an_edit_that_spoils_the_front_matter_is_stored_all_the_same(article, sayonce):
    job_id, post = article
    post.write_text("My own words.")
    outcome = sayonce("resume", job_id)
    assert outcome.code == 0
    assert "front matter" in outcome.err
    assert open_jobs().revisions(job_id).latest(POST).text == post.read_text() == "My own words."


def test_an_edit_made_while_the_model_revises_wins_and_the_calls_are_recorded(
    article, sayonce, server
):
    job_id, post = article
    mine = post.read_text("utf-8") + "\nTyped meanwhile.\n"
    server.on("revise", lambda asked: post.write_text(mine, "utf-8") and None)
    assert "changed meanwhile" in sayonce("revise", job_id, "Shorter", "--section", 1).error
    assert open_jobs().revisions(job_id).latest(POST).text == post.read_text("utf-8") == mine
    assert newest(sayonce)["stages"]["revise"]["calls"] == 1


def test_a_moved_folder_is_found_from_inside_and_a_lost_file_comes_back(
    article, sayonce, monkeypatch, tmp_path
):
    job_id, post = article
    moved = Path(shutil.move(post.parent, tmp_path / "moved"))
    cover = (moved / "cover.png").read_bytes()
    (moved / "cover.png").unlink()
    (moved / POST).write_text((moved / POST).read_text("utf-8") + "\nMore.\n", "utf-8")
    monkeypatch.chdir(moved)
    assert sayonce("show", job_id, "--json").json["revision"] == 2
    assert (moved / "cover.png").read_bytes() == cover

    assert sayonce("export", job_id, "--out", tmp_path / "site").code == 0
    assert (tmp_path / "site" / post.parent.name / POST).read_text("utf-8").endswith("More.\n")


def test_a_verdict_holds_for_one_revision(article, sayonce):
    job_id, post = article
    open_jobs().revisions(job_id).review(POST, 1, "approved")
    assert "[approved]" in sayonce("list").out
    assert "review  approved" in sayonce("show", job_id).out
    (post.parent / "cover.png").write_bytes(b"another cover")
    assert sayonce("show", job_id, "--json").json["verdict"] is None
    first, second = (open_jobs().revisions(job_id).get(POST, number) for number in (1, 2))
    assert (first.text, first.verdict) == (second.text, "approved")
    assert first.digest != second.digest


def test_only_the_latest_revision_can_be_built_on(database):
    revisions = open_jobs().revisions("job")
    revisions.add(PLAN, {PLAN: b"first"}, "write", after=0)
    revisions.add(PLAN, {PLAN: b"second"}, "person", after=1)
    with pytest.raises(ConflictError):
        revisions.add(PLAN, {PLAN: b"rival"}, "person", after=1)
    assert revisions.latest(PLAN).text == "second"


@pytest.mark.parametrize("path", ["../cover.png", "/cover.png"])
def test_a_revision_holds_no_path_outside_its_folder(path):
    with pytest.raises(ValidationError, match="outside"):
        open_jobs().revisions("job").add(POST, {POST: b"", path: b""}, "write", after=0)
