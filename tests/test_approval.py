"""The gates after the plan and after the article."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from served import PATIENCE, Stall, await_mid_draft, eventually, have_ended

moment = datetime.fromisoformat


def stored(sayonce, run):
    return sayonce("show", run[-12:], "--json").json


def post_of(sayonce, run):
    return Path(stored(sayonce, run)["folder"]) / "index.md"


def sections(markdown):
    return markdown.split("\n## ")


def question(api, run):
    keys = api.settled(run, "Suspended")["state_details"]["run_input_keyset"]
    return api.get(f"flow_runs/{run}/input/{keys['description']}")


def test_a_plan_waits_with_no_process_takes_changes_and_stays_approved(service, sayonce):
    api, model = service.api, service.model
    run = api.submit(approve_plan=True)
    state = api.settled(run, "Suspended")
    assert state["state_details"]["pause_timeout"] is None
    form = api.post(f"flow_runs/{run}/input/filter", prefix="suspended-plan", limit=9)
    # Or a run that is killed in between could never be answered.
    assert max(moment(part["created"]) for part in form) <= moment(state["timestamp"])
    pid = int(api.get(f"flow_runs/{run}")["infrastructure_pid"])
    eventually(lambda: have_ended([p for p in service.program.family() if p.pid == pid]), "its end")
    assert f"{run[-12:]}  plan " in sayonce("approve").out

    model.on("outline", "1. Choosing a hive\n2. Wintering the colony")
    assert sayonce("approve", run, "--changes", "Add a section on wintering").code == 0
    assert "after your changes" in question(api, run)
    assert "Add a section on wintering" in model.asked("outline")[-1].text
    assert "Wintering the colony" in sayonce("approve", run, "--show").out
    assert not model.asked("section")

    # A crash makes Prefect forget which pauses were answered.
    model.on("section", stall := Stall())
    assert sayonce("approve", run[-12:]).code == 0
    await_mid_draft(api, run, stall)
    service.process_of(run).kill()
    stall.lift()
    api.settled(run)
    assert api.history(run).count("Suspended") == 2
    assert "## Wintering the colony" in post_of(sayonce, run).read_text("utf-8")


def test_changes_to_an_article_touch_only_the_sections_concerned(service, sayonce):
    api, model = service.api, service.model
    run = api.submit(approve_article=True)
    api.settled(run, "Suspended")
    post = post_of(sayonce, run)

    def changed_by(request):
        before = sections(post.read_text("utf-8"))
        assert sayonce("approve", run, "--changes", request).code == 0
        api.settled(run, "Suspended")
        after = sections(post.read_text("utf-8"))
        return [n for n, pair in enumerate(zip(before, after, strict=True)) if len(set(pair)) > 1]

    assert changed_by("Make section 2 plainer, in 3 ways") == [2]
    assert not model.asked("which_sections")
    assert changed_by("Drop the joke") == [1]
    assert "Drop the joke" in model.asked("revise")[-1].text
    model.on("which_sections", "Hard to say.")
    assert changed_by("Improve it") == []
    assert "name one yourself" in question(api, run)
    api.post(f"flow_runs/{run}/resume", run_input={"decision": "request changes"})
    assert "the comment was empty" in question(api, run)

    assert sayonce("approve", run).code == 0
    api.settled(run)
    assert api.artifact("files", run)["text"]["index.md"] == post.read_text("utf-8")


def test_an_approval_holds_for_exactly_the_text_that_was_shown(service, sayonce):
    api = service.api
    run = api.submit(approve_article=True)
    api.settled(run, "Suspended")
    first_version = sayonce("approve", run, "--show").err.split()[-1]
    post = post_of(sayonce, run)
    post.write_text(post.read_text("utf-8") + "\nA line that nobody has read.\n", "utf-8")

    assert "will show it again" in sayonce("approve", run).err
    api.settled(run, "Suspended")
    assert "A line that nobody has read." in api.artifact("article", run)
    assert api.http.get(f"artifacts/files-{run}/latest").status_code == 404
    assert stored(sayonce, run)["verdict"] == "waiting"

    assert "no longer waits" in sayonce("approve", run, "--version", first_version).error
    for stale in ({"decision": "approve", "version": first_version}, {}):
        assert api.post(f"flow_runs/{run}/resume", run_input=stale)["status"] == "REJECT"

    assert "Approved" in sayonce("approve", run).err
    api.settled(run)
    files = api.artifact("files", run)
    assert (files["revision"], files["text"]["index.md"]) == (2, post.read_text("utf-8"))
    assert stored(sayonce, run)["verdict"] == "approved"

    post.write_text(post.read_text("utf-8") + "\nAnd one more.\n", "utf-8")
    assert stored(sayonce, run)["verdict"] is None


def test_a_rejection_ends_the_run_and_a_setting_gates_every_run(service, sayonce, receiver):
    settings = service.folder / "sayonce.toml"
    settings.write_text("[service]\napprove_plan = true\n")
    try:
        run = service.api.submit(approve_plan=False)
        service.api.settled(run, "Suspended")
        assert sayonce("approve", run, "--reject").code == 0
        service.api.settled(run, "Rejected")
    finally:
        settings.unlink()

    assert not service.model.asked("section")
    assert stored(sayonce, run)["verdict"] == "rejected"
    assert [event["type"] for event in receiver.events(run)] == ["article.rejected"]
    assert "is not waiting" in sayonce("approve", run).error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("approve", "abc", "--reject", "--changes", "x"), "only one"),
        (("approve", "--reject"), "Name the article"),
        (("approve", "abc", "--changes", " "), "is empty"),
        (("submit", "Bees", "--out", "here"), "--wait"),
        (("submit", "Bees", "--words", 5), "Bad brief"),
    ],
)
def test_muddled_commands_are_refused(sayonce, arguments, cause):
    assert cause in sayonce(*arguments).error


@pytest.fixture
def page(service):
    """Chromium, which may reach the service alone."""
    chromium = shutil.which("chromium") or pytest.fail("This test needs `chromium` on the PATH.")
    strays = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000 / 5)
        expect.set_options(timeout=PATIENCE * 1000 / 5)
        page.route(
            re.compile(f"^(?!{re.escape(service.address)}/)"),
            lambda route: (strays.append(route.request.url), route.abort()),
        )
        yield page
        browser.close()
    assert not strays


def test_in_the_browser_log_in_fill_the_form_run_approve_and_see_the_article(
    service, page, tmp_path
):
    api = service.api
    page.goto(service.address)
    page.get_by_role("textbox").fill(service.password)
    page.get_by_role("button", name="Login").click()
    page.wait_for_url("**/dashboard*")

    page.goto(f"{service.address}/v2/deployments/deployment/{api.deployment['id']}/run")
    page.get_by_role("textbox", name="Topic").fill("Growing figs in pots")
    page.get_by_role("spinbutton", name="Words").fill("300")
    page.get_by_role("switch", name="Approve article").click()
    page.get_by_role("button", name="Submit").click()
    (found,) = eventually(lambda: api.runs(name={"any_": ["Growing figs in pots"]}), "the run")
    run = found["id"]
    api.settled(run, "Suspended")

    page.goto(f"{service.address}/v2/runs/flow-run/{run}?tab=Artifacts")
    page.get_by_role("button", name="Open menu").click()
    page.get_by_role("menuitem", name="Resume").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Select Decision").click()
    page.get_by_role("option", name="approve").click()
    page.screenshot(path=tmp_path / "approval.png", animations="disabled")
    dialog.get_by_role("button", name="Resume").click()
    expect(dialog).to_be_hidden()
    api.settled(run)

    page.get_by_role("link", name="The article, revision 1").click()
    title = json.loads(api.artifact("files", run)["text"]["run.json"])["title"]
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    page.wait_for_function("document.querySelector('img[src^=\"data:image/webp\"]')?.naturalWidth")
    page.screenshot(path=tmp_path / "article.png")
