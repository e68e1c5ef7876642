"""The calendar and the backlog on one real `sayonce serve`, publishing to static sites."""

import datetime
from pathlib import Path

import pytest

from machines import open_jobs
from sayonce.store.entries import Entries
from scripted import ScriptedServer, refusal
from served import Service, eventually

SETTINGS = """
[calendar]
cron = "0 0 29 2 *"
timezone = "UTC"
lead_days = 2
brief = { words = 300, publish_to = "open" }
backlog = { objective = "Help city people keep bees", cron = "0 0 29 2 *", approve = false }

[targets.open]
kind = "site"
path = "open"
url = "https://example.com"
live = true

[targets.careful]
kind = "site"
path = "careful"
url = "https://example.org"
"""


@pytest.fixture(scope="module")
def module_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    (folder / "sayonce.toml").write_text(SETTINGS)
    quick = {"PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2", "SAYONCE_EDIT_ROUNDS": "1"}
    with ScriptedServer() as model, Service(folder, model, **quick) as running:
        running.schedules_at_start = deployment(running, "run-calendar")["schedules"]
        yield running


def deployment(service, flow):
    return service.api.get(f"deployments/name/{flow}/default")


def fire(service, flow="run-calendar", outcome="Completed"):
    run = service.api.post(f"deployments/{deployment(service, flow)['id']}/create_flow_run")["id"]
    return service.api.settled(run, outcome)["message"]


def writing_runs(service):
    return service.api.runs(tags={"all_": ["calendar"]})


