"""`sayonce write`, from a topic to a folder."""

import json
import os
import re
import threading
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from PIL import Image

from sayonce.llm.backend import estimate_tokens
from scripted import completion

SMALL = ("--model", "scripted:1b")


def paragraphs(markdown):
    """Counted apart from the product's own parser."""
    tokens = MarkdownIt().parse(markdown.split("---\n", 2)[2])
    texts = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "paragraph_open"]
    return [text for text in texts if not text.startswith("![")]


def words(markdown):
    return len(" ".join(paragraphs(markdown)).split())


def plan_of(outcome):
    return json.loads((outcome.folder / "plan.json").read_bytes())


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*") if file.is_file()}


def test_a_topic_alone_gives_a_whole_article(sayonce, server):
    outcome = sayonce("write", "Keeping bees on a roof", "--seed", 1, "--json")
    record, folder, plan = outcome.json, outcome.folder, plan_of(outcome)

    assert (record["status"], record["folder"]) == ("finished", "outputs/keeping-bees-on-a-roof")
    assert record == json.loads((folder / "run.json").read_bytes())
    assert record["words"] == words(outcome.markdown) == pytest.approx(2500, rel=0.1)
    assert list(record["stages"]) == ["plan", "draft", "frame", "edit", "figures", "render"]
    assert sum(stage["calls"] for stage in record["stages"].values()) == len(server.requests)
    for field in ("calls", "input_tokens", "output_tokens", "seconds"):
        assert 0 < record["stages"]["draft"][field] < record["total"][field]

    front = yaml.safe_load(outcome.markdown.split("---\n")[1])
    assert (front["title"], front["slug"]) == (record["title"], folder.name)
    assert front["title"] in front["cover"]["alt"]
    with Image.open(folder / front["cover"]["file"]) as cover:
        assert cover.size == (front["cover"]["width"], front["cover"]["height"])

    planned = [section["heading"] for section in plan["sections"]]
    assert re.findall(r"^## (.+)", outcome.markdown, re.M)[:-1] == planned
    assert {thought["kind"] for thought in plan["tree"]} == {"angle", "outline", "points"}
    assert any(thought["score"] and not thought["chosen"] for thought in plan["tree"])
    for name in [*record["stages"], *planned]:
        assert f"{name} done" in outcome.err

    page = (folder / "index.html").read_text("utf-8")
    assert f'property="og:description" content="{front["description"]}"' in page
    assert json.loads(re.search(r'ld\+json">(.+)</script>', page)[1])["headline"] == front["title"]
    assert re.findall(r'<a href="#(.+?)"', page) == re.findall(r'<h2 id="(.+?)"', page)
    assert record["id"] in (folder / "report.html").read_text("utf-8")


def test_standard_output_is_empty_without_json(sayonce, server):
    outcome = sayonce("write", "Bees", "--words", 300, "--effort", "quick", "--out", "posts")
    assert (outcome.code, outcome.out) == (0, "")
    assert str(Path("posts/bees/index.html")) in outcome.err
    assert not Path("outputs").exists()


def test_every_field_of_the_brief_reaches_the_writer(write, server):
    fields = {
        "--audience": "nervous beginners",
        "--keywords": "urban hives",
        "--must-cover": "swarm control",
        "--avoid": "wasp poison",
        "--tone": "wry and brisk",
        "--notes": "Mention Lisbon.",
    }
    outcome = write(*(word for pair in fields.items() for word in pair))
    prompts = "\n".join(asked.text for asked in server.asked("section"))
    assert [value for value in fields.values() if value not in prompts] == []
    assert any("swarm control" in paragraph for paragraph in paragraphs(outcome.markdown))


