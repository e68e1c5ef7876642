"""Schedules on the local service, and the settings that describe them."""

import datetime
from pathlib import Path

import pytest

from sayonce.errors import SayonceError
from sayonce.service.settings import service_settings
from sayonce.settings import load_settings
from sayonce_flows.local.schedules import read_schedules
from scripted import ScriptedServer
from served import BRIEF, Service, eventually

SETTINGS = """
[service.schedules.minutely]
cron = "* * * * *"
timezone = "Asia/Kathmandu"
brief = { topic = "News of the minute", words = 300 }

[service.schedules.changed-in-ui]
cron = "0 7 1 1 *"
timezone = "UTC"
brief = { topic = "New year" }

[service.schedules.changed-in-file]
cron = "0 7 2 2 *"
timezone = "UTC"
brief = { topic = "Groundhogs" }
"""


@pytest.fixture
def service(tmp_path):
    (tmp_path / "sayonce.toml").write_text(SETTINGS)
    # A stray module in the working folder must not be taken for the real one.
    (tmp_path / "secrets.py").write_text("raise SystemExit('imported the wrong module')")
    variables = {
        "PREFECT_API_AUTH_STRING": "editor:made-up-password",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "1",
    }
    with ScriptedServer() as model, Service(tmp_path, model, **variables) as running:
        yield running


def schedules(api):
    return {schedule["slug"]: schedule for schedule in api.deployment["schedules"]}


def firings(api, slug):
    return api.runs(created_by={"id_": [schedules(api)[slug]["id"]]})


def test_schedules_fire_outlive_a_restart_and_make_up_one_firing(service):
    api = service.api
    assert not service.password_file.exists()
    assert not schedules(api)["weekly-example"]["active"]
    assert schedules(api)["minutely"]["schedule"]["timezone"] == "Asia/Kathmandu"
    first, *_ = eventually(lambda: firings(api, "minutely"), "a firing to be booked")
    api.settled(first["id"])
    assert (service.folder / "outputs/news-of-the-minute/index.md").exists()

    # As in the UI: change one schedule, and add one that fires three times while we are down.
    path = f"deployments/{api.deployment['id']}/schedules"
    edited = {"schedule": {"cron": "0 9 1 1 *", "timezone": "UTC"}}
    api.http.patch(f"{path}/{schedules(api)['changed-in-ui']['id']}", json=edited)
    api.http.patch("work_pools/sayonce", json={"is_paused": True}).raise_for_status()
    start = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=20)
    thrice = {"rrule": f"DTSTART:{start:%Y%m%dT%H%M%S}\nRRULE:FREQ=SECONDLY;COUNT=3"}
    added = {
        "slug": "added-in-ui",
        "schedule": thrice,
        "parameters": {"brief": BRIEF, "approve_plan": True},
    }
    api.http.post(path, json=[added]).raise_for_status()
    eventually(lambda: len(firings(api, "added-in-ui")) == 3, "three firings to be booked")
    assert service.program.press_ctrl_c() == 0

    changed = SETTINGS.replace("7 2 2", "8 2 2").replace("Groundhogs", "Marmots")
    (service.folder / "sayonce.toml").write_text(changed)
    all_missed = start + datetime.timedelta(seconds=3)
    eventually(lambda: datetime.datetime.now(datetime.UTC) > all_missed, "the firings to pass")
    service.start()
    api.http.patch("work_pools/sayonce", json={"is_paused": False}).raise_for_status()

    kept = schedules(api)
    assert kept["changed-in-file"]["parameters"] == {"brief": {"topic": "Marmots"}}
    assert kept["changed-in-ui"]["schedule"]["cron"] == "0 9 1 1 *"
    assert kept["changed-in-file"]["schedule"]["cron"] == "0 8 2 2 *"
    assert kept["changed-in-ui"]["active"]
    assert not api.deployment["paused"]
    outcomes = ("Skipped", "Skipped", "Suspended")
    for firing, outcome in zip(firings(api, "added-in-ui"), outcomes, strict=True):
        api.settled(firing["id"], outcome)
    assert len(list(service.folder.glob("outputs/keeping-bees*"))) == 1

    service.program.kill()
    (service.folder / "sayonce.toml").unlink()
    service.start()
    assert schedules(api).keys() == {"weekly-example", "added-in-ui"}


def read():
    return read_schedules(service_settings(load_settings()))


def test_shipped_schedules_are_inactive():
    assert [schedule.active for schedule in read().values()] == [False]


def test_the_working_folders_prefect_yaml_gives_schedules():
    Path("prefect.yaml").write_text(
        """
deployments:
  - entrypoint: sayonce_flows.write.write_article
    schedules:
      - cron: 0 7 * * mon
        timezone: Europe/Paris
        parameters: {brief: {topic: Bees}, approve_plan: true}
  - entrypoint: flows.py:backup
    schedules: [{interval: 60}]
"""
    )
    (schedule,) = read().values()
    assert (schedule.timezone, schedule.brief.topic) == ("Europe/Paris", "Bees")
    assert schedule.active
    assert schedule.approve_plan

    Path("prefect.yaml").write_text("deployments: [nonsense]")
    with pytest.raises(SayonceError, match=r"prefect\.yaml is not a valid"):
        read()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SETTINGS.replace("* * * * *", "61 * * * *"), "Bad minute"),
        (SETTINGS.replace("* * * * *", "weekly"), "five fields"),
        (SETTINGS.replace("Kathmandu", "Katmandoo"), "not a time zone"),
        (SETTINGS.replace("words", "wrods"), "did you mean 'words'"),
        ("[service]\naprove_plan = true", "did you mean 'approve_plan'"),
        ("[service]\nruns = 0", "runs"),
        ("[service]\nwebhook_url = 'hooks.example/token'", "must start with https"),
        ("[service]\nwebhook_url = 'https://hooks.example/token'", "SAYONCE_WEBHOOK_SECRET"),
    ],
)
def test_a_bad_setting_is_named(text, cause):
    Path("sayonce.toml").write_text(text)
    with pytest.raises(SayonceError, match=cause) as raised:
        read()
    assert "token" not in str(raised.value)
