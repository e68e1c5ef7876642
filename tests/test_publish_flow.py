"""Publishing from a real `sayonce serve`: a brief's `publish_to`, and the publish-article flow."""

import datetime
import json

import pytest

from blogs.fixtures import edit, set_targets
from blogs.folders import Hugo
from machines import open_jobs
from sayonce.service.names import article_id
from sayonce.store.publications import Publications
from served import BRIEF, eventually


@pytest.fixture
def blogs(service, tmp_path):
    """A flow may go live on "open", and not on "careful"."""
    blogs = {name: Hugo(tmp_path / name, "https://example.com") for name in ("careful", "open")}
    for blog in blogs.values():
        blog.reset()
    broken = {"kind": "hugo", "path": str(tmp_path / "broken" / "site")}
    careful, opened = (blog.table for blog in blogs.values())
    set_targets(broken=broken, careful=careful, open=opened | {"live": True})
    return blogs


def statuses(blogs):
    return [post["status"] for blog in blogs.values() for post in blog.posts()]


def publish_run(api, article, **parameters):
    deployment = api.get("deployments/name/publish-article/default")["id"]
    parameters = {"article": article, "to": ["open"]} | parameters
    return api.post(f"deployments/{deployment}/create_flow_run", parameters=parameters)["id"]


def set_status(article, status):
    jobs = open_jobs()
    jobs.save(jobs.get(article).but(status=status))


def test_a_brief_makes_a_dated_draft_and_goes_live_only_where_allowed(service, blogs, sayonce):
    flags = ("--publish-to", "careful", "--publish-to", "open", "--words", 300, "--wait", "--json")
    result = sayonce("submit", BRIEF["topic"], "--publish-at", "2035-01-15 09:00", *flags).json
    assert result["status"] == "finished"
    assert [receipt["status"] for receipt in result["targets"]] == ["draft", "scheduled"]
    assert statuses(blogs) == ["draft", "scheduled"]
    nine_in_new_york = datetime.datetime(2035, 1, 15, 14, tzinfo=datetime.UTC)
    assert {blog.posts()[0]["date"] for blog in blogs.values()} == {nine_in_new_york}


def test_the_approved_revision_goes_out_and_a_retry_finishes_a_failed_target(
    service, blogs, sayonce, tmp_path
):
    api = service.api
    run = api.submit(BRIEF | {"publish_to": ["broken", "open"]}, approve_article=True)
    api.settled(run, "Suspended")
    article = article_id(run)
    edit(open_jobs().get(article).folder / "index.md", "\n## ", "\nA line of my own.\n\n## ")
    for shown in (1, 2):  # the edit has to be approved in its turn
        assert statuses(blogs) == []
        sayonce("approve", article)
        eventually(lambda n=shown: api.history(run).count("Running") > n, "the run to go on")
        state = api.settled(run, "Suspended" if shown == 1 else "Failed")

    assert f"revision 2 of {article}" in state["message"]
    assert "broken: " in state["message"]
    (post,) = blogs["open"].posts()
    assert (post["status"], "A line of my own." in post["text"]) == ("live", True)

    Hugo(tmp_path / "broken", "https://example.com").reset()
    api.post(f"flow_runs/{run}/set_state", state={"type": "SCHEDULED"}, force=True)
    api.settled(run)
    receipts = json.loads(api.artifact("published", run))
    assert [receipt["action"] for receipt in receipts] == ["created", "unchanged"]


def test_an_article_that_needs_review_never_goes_live_unattended(service, blogs, sayonce):
    api = service.api
    api.settled(written := api.submit())
    set_status(article := article_id(written), "needs-review")

    state = api.settled(publish_run(api, article, live=True))
    assert "needs review" in state["message"]
    assert statuses(blogs) == ["draft"]

    assert "on your word" in sayonce("publish", article, "--to", "open", "--live").err
    edit(open_jobs().get(article).folder / "index.md", "\n## ", "\nUnread.\n\n## ")
    assert "needs review" in api.settled(publish_run(api, article), "Failed")["message"]
    (post,) = blogs["open"].posts()
    assert (post["status"], "Unread." in post["text"]) == ("live", False)


def test_a_publishing_run_that_is_killed_is_recovered(service, blogs):
    api = service.api
    api.settled(written := api.submit())
    with Publications(open_jobs().database, f"hugo {blogs['open'].path}/content/posts").holding():
        run = publish_run(api, article_id(written), live=True)
        eventually(lambda: api.tasks(run), "the task")
        service.process_of(run).kill()
    eventually(lambda: "Recovering" in api.history(run), "the recovery")
    api.settled(run)
    assert statuses(blogs) == ["live"]


def test_a_misspelt_target_fails_before_anything_is_paid_for(service, blogs):
    run = service.api.submit(BRIEF | {"publish_to": ["opne"]})
    assert "did you mean 'open'" in service.api.settled(run, "Failed")["message"]
    assert not service.model.requests
