"""The editor on sayonce's own drafts, and `sayonce revise`."""

import json

import pytest

REPEAT = "Smoke calms a colony because the bees gorge on honey and stop guarding."


def in_every_section(server, sentence):
    server.on(
        "section", lambda asked: f"{asked.reply(words=asked.values['words'] - 15)} {sentence}"
    )


def test_a_repeat_is_cut_and_the_length_made_up_with_new_points(write, server):
    in_every_section(server, REPEAT)
    outcome = write("--words", 900)
    assert outcome.markdown.count(REPEAT) == 1
    assert outcome.json["status"] == "finished"
    assert outcome.json["words"] == pytest.approx(900, rel=0.05)
    assert "Smoke calms" in (outcome.folder / "report.html").read_text("utf-8")


def test_an_article_that_runs_out_of_points_is_asked_for_other_kinds(write, sayonce, server):
    planned = write("--words", 900, "--plan-only")
    plan = json.loads((planned.folder / "plan.json").read_bytes())
    for section in plan["sections"]:
        section["reserve"] = []
    (planned.folder / "plan.json").write_text(json.dumps(plan))
    server.on("section", lambda asked: asked.reply(words=asked.values["words"] * 2 // 3))
    server.on("points", lambda asked: "" if "specific, practical" in asked.text else None)
    record = sayonce("resume", planned.json["id"], "--json").json
    assert record["words"] == pytest.approx(900, rel=0.1)


def test_without_edit_passes_the_repeat_sends_it_to_review(write, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_EDIT_ROUNDS", "0")
    in_every_section(server, REPEAT)
    outcome = write()
    assert outcome.json["status"] == "needs-review"
    finding = next(f for f in outcome.json["findings"] if f["check"] == "restatement")
    assert REPEAT in outcome.markdown.splitlines()[finding["line"] - 1]


def test_an_avoided_topic_is_cut(write, server):
    in_every_section(server, "Brewing mead takes a year.")
    assert "Brewing mead" not in write("--avoid", "brewing mead").markdown


def test_only_links_from_the_brief_survive(write, server):
    given, invented = "https://example.com/given", "https://example.com/invented"
    links = f"Ask [the council]({invented}) or [a club]({given})."
    server.on("section", lambda a: f"{links} {a.reply()}" if a.values["number"] == 1 else None)
    assert f"Ask the council or [a club]({given})." in write("--notes", f"See {given}.").markdown


def test_a_subject_that_the_draft_skipped_is_added(write, server):
    server.on("section", lambda asked: asked.reply(points=["Hives need shade in July"]))
    outcome = write("--must-cover", "varroa mites")
    assert "varroa mites" in outcome.markdown.lower()
    assert server.asked("paragraph")


def test_a_subject_that_stays_missing_sends_it_to_review(write, server):
    server.on("*", lambda asked: asked.reply().replace("arroa mites", "isitors"))
    record = write("--must-cover", "varroa mites").json
    assert record["status"] == "needs-review"
    assert any("varroa mites" in finding["message"] for finding in record["findings"])


def test_revise_changes_one_section_and_keeps_a_persons_edits(write, sayonce, server):
    written = write()
    post = written.folder / "index.md"
    head, first, second, closing = written.markdown.split("\n## ")
    second += "\nMy own  words stay.   It is a game-changer.\n"
    post.write_text("\n## ".join([head, first, second, closing]), "utf-8")
    server.on("revise", "Lift the frames slowly, and never in the rain.")

    outcome = sayonce("revise", written.json["id"], "--section", 1, "Make it one sentence")

    assert outcome.code == 0, outcome.err
    revised = f"{first.splitlines()[0]}\n\nLift the frames slowly, and never in the rain.\n"
    assert post.read_text("utf-8") == "\n## ".join([head, revised, second, closing])
    page = (written.folder / "index.html").read_text("utf-8")
    assert "Lift the frames slowly" in page
    assert "words stay" in page
    assert "Make it one sentence" in server.asked("revise")[0].text


@pytest.mark.parametrize(
    ("section", "instruction", "cause"), [(9, "Shorter", "no section 9"), (1, " ", "is empty")]
)
def test_a_bad_revision_changes_nothing(write, sayonce, section, instruction, cause):
    written = write()
    before = written.markdown
    assert cause in sayonce("revise", written.json["id"], "--section", section, instruction).error
    assert written.markdown == before
