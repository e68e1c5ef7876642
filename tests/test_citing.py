"""Articles written from sources. The writer is scripted; retrieval and entailment are real."""

import json
import re
import shutil
from itertools import cycle
from pathlib import Path

import lxml.html
import pytest

from documents import PERMIT, SWARM, WATER, WEIGHT, WIND, bee_folder, pdf, save
from scripted import refusal

FACTS = {WEIGHT, WIND, PERMIT, SWARM, WATER}
LONG = (
    "Before any hive goes onto a flat roof, the beekeeper should ask the owner of the building "
    "for the drawings and then stand the hive over a supporting wall."
)


def footnotes(markdown):
    """From each cited sentence to its footnote's text."""
    defined = dict(re.findall(r"^\[\^(\w+)\]: (.*)", markdown, re.MULTILINE))
    marked = re.findall(r"([A-Z“][^.\n]*\.”?)\[\^(\w+)\]", markdown)
    assert {label for _, label in marked} == set(defined)
    return {sentence: defined[label] for sentence, label in marked}


def report(outcome):
    return lxml.html.parse(outcome.folder / "report.html")


def findings(outcome, check):
    return [found["message"] for found in outcome.json["findings"] if found["check"] == check]


def writes(server, fact, instead):
    """Wherever the writer would state the fact, it says something else."""
    for kind in ("section", "paragraph"):
        server.on(kind, lambda asked: asked.reply().replace(fact, instead))


def test_every_source_is_used_and_each_footnote_names_its_place(write, server):
    save(bee_folder(), scan_pdf=pdf(""), tax_txt="Invoices must be filed within ninety days.")
    outcome = write("--source", "notes")
    assert footnotes(outcome.markdown) == {
        WEIGHT: "*Roof loads*, Hives.",
        WIND: "*Wind*.",
        PERMIT: "*City rules*, Permits.",
        SWARM: "*Swarm survey*, p. 2.",
        WATER: "*Watering*.",
    }
    assert (outcome.folder / "index.html").read_text().count('class="footnote-ref"') == 5
    for file in outcome.folder.glob("*.*"):
        assert str(Path.cwd()).encode() not in file.read_bytes()

    page = report(outcome)
    shown = page.xpath("//section[@id='claims']/div[@class='claim']")
    pairs = {(row[0][0].text, row.find(".//blockquote").text_content()) for row in shown}
    assert pairs == {(fact, fact) for fact in FACTS}
    sources = " ".join(page.xpath("//section[@id='sources']")[0].text_content().split())
    assert "left out notes/scan.pdf: it has no text" in sources
    assert "off the topic, or outranked notes/tax.txt" in sources

    assert any(WEIGHT in asked.prefix for asked in server.asked("outline"))
    plan = json.loads((outcome.folder / "plan.json").read_text())
    for asked in server.asked("section"):
        section = plan["sections"][asked.values["number"] - 1]
        assert set(asked.values["passages"]) >= set(section["points"]) <= set(section["evidence"])


def test_without_sources_nothing_is_researched_or_cited(write, server):
    server.on("section", lambda asked: f"{asked.reply()}[^1]\n\n[^1]: A made-up book.")
    outcome = write()
    assert "research" not in outcome.json["stages"]
    assert not (outcome.folder / "research.json").exists()
    assert not any("evidence" in asked.text for asked in server.requests)
    assert "[^" not in outcome.markdown


def test_the_writers_own_footnotes_and_links_do_not_survive(write, server):
    invented = " [3] See https://example.org/study now.[^7]\n\n[^7]: [A study](https://example.org)"
    writes(server, WIND, f"{WIND}{invented}\n\n")
    markdown = write("--source", bee_folder()).markdown
    assert set(footnotes(markdown)) == FACTS
    assert not re.search(r"example\.org|\[3\]", markdown)


