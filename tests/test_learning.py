"""Learning from what editors change."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sayonce.domain.brief import Brief
from sayonce.learning.habits import habits
from sayonce.learning.hindsight import _hindsight
from sayonce.learning.lessons import _general_feedback
from sayonce.learning.pairs import read_pairs
from sayonce.llm.backend import Message, Request
from sayonce.llm.connect import connect
from sayonce.settings import load_settings
from sayonce.store.changes import Version
from sayonce.templating import Templates
from sayonce.text.lessons import house_style
from scripted import refusal

LESSONS = Path("sayonce-lessons.md")
PAIRS = Path(__file__).parents[1] / "benchmarks" / "restatements.jsonl"
HABITS = "Keepers utilize smoke in {n}. It is very windy in {n}. Frames cost 40 euros in {n}."


def with_habits(asked):
    return (
        f"{HABITS.format(n=asked.reply(points=['x'], words=9).split()[-1][:-1])}\n\n{asked.reply()}"
    )


def edit(outcome, *swaps):
    text = outcome.markdown
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    (outcome.folder / "index.md").write_text(text, "utf-8")


@pytest.fixture
def habitual(write, server, monkeypatch):
    """An article whose sections all have the same bad habits, left as they were drafted."""
    server.on("section", with_habits)
    with monkeypatch.context() as patch:
        patch.setenv("SAYONCE_EDIT_ROUNDS", "0")
        return write("--words", 600)


def test_a_lesson_from_one_articles_edits_changes_the_next(habitual, write, sayonce, server):
    edit(habitual, ("utilize", "use"), ("very ", ""), ("40 euros", "45 euros"))
    server.on("unmarked", "1. Open each section with an example.")
    learned = sayonce("learn", "lessons").out.splitlines()
    assert learned == [
        'Write "use", not "utilize".',
        'Never write "very".',
        "Open each section with an example.",
    ]

    server.requests.clear()
    markdown = write("--words", 600, topic="Growing figs").markdown
    assert "Keepers use smoke" in markdown and "utilize" not in markdown
    assert all("Open each section with an example." in a.prefix for a in server.asked("section"))


def test_lessons_that_a_person_changed_stay_as_they_are(habitual, sayonce, server):
    server.on("unmarked", "NONE")
    edit(habitual, ("utilize", "use"))
    sayonce("learn", "lessons")
    mine = LESSONS.read_text().replace('Write "use", not "utilize".', "Be brief.")
    LESSONS.write_text(mine)
    assert (sayonce("learn", "lessons").out, LESSONS.read_text()) == ("", mine)

    edit(habitual, ("very ", ""))
    assert sayonce("learn", "lessons").out == 'Never write "very".\n'
    assert re.findall("^- (.+)", LESSONS.read_text(), re.M) == ["Be brief.", 'Never write "very".']


def test_a_change_that_spares_an_instance_is_no_rule(habitual, sayonce, server):
    server.on("unmarked", "NONE")
    edit(habitual, ("utilize", "use"), ("It is very", "We utilize it. It is very"))
    assert sayonce("learn", "lessons").out == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_lessons_file_is_read_as_people_type_it(encoding):
    typed = "Mine\r\n* write “café”, not “cafe”\r\n2. Never write “synergy”.\r\n- Be\r\n  brief."
    typed += " <!-- a note -->\r\n<!--\r\n- Shout.\r\n-->"
    LESSONS.write_bytes(typed.encode(encoding))
    style = house_style(load_settings())
    assert (style.preferred, style.banned) == ({"cafe": "café"}, ("synergy",))
    assert style.lessons == ("Be brief.",)


def learned_from(*texts, by_person=True, feedback=""):
    versions = [Version(text, n, by_person, feedback) for n, text in enumerate(texts, 1)]
    return _hindsight(Brief(topic="Bees"), versions)


@pytest.mark.parametrize(
    ("draft", "accepted", "lessons"),
    [
        ("On warm days, bees fly far from home.", "Bees fly far from home.", []),
        ("It need air. He need it.", "It needs air. He needs it.", []),
        ("Use Github. Ask Github.", "Use GitHub. Ask GitHub.", ['Write "GitHub", not "github".']),
        ("Gnu is up. Try Gnu.", "Yak is up. Try Yak.", ['Write "Yak", not "gnu".']),
        ("Utilize it. We utilize it.", "Use it. We use it.", ['Write "use", not "utilize".']),
        (
            "Feed them. This is crucial for winter stores. This is crucial to their health.",
            "Feed them.",
            ['Never write "this is crucial".'],
        ),
        ("Go.\n\nThe first step is a long walk. The first step takes a day or two.", "Go.", []),
    ],
)
def test_only_a_habit_becomes_a_rule(draft, accepted, lessons):
    assert habits([learned_from(draft, accepted)], since=0) == lessons


def test_a_small_model_takes_only_instructions_that_are_rules_or_recur():
    def said(feedback, by_person=False):
        return learned_from("Old.", "New.", by_person=by_person, feedback=feedback)

    remarks = [said("Looks good", True), said("Looks good", True), said("Rewrite the intro")]
    rules = [said("never open with a question"), said("Give an example"), said("give an example.")]
    assert _general_feedback(remarks + rules, 0) == [
        "Never open with a question",
        "Give an example.",
    ]


def test_cuts_keep_to_their_section_and_a_move_is_no_change():
    draft = "Intro.\n\n## A\n\nOne.\n\nTwo.\n\nThree.\n\n## B\n\nFour.\n\nFive.\n"
    accepted = "Intro.\n\n## Another\n\nTwo.\n\n## B\n\nFive.\n\nFour.\n"
    assert [(t.heading, t.draft, t.accepted) for t in learned_from(draft, accepted).triples] == [
        ("Another", "One.\n\nTwo.", "Two."),
        ("Another", "Two.\n\nThree.", "Two."),
    ]


def test_a_passage_changed_twice_is_exported_as_one_chain(write, sayonce, server):
    outcome = write()
    assert "No article's text has been changed" in sayonce("learn", "export").error
    server.on("revise", "A walrus mends the violin near the harbour.")
    assert sayonce("revise", outcome.json["id"], "Name a walrus", "--section", 0).code == 0
    edit(outcome, ("mends the violin", "tunes the violin"))

    (chat,) = (json.loads(line)["messages"] for line in sayonce("learn", "export").out.splitlines())
    roles = [(turn["role"], turn.get("weight")) for turn in chat]
    assert roles == [
        ("system", None),
        *[("user", None), ("assistant", 0)] * 2,
        ("user", None),
        ("assistant", 1),
    ]
    assert chat[2]["content"] in (outcome.folder / "history" / "index-1.md").read_text()
    assert chat[3]["content"] == "Name a walrus"
    assert chat[-1]["content"] == "A walrus tunes the violin near the harbour."


def test_a_change_that_was_taken_back_teaches_nothing(write, sayonce):
    outcome = write()
    original = outcome.markdown
    sayonce("revise", outcome.json["id"], "Say it otherwise", "--section", 0)
    (outcome.folder / "index.md").write_text(original, "utf-8")
    assert "No article's text has been changed" in sayonce("learn", "export").error


def test_training_lowers_held_out_loss_and_leaves_a_model_that_answers(write, sayonce, monkeypatch):
    outcome = write("--words", 400)
    paragraphs = re.findall(r"^[A-Z].*\.$", outcome.markdown, re.M)
    edit(outcome, *((text, f"Dear reader, {text.split()[-1]}") for text in paragraphs))

    trained = sayonce("learn", "train", "--local-model", small_llama(), "--epochs", 1)
    before, after = map(float, re.findall(r"\d+\.\d+", trained.out))
    assert after < before
    assert "exists" in sayonce("learn", "train").error
    monkeypatch.setenv("SAYONCE_CACHE", "cache")
    assert asyncio.run(reply_of("house-model")).output_tokens > 0


def small_llama():
    """SmolLM2's own tokenizer and architecture, with few and random weights."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    config = AutoConfig.from_pretrained(name, num_attention_heads=1, num_key_value_heads=1, **shape)
    AutoModelForCausalLM.from_config(config).save_pretrained("base")
    AutoTokenizer.from_pretrained(name).save_pretrained("base")
    return "base"


