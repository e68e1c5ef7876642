"""Briefs as people type and save them."""

from pathlib import Path

import pytest

from sayonce.cli.briefs import load_brief
from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError

EXPECTED = Brief(
    topic="Café bees: a guide",
    words=1500,
    keywords=("urban hives", "honey"),
    must_cover=("smoke, gloves and veils", "cost: who pays"),
    notes="Be brief.\nName no brands.",
)
FIELDS = """\
Topic: "Café bees: a guide"
Words: 1,500 words
Keywords: urban hives, honey, honey,
Must cover:
  - smoke, gloves and veils
  - cost: who pays
Tone:
"""
TYPED = {
    "brief.yaml": FIELDS + "notes: |\n  Be brief.\n  Name no brands.\n",
    "brief.MD": f"---\n{FIELDS}---\nBe brief.\nName no brands.\n",
    "brief.json": """{"topic": "Café bees: a guide", "words": 1500, "tone": null,
"keywords": ["urban hives", "honey"], "mustCover": "smoke, gloves and veils; cost: who pays",
"notes": "Be brief.\\nName no brands."}
""",
}
SAVED = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "fenced": lambda text: f"```text\n{text}```\n".encode(),
}


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", TYPED)
def test_a_brief_reads_the_same_however_it_was_saved(name, way):
    assert load_brief(saved(name, SAVED[way](TYPED[name]))) == EXPECTED


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("words: 2.500", "words", 2500),
        ("words: 20 000", "words", 20_000),
        ("language: Deutsch", "language", "de"),
        ("language: german", "language", "de"),
        ("language: pt_br", "language", "pt-BR"),
        ("language: no", "language", "no"),
        ("keywords: [3.10, yes]", "keywords", ("3.10", "yes")),
        ("must-cover: one thing", "must_cover", ("one thing",)),
    ],
)
def test_values_are_read_as_they_were_meant(line, field, value):
    assert getattr(load_brief(saved("brief.yaml", f"topic: Bees\n{line}")), field) == value


def test_flags_override_the_file(sayonce, server):
    file = saved("brief.yaml", "topic: Bees\nwords: 5000\naudience: Roofers")
    outcome = sayonce("write", "--brief", file, "--words", 400, "--plan-only", "--json")
    assert outcome.json["target_words"] == 400
    assert "Roofers" in server.requests[0].text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("brief.yaml", "topic: Bees\naudiance: Roofers", "did you mean 'audience'?"),
        ("brief.yaml", "topc: Bees", "did you mean 'topic'?"),
        ("brief.yaml", "topic:", "empty"),
        ("brief.yaml", "", "no topic"),
        ("brief.yaml", "Just some words", "needs fields"),
        ("brief.yaml", "words: 400\ntopic: Bees: a guide", "line 2"),
        ("brief.yaml", "topic: Bees\ntopic: Wasps", "twice"),
        ("brief.yaml", "topic: Bees\nTopic: Wasps", "twice"),
        ("brief.yaml", "topic: Bees\nwords: 299", "300"),
        ("brief.yaml", "topic: Bees\nwords: 20001", "20000"),
        ("brief.yaml", "topic: Bees\nwords: 1000-1500", "words"),
        ("brief.yaml", "topic: Bees\nlanguage: Elvish", "'Elvish'"),
        ("brief.json", '{"topic": "Bees",}', "line 1"),
        pytest.param("brief.yaml", "topic: " + "b" * 256 * 1024, "256 KB", id="too-large"),
    ],
)
def test_a_bad_brief_is_refused_before_anything_is_spent(sayonce, server, name, content, cause):
    assert cause in sayonce("write", "--brief", saved(name, content)).error
    assert not server.requests
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no topic"),
        ([" "], "empty"),
        (["Bees", "--notes", "b" * 256 * 1024], "256 KB"),
        (["--brief", "absent.yaml"], "absent.yaml"),
    ],
)
def test_bad_flags_are_refused(sayonce, server, arguments, cause):
    assert cause in sayonce("write", *arguments).error


def test_a_brief_may_use_a_calendars_labels_and_spellings():
    (file := Path("brief.yaml")).write_text(
        "Working Title: Bees\nTarget Keyword: hives\nWord count: 900\nPublish Date: May 14, 2035"
    )
    brief = load_brief(file)
    assert (brief.topic, brief.keywords, brief.words) == ("Bees", ("hives",), 900)
    assert brief.publish_at == "2035-05-14"
    assert load_brief(file, publish_at="5/14/2035 3pm").publish_at == "2035-05-14T15:00:00"
    with pytest.raises(SayonceError, match="ambiguous; write 2035-04-05 or 2035-05-04"):
        load_brief(file, publish_at="04/05/2035")