@pytest.mark.parametrize(
    "false",
    [
        WEIGHT.replace("90", "120"),
        WEIGHT.replace("August", "January"),
        "A rooftop beehive full of honey never weighs as much as 90 kilograms.",
        'Keepers say that a full rooftop beehive is "as heavy as a fridge".',
    ],
    ids=["figure", "name", "denial", "quotation"],
)
def test_a_false_claim_is_repaired_from_its_passage(write, server, false):
    mended = "Full of honey in August, a hive on a roof can weigh 90 kilograms."
    writes(server, WEIGHT, false)
    server.on("repair", lambda asked: mended if WEIGHT in asked.text else None)
    markdown = write("--source", bee_folder()).markdown
    assert false not in markdown
    assert footnotes(markdown)[mended] == "*Roof loads*, Hives."


def test_a_claim_that_stays_false_is_cut_and_one_in_a_table_is_flagged(write, server):
    table = "\n\n| Wind | Limit |\n|---|---|\n| Calm | 25 |\n| Gusty | 61 |\n\n"
    writes(server, WIND, f"{WIND} A rooftop hive yields 47 jars of honey.{table}")
    server.on("repair", "A rooftop hive yields 48 jars of honey.")
    outcome = write("--source", bee_folder())
    assert "jars" not in outcome.markdown
    assert findings(outcome, "unsupported-claim") == [
        "has the figure “61”, which no passage on the matter has"
    ]
    assert outcome.json["status"] == "needs-review"


@pytest.mark.parametrize(("answers", "stands"), [("no yes yes no yes", True), ("yes no no", False)])
def test_a_majority_settles_a_doubtful_claim(write, server, monkeypatch, answers, stands):
    monkeypatch.setenv("SAYONCE_CONCURRENCY", "1")
    doubtful = "Each rooftop hive in Lyon costs the city nothing but a line in a register."
    writes(server, PERMIT, doubtful)
    votes = cycle(answers.split() if stands else [*answers.split(), "no"])
    server.on("claim", lambda asked: f"Step by step. Answer: {next(votes)}")
    outcome = write("--source", bee_folder())
    assert (doubtful in footnotes(outcome.markdown)) is (doubtful in outcome.markdown) is stands
    assert len(server.asked("claim")) == (5 if stands else 4)
    assert ("3 of 5 votes" in (outcome.folder / "report.html").read_text()) is stands


def test_a_long_copy_is_reworded_or_else_quoted(write, server):
    save("notes", loads_txt=LONG)
    assert footnotes(write("--source", "notes").markdown) == {f"“{LONG}”": "*Loads*."}

    reworded = "A beekeeper should get the building's drawings, and put the hive above a wall."
    server.on("paraphrase", reworded)
    assert footnotes(write("--source", "notes").markdown) == {reworded: "*Loads*."}


def test_a_rewrite_that_would_lose_its_footnote_is_rejected(write, server):
    server.on("joins", f"join | {WATER} | It opens abruptly.")
    server.on("rewrite", WATER.replace("need a", "need no"))
    outcome = write("--source", bee_folder())
    assert server.asked("rewrite")
    assert set(footnotes(outcome.markdown)) == FACTS


def test_a_passage_that_a_person_deletes_is_not_used(write, sayonce, server):
    planned = write("--source", bee_folder(), "--plan-only")
    dossier = json.loads((file := planned.folder / "research.json").read_text())
    kept = [passage for passage in dossier["passages"] if passage["text"] != PERMIT]
    file.write_text(json.dumps(dossier | {"passages": kept}))
    server.reset()
    markdown = sayonce("resume", planned.json["id"], "--json").markdown
    assert set(footnotes(markdown)) == FACTS - {PERMIT}
    assert not any("Lyon" in asked.text for asked in server.requests)


