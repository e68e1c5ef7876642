"""Two commands, and a person, at work on one article at once."""

import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from blogs.fixtures import set_targets
from machines import PATIENCE, command, open_jobs
from sayonce.domain.revision import POST
from sayonce.illustrating import Figures

REVISE = ("Shorter", "--section", 1)
MINE = "\nA line typed meanwhile.\n"


@pytest.fixture
def under_way(server, processes):
    """Starts a command in another process, and keeps its model waiting for the `with` block."""

    @contextmanager
    def start(*arguments):
        asked, go_on = threading.Event(), threading.Event()
        server.on("*", lambda _: asked.set() or (go_on.wait() and None))
        process = processes.start(command, *arguments)
        try:
            assert asked.wait(PATIENCE)
            yield process
        finally:
            go_on.set()
        process.join(PATIENCE)

    return start


def type_into(folder):
    with (folder / POST).open("a", encoding="utf-8") as post:
        post.write(MINE)


def test_a_second_resume_is_turned_away_and_the_first_finishes(write, sayonce, server, under_way):
    job_id = write("--plan-only").json["id"]
    with under_way("resume", job_id) as first:
        assert "Another process is working on" in sayonce("resume", job_id).error
        assert sayonce("show", job_id, "--json").json["status"] == "running"
    assert first.exitcode == 0
    record = sayonce("show", job_id, "--json").json
    assert (record["status"], record["revision"]) == ("finished", 1)
    assert record["total"]["calls"] == len(server.requests)


def test_beside_a_revise_publish_takes_a_persons_edit_and_other_changes_wait(
    database, write, sayonce, server, under_way
):
    written = write()
    job_id, original = written.json["id"], written.markdown
    set_targets(blog={"kind": "site", "path": "site", "url": "https://example.com"})
    with under_way("revise", job_id, *REVISE) as first:
        for rival in [("revise", job_id, *REVISE), ("figures", job_id)]:
            assert "Another process is working on" in sayonce(*rival).error
        type_into(written.folder)
        assert sayonce("publish", job_id, "--to", "blog", "--live", "--json").json["revision"] == 2
    assert first.exitcode == 2
    assert written.markdown == original + MINE
    assert any(MINE.strip() in page.read_text("utf-8") for page in Path("site").rglob("*.html"))

    server.reset()
    assert sayonce("revise", job_id, *REVISE).code == 0
    assert not server.asked("revise")  # its reply was paid for the first time
    assert written.markdown != original + MINE
    assert written.markdown.endswith(MINE)


def test_figures_are_set_into_a_text_that_was_edited_while_they_were_made(
    write, sayonce, monkeypatch
):
    written = write()
    finished = Figures.finished

    async def with_an_edit(figures, post):
        if MINE not in written.markdown:
            type_into(written.folder)
        return await finished(figures, post)

    monkeypatch.setattr(Figures, "finished", with_an_edit)
    assert sayonce("figures", written.json["id"], "cover").code == 0
    latest = open_jobs().revisions(written.json["id"]).latest(POST)
    assert (latest.number, latest.text) == (3, written.markdown)
    assert latest.text.endswith(MINE)
