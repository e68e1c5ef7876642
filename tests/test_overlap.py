"""Work that goes on side by side, and comes out as if it had not."""

import json
import threading

import numpy as np
import pytest

from sayonce.settings import Settings
from sayonce.text.meaning import Embedder
from scripted import refusal

TELL = "Experts say that smoke calms a colony before the hive is opened."
PLAIN = "Smoke calms a colony before the hive is opened."


def test_the_body_is_patched_while_the_introduction_is_being_written(write, server):
    rewriting, waited = threading.Event(), []
    server.on("section", lambda a: f"{TELL} {a.reply()}" if a.values["number"] == 1 else None)
    server.on("rewrite", lambda _: rewriting.set() or PLAIN)
    server.on("introduction", lambda _: waited.append(rewriting.wait(60)))
    outcome = write()
    assert waited == [True]
    assert PLAIN in outcome.markdown
    assert "…" not in outcome.markdown.partition("![")[0]
    assert server.asked("joins")[0].prefix == server.asked("introduction")[0].prefix


@pytest.mark.parametrize("rounds", [1, 5])
def test_the_introduction_and_conclusion_are_edited_too(write, server, monkeypatch, rounds):
    monkeypatch.setenv("SAYONCE_EDIT_ROUNDS", str(rounds))
    server.on("introduction", lambda asked: f"{TELL} {asked.reply(words=25)}")
    server.on("conclusion", lambda asked: f"Shade is pivotal. {asked.reply(words=25)}")
    server.on("rewrite", PLAIN)
    markdown = write().markdown
    assert f"---\n\n{PLAIN}" in markdown
    assert "Shade is key." in markdown


@pytest.mark.parametrize("kind", ["section", "conclusion"])
def test_a_contradiction_stays_noted_when_code_patches_its_sentence(write, server, kind):
    claim = "Full shade is pivotal for a hive, and the sun does it nothing but harm."

    def with_claim(asked):
        return f"{claim} {asked.reply(words=25)}" if asked.values["number"] < 2 else None

    server.on(kind, with_claim)
    server.on("joins", "contradiction | Full shade is pivotal for a hive | sun was advised")
    server.on("rewrite", "")
    record = write().json
    (finding,) = [finding for finding in record["findings"] if finding["check"] == "joins"]
    assert finding["quote"] == claim.replace("pivotal", "key")
    assert record["status"] == "needs-review"


def test_a_failure_of_the_editor_is_told_though_the_frame_ends_after_it(write, server):
    refused = threading.Event()
    server.on("joins", lambda _: refused.set() or refusal(400, "No such luck"))
    server.on("introduction", lambda _: refused.wait(60) and None)
    assert "No such luck" in write().error


def test_a_long_section_is_written_in_pieces_with_subheadings(write, sayonce, server):
    planned = write("--words", 900, "--plan-only")
    plan = json.loads((planned.folder / "plan.json").read_bytes())
    points = [point for section in plan["sections"] for point in section["points"]][:6]
    plan["sections"] = [{"heading": "Roof hives", "points": points}]
    (planned.folder / "plan.json").write_text(json.dumps(plan))

    def piece(asked):
        subheading = f"Roof hives {points.index(asked.values['points'][0])}"
        return f"## Roof hives\n\n### {subheading}\n\n{asked.reply()}"

    server.on("section", piece)
    outcome = sayonce("resume", planned.json["id"], "--json")
    owned = [asked.values["points"] for asked in server.asked("section")]
    assert sorted(point for some in owned for point in some) == sorted(points)
    lines = outcome.markdown.splitlines()
    assert [line for line in lines if line.startswith("###")] == [
        f"### Roof hives {first}" for first in (1, 3, 4)
    ]
    assert lines.count("## Roof hives") == 1
    assert outcome.json["words"] == pytest.approx(900, rel=0.1)


def test_a_text_has_one_embedding_whatever_it_is_embedded_with():
    texts = [TELL, "Bees", "word " * 400, PLAIN, ""]
    alone = [Embedder("en", Settings().cache).embed([text])[0] for text in texts]
    assert np.allclose(Embedder("en", Settings().cache).embed(texts), alone, atol=1e-5)