def test_a_calculation_is_cited_only_if_its_operands_and_its_sense_hold(write, server):
    fair = "Three such hives load the roof with [Calculator(3 * 90)] kilograms."
    made_up = "Roof hives stung [Calculator(412 + 1)] people."
    misread = "A rooftop hive costs [Calculator(2 * 90)] euros."
    writes(server, WEIGHT, f"{WEIGHT} {fair} {made_up} {misread}")
    server.on("claim", lambda asked: "Answer: no" if "euros" in asked.text else "Answer: yes")
    markdown = write("--source", bee_folder()).markdown
    defined = dict(re.findall(r"^(\[\^\d\]): (.*)", markdown, re.MULTILINE))
    marks = re.search(r"with 270 kilograms\.(\[\^\d\])(\[\^\d\])", markdown).groups()
    assert [defined[mark] for mark in marks] == ["*Roof loads*, Hives.", r"*Calculation*, 3 \* 90."]
    assert not re.search("stung|euros", markdown)


def test_thin_evidence_makes_a_short_article_and_says_so(write):
    outcome = write("--source", bee_folder(), "--words", 2500)
    assert outcome.json["words"] < 400
    assert "the evidence ran out" in findings(outcome, "thin-evidence")[0]
    assert outcome.json["status"] == "needs-review"


def test_sources_off_the_topic_are_not_cited(write):
    outcome = write("--source", save("notes", tax_txt="Invoices must be filed within a month."))
    assert "[^" not in outcome.markdown
    assert "research found nothing" in findings(outcome, "thin-evidence")[0]


def test_nothing_is_paid_for_when_no_source_can_be_read(write, server):
    assert "scan.pdf: it has no text" in write("--source", save("n", scan_pdf=pdf(""))).error
    assert server.requests == []


def test_a_small_model_keeps_only_what_a_source_says(write, monkeypatch):
    monkeypatch.setenv("SAYONCE_SMALL_MODEL", "true")
    markdown = write("--source", bee_folder()).markdown
    body = markdown[markdown.index("\n## ") : markdown.index("\n## Conclusion")]
    assert set(footnotes(markdown)) == FACTS
    prose = [line for line in body.splitlines() if line and not line.startswith(("#", "!["))]
    assert not re.findall(r"\.(?!\[\^)", " ".join(prose))


def test_a_run_resumes_to_the_same_article_after_its_sources_have_gone(write, sayonce, server):
    expected = write("--source", bee_folder(), "--out", "whole").markdown
    server.on("title", refusal(401, "Wrong key"))
    job_id = re.search(r"resume (\w+)", write("--source", "notes").error)[1]
    shutil.rmtree("notes")
    server.reset()
    assert sayonce("resume", job_id, "--json").markdown == expected
    assert not server.asked("questions", "outline", "points", "fact", "section")


def test_revising_keeps_footnotes_true(write, sayonce, server):
    outcome = write("--source", bee_folder())
    post, job_id = outcome.folder / "index.md", outcome.json["id"]
    own = "Our own hive gave 31 jars.[^ours]"
    post.write_text(outcome.markdown.replace(WEIGHT, f"{own} {WEIGHT}") + "[^ours]: The diary.\n")
    before = post.read_text()
    number = before[: before.index(WEIGHT)].count("\n## ")
    heavy = "By August, honey can bring a rooftop hive to 90 kilograms."

    def revised(asked):
        old = re.search(r"This is the section .*?:\n\n(.*)\n\nRevise it", asked.text, re.DOTALL)[1]
        assert re.findall(r"\[\^\w+\]", old) == ["[^ours]"]
        return old.replace(WEIGHT, f"{heavy} Most roofs bear 515 kilograms.[^9]")

    server.on("revise", revised)
    assert sayonce("revise", job_id, "--section", number, "Vary it").code == 0
    assert post.read_text() == before.replace(WEIGHT, heavy)

    server.on("revise", "Start with one hive, and see how it fares.")
    assert sayonce("revise", job_id, "--section", before.count("\n## "), "Shorten it").code == 0
    assert footnotes(post.read_text().replace("[^ours]", "[^0]") + "[^0]: The diary.\n").keys() == {
        *FACTS - {WEIGHT},
        heavy,
        "Our own hive gave 31 jars.",
    }