def await_quiet(api):
    """Prefect's scheduler may still book firings of a schedule that has just been deleted."""
    looks = []

    def has_been_quiet():
        runs = api.runs(state={"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}})
        for run in runs:
            if run["state_type"] == "SCHEDULED":
                api.http.delete(f"flow_runs/{run['id']}")
        looks.append(bool(runs))
        return looks[-12:] == [False] * 12

    eventually(has_been_quiet, "the last firing")


def pages(folder):
    return sorted(Path(folder).glob("*/index.html"))


def in_days(days):
    return f"{datetime.datetime.now(datetime.UTC) + datetime.timedelta(days):%Y-%m-%d %H:%M}"


@pytest.fixture
def calendar(service, sayonce):
    class Calendar:
        entries = Entries(open_jobs().database)

        def load(self, *rows):
            Path("plan.csv").write_text("\n".join(["Title,Date,Publish to", *rows]))
            assert sayonce("calendar", "import", "plan.csv", "--include-past").code == 0

        @property
        def posts(self):
            return sayonce("calendar", "list", "--json").json

        @property
        def statuses(self):
            return [post["status"] for post in self.posts]

    yield Calendar()
    Path("sayonce.toml").write_text(SETTINGS)
    for entry in Calendar.entries.at():
        Calendar.entries.remove(entry.id)


def test_a_schedule_turns_a_calendar_into_published_posts_once_each(service, calendar):
    api, missed = service.api, in_days(-9)
    rows = [f"Keeping bees on a roof,{missed},", f"Rye bread,{in_days(0)},careful"]
    calendar.load(*rows, f"Mending a bicycle chain,{in_days(1)},", f"Quince,{in_days(3)},")
    assert service.schedules_at_start == []
    (schedule,) = eventually(lambda: deployment(service, "run-calendar")["schedules"], "a schedule")

    # Two schedules with the same times, so that every firing overlaps another.
    path = f"deployments/{deployment(service, 'run-calendar')['id']}/schedules"
    often = {"schedule": {"interval": 8, "anchor_date": "2020-01-01T00:00:00Z"}}
    api.http.patch(f"{path}/{schedule['id']}", json=often).raise_for_status()
    (twin,) = api.http.post(path, json=[often]).raise_for_status().json()
    expected = ["published", "drafted", "written", "queued"]
    eventually(lambda: calendar.statuses == expected, "the posts")
    for each in (schedule, twin):
        api.http.delete(f"{path}/{each['id']}").raise_for_status()
    await_quiet(api)

    bees, rye, chain, _ = calendar.posts
    (page,) = pages("open/posts")
    assert bees["address"] == f"https://example.com/posts/{page.parent.name}/"
    assert missed[:10] in page.read_text("utf-8")
    assert (len(pages("careful/drafts")), pages("careful/posts")) == (1, [])
    assert "does not have `live = true`" in rye["remark"]
    assert len(writing_runs(service)) == 3

    # As if firings had died just after starting one post and just after publishing another.
    calendar.entries.change(chain["id"], stage="queued", run="")
    calendar.entries.change(bees["id"], stage="written", arrivals={})
    calendar.load(*rows, f"Mending a bicycle chain,{in_days(0)},")
    with open_jobs().holding("calendar"):
        assert fire(service, outcome="Skipped") == "Another firing is at work."
    assert [fire(service), fire(service)] == [
        "Began 1, and published 1.",
        "Began 0, and published 1.",
    ]
    assert calendar.statuses.count("published") == len(pages("open/posts")) == 2
    assert len(writing_runs(service)) == len(open_jobs().newest(10)) == 3


def test_failures_are_tried_again_and_nothing_goes_out_before_its_approval(
    service, calendar, sayonce
):
    api = service.api
    gated = SETTINGS.replace("lead_days", "approve_article = true\nlead_days")
    priced = "[prices]\nscripted = { input = 1, output = 1 }\n"
    Path("sayonce.toml").write_text(gated.replace('"careful"', '"blocked/site"') + priced)
    Path("blocked").write_text("A file where a folder should be.")
    service.model.on("outline", refusal(400, "Out of order."))
    calendar.load(f'Drying herbs,{in_days(-1)},"open, careful"')
    fire(service)
    (entry,) = calendar.entries.at()
    for status in ("writing", "failed"):  # once at once, and then not for an hour
        api.settled(entry.run, "Failed")
        fire(service)
        assert calendar.statuses == [status]
    assert api.history(entry.run).count("Failed") == 2
    assert "Out of order" in calendar.posts[0]["remark"]

    service.model.reset()
    api.post(f"flow_runs/{entry.run}/set_state", state={"type": "SCHEDULED"})  # Retry, in the UI
    api.settled(entry.run, "Suspended")
    assert fire(service) == "Began 0, and published 0."
    assert calendar.statuses == ["waiting"]

    assert sayonce("approve", entry.article).code == 0
    api.settled(entry.run)
    assert "careful: " in fire(service, outcome="Failed")
    Path("blocked").unlink()
    assert fire(service) == "Began 0, and published 1."
    (post,) = calendar.posts
    assert len(post["address"].split()) == 2
    assert post["cost"] == sayonce("show", entry.article, "--json").json["total"]["cost"] > 0
    assert f"{post['cost']:.4f}" in sayonce("calendar", "export").out


def test_a_post_whose_run_is_deleted_gets_another(service, calendar):
    Path("sayonce.toml").write_text(SETTINGS.replace("lead_days", "approve_plan = true\nlead_days"))
    calendar.load(f"Sharpening a chisel,{in_days(1)},")
    runs = []
    for _ in range(2):
        assert fire(service) == "Began 1, and published 0."
        runs.append(calendar.entries.at()[0].run)
        service.api.settled(runs[-1], "Suspended")
        service.api.http.delete(f"flow_runs/{runs[-1]}").raise_for_status()
    assert runs[0] != runs[1]


def test_the_backlog_is_scheduled_and_feeds_the_calendar(service, calendar):
    (schedule,) = deployment(service, "tend-backlog")["schedules"]
    assert schedule["active"]
    service.model.on("backlog_topics", "1. Feeding a hive through the winter")
    assert "Took “Feeding a hive through the winter”" in fire(service, "tend-backlog")
    (post,) = calendar.posts
    assert (post["status"], post["publish_to"], post["words"]) == ("queued", ["open"], 300)