def too_short(asked):
    return asked.reply(words=asked.values["words"] // 3)


def too_long(asked):
    return asked.reply(words=asked.values["words"] * 2)


def cut_off(asked):
    sentences = asked.reply().split(". ")
    return completion(
        ". ".join([*sentences[: len(sentences) // 2 + 1], "Unfinished and"]), "length"
    )


@pytest.mark.parametrize("reply", [too_short, too_long, cut_off])
@pytest.mark.parametrize(
    ("kind", "flags"), [("section", ()), ("paragraph", SMALL)], ids=["large", "small"]
)
def test_length_is_held_whatever_the_replies(write, server, reply, kind, flags):
    server.on(kind, reply)
    markdown = write("--words", 900, *flags).markdown
    sentences = re.split(r"(?<=\.) ", " ".join(paragraphs(markdown)))
    assert words(markdown) == pytest.approx(900, rel=0.1)
    assert len(set(sentences)) == len(sentences)
    assert all(paragraph.endswith(".") for paragraph in paragraphs(markdown))
    assert "Unfinished" not in markdown


def test_chat_around_a_section_is_not_saved(write, server):
    server.on(
        "section", lambda a: f"Sure! Here is the section:\n\n{a.reply()}\n\nI hope this helps!"
    )
    assert not re.search("Sure|Here is|hope this", write().markdown)


def test_a_large_model_sees_the_whole_plan_in_one_prefix(write, server):
    sections = plan_of(write("--words", 900))["sections"]
    assert len(server.asked("section")) == len(sections) > 2
    (prefix,) = {asked.prefix for asked in server.asked("section", "paragraph")}
    for section in sections:
        for text in (section["heading"], section["scope"], *section["points"]):
            assert text in prefix


def test_a_small_model_sees_every_heading_but_no_other_section_s_points(write, server):
    plan = plan_of(write("--words", 900, *SMALL))
    (prefix,) = {asked.prefix for asked in server.asked("section", "paragraph")}
    assert plan["angle"] in prefix
    for number, section in enumerate(plan["sections"], 1):
        assert section["heading"] in prefix
        assert section["scope"] in prefix
        for point in section["points"]:
            readers = {a.values["number"] for a in server.asked("paragraph") if point in a.text}
            assert readers == {number}


def test_sections_are_drafted_at_once(write, server):
    both_asked = threading.Barrier(2, timeout=30)

    def answer_neither_until_both_are_asked(asked):
        both_asked.wait()

    server.on("section", answer_neither_until_both_are_asked)
    assert len(plan_of(write())["sections"]) == 2
    assert not both_asked.broken


def test_the_frame_is_written_from_the_finished_body(write, server):
    last_of_body = paragraphs(write().markdown)[-2]
    for kind in ("introduction", "conclusion"):
        assert last_of_body in server.asked(kind)[0].text
    for kind in ("title", "description"):
        assert last_of_body.partition(". ")[0] in server.asked(kind)[0].text


def test_a_seed_fixes_the_requests(write, server):
    def requests(seed):
        server.reset()
        assert write("--seed", seed).code == 0
        return sorted(json.dumps(asked.body) for asked in server.requests)

    first = requests(7)
    assert len({json.loads(body)["seed"] for body in first}) == len(first)
    assert requests(7) == first
    assert not set(requests(8)) & set(first)


def test_more_effort_searches_more_widely(write):
    sizes = [
        len(plan_of(write("--plan-only", "--effort", effort))["tree"])
        for effort in ("quick", "standard", "thorough")
    ]
    assert sizes[0] < sizes[1] < sizes[2]


def test_a_plan_can_be_changed_before_the_article_is_written(write, sayonce, server):
    planned = write("--plan-only")
    assert planned.json["status"] == "planned"
    assert set(files_of(planned.folder)) == {"plan.json", "run.json"}
    assert not server.asked("section")

    plan = plan_of(planned)
    plan["sections"][0] |= {"heading": "Ask the landlord", "points": ["Get permission in writing."]}
    (planned.folder / "plan.json").write_text(json.dumps(plan), "utf-8-sig")
    server.reset()
    resumed = sayonce("resume", planned.json["id"], "--json")

    assert "## Ask the landlord\n\nGet permission in writing." in resumed.markdown
    assert plan_of(resumed) == plan
    assert not server.asked("questions", "angle", "outline")


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"heading"', '"haeding"', "'heading'"), ("{", "", "JSON")]
)
def test_a_spoilt_plan_is_named(write, sayonce, old, new, cause):
    planned = write("--plan-only")
    file = planned.folder / "plan.json"
    file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")
    error = sayonce("resume", planned.json["id"]).error
    assert "plan.json" in error
    assert cause in error


def test_nothing_overwrites_an_article_or_a_person_s_changes(write, sayonce, server):
    first = write()
    (first.folder / "index.md").write_text("My own words.")
    before = files_of(first.folder)
    assert write().folder.name == f"{first.folder.name}-2"
    server.reset()
    assert sayonce("resume", first.json["id"], "--json").json == first.json
    assert files_of(first.folder) == before
    assert not server.requests


def test_a_job_whose_folder_another_has_taken_is_resumed_into_a_new_one(write, sayonce):
    planned = write("--plan-only")
    planned.folder.rename("elsewhere")
    second = write("--seed", 2)
    assert second.folder == planned.folder
    before = files_of(second.folder)
    resumed = sayonce("resume", planned.json["id"], "--json")
    assert resumed.folder.name == f"{second.folder.name}-2"
    assert plan_of(resumed) == json.loads(Path("elsewhere/plan.json").read_bytes())
    assert files_of(second.folder) == before


def test_saved_files_hold_no_absolute_path_or_key(write, server, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-this-test")
    saved = files_of(write("--out", Path.cwd() / "posts").folder)
    assert {asked.authorization for asked in server.requests} == {"Bearer sk-made-up-for-this-test"}
    everything = tmp_path_factory.getbasetemp()
    for path in (everything, Path(__file__).parents[1]):
        assert [name for name, data in saved.items() if f"{path}/".encode() in data] == []
    for file in [*Path.cwd().rglob("*.*"), *Path(os.environ["SAYONCE_HOME"]).glob("*.db*")]:
        assert b"sk-made-up" not in file.read_bytes()


@pytest.mark.parametrize(
    ("topic", "slug"),
    [
        ("../../What's a façade?", "whats-a-facade"),
        ("Bees on roofs. " * 40, "bees-on-roofs-bees-on-roofs-bees-on-roofs-bees-on-roofs-bees"),
    ],
    ids=["punctuation", "paragraph"],
)
def test_the_slug_is_short_and_plain(write, topic, slug):
    assert write("--plan-only", topic=topic).folder == Path("outputs", slug)


def test_a_small_context_is_served_by_summaries_of_everything(write, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_CONTEXT_TOKENS", "2048")
    notes = [f"Hive number {number} stands by the chimney." for number in range(300)]
    outcome = write("--words", 1500, "--notes", " ".join(notes))

    assert words(outcome.markdown) == pytest.approx(1500, rel=0.1)
    for asked in server.requests:
        assert estimate_tokens(asked.text) + asked.body["max_tokens"] <= 2048
    summarised = "\n".join(asked.text for asked in server.asked("summary"))
    assert [note for note in notes if note.rstrip(".") not in summarised] == []
    for section in plan_of(outcome)["sections"]:
        assert section["points"][-1] in summarised + server.asked("introduction")[0].text


def test_a_search_that_finds_no_outline_is_widened_once(write, server):
    server.on("outline", lambda _: "1. Bees" if len(server.asked("outline")) <= 4 else None)
    assert write().json["status"] == "finished"
    server.on("outline", "1. Bees")
    assert "no outline with two distinct sections" in write(topic="Growing figs").error