async def reply_of(folder):
    question = Message(role="user", content="What do bees eat?")
    async with connect(load_settings(local_model=folder)) as model:
        return await model.complete(
            Request(messages=(question,), max_tokens=9, temperature=0, seed=1)
        )


def judge_by_label(asked):
    """Right only when it has been shown examples."""
    later = re.findall("Later sentence: (.+)", asked.text)
    labels = {pair["later"]: pair["restates"] for pair in map(json.loads, PAIRS.open())}
    return "yes" if len(later) > 1 and labels.get(later[-1]) else "no"


def test_a_better_judging_prompt_becomes_an_override(sayonce, server, monkeypatch):
    monkeypatch.delenv("SAYONCE_TEMPLATES")
    hostile = re.sub(r'"earlier": "', r'"earlier": "{{ 7 * 7 }} %} \\" 🐝 ', PAIRS.read_text())
    Path("pairs.jsonl").write_text(hostile, "utf-8")
    server.on("*", judge_by_label)
    outcome = sayonce("learn", "prompts", "pairs.jsonl")
    assert outcome.out == "Right on 20 held-out pairs: 50% before, 100% after.\n"

    last = server.requests[-1].text
    earlier, later = re.findall("sentence: (.+)", last)[-2:]
    assert last.count(later) == 1 and "{{ 7 * 7 }}" in last
    override = Templates(Path("sayonce-templates").resolve())
    assert override.render("prompts/restates.jinja", earlier=earlier, later=later) == last
    assert "--force" in sayonce("learn", "prompts", "pairs.jsonl").error


def test_a_prompt_that_does_not_win_is_not_written(sayonce, server, monkeypatch):
    monkeypatch.delenv("SAYONCE_TEMPLATES")
    server.on("*", "no")
    assert "50% before, 50% after" in sayonce("learn", "prompts", PAIRS).out
    assert not Path("sayonce-templates").exists()
    server.on("*", refusal(400, "No such thing."))
    assert "No such thing" in sayonce("learn", "prompts", PAIRS).error
    Path("bad.jsonl").write_text('\n{"earlier": "a", "later": "b"}\n')
    assert "line 2: restates: Field required" in sayonce("learn", "prompts", "bad.jsonl").error


def test_writing_imports_no_heavy_extra(server):
    code = (
        "import atexit, sys; from sayonce.cli import main;"
        "atexit.register(lambda: print({'dspy', 'peft', 'torch'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", code, "write", "Bees", "--words", "300", "--effort", "quick"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"


def test_pairs_that_differ_only_in_spacing_count_once():
    spaced = PAIRS.read_text("utf-8").replace("the ", "the\xa0").replace("\n", "\r")
    Path("pairs.jsonl").write_bytes(spaced.encode() + PAIRS.read_bytes())
    assert read_pairs(Path("pairs.jsonl")) == read_pairs(PAIRS)
