"""A fact from each kind of tool reaches the article, with a footnote that names its source."""

import re
from pathlib import Path

import pytest

from agents import apiary_table, calling, configure, play, save, serving
from scripted import refusal

RULES = '''
    TITLE = "Building rules"

    def hive_weight() -> str:
        """What a beehive on a roof may weigh."""
        with open("calls.log", "a") as log:
            log.write("called\\n")
        return "A flat roof must bear 90 kilograms for each full beehive."
'''
SURVEY = '''
    TITLE = "Forage survey"

    def forage_range(city: str) -> str:
        """How far the bees of a city fly."""
        return f"Rooftop bees in {city} fly 3 kilometres to find flowers."
'''
FACTS = {
    "What may a beehive on a roof weigh?": ("hive_weight", {}, "90 kilograms", "Building rules"),
    "How much honey did a rooftop hive give in 2023?": (
        *("honey_yield", {"year": 2023}),
        *("23 kilograms", "Apiary register"),
    ),
    "How far do the bees of Lyon fly?": (
        *("forage_range", {"city": "Lyon"}),
        *("3 kilometres", "Forage survey"),
    ),
}
HEADINGS = (
    "1. The weight of a hive on the roof\n2. The honey harvest\n3. How far bees fly for flowers"
)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    save(file := tmp_path_factory.mktemp("survey") / "survey.py", SURVEY)
    with serving(file) as url:
        yield f"{url}/tools/survey/.well-known/ai-plugin.json"


@pytest.mark.parametrize("small", ["false", "true"], ids=["large", "small"])
def test_a_function_an_mcp_server_and_a_plugin_are_each_cited(
    write, server, survey, monkeypatch, small
):
    monkeypatch.setenv("SAYONCE_SMALL_MODEL", small)
    save("rules.py", RULES)
    configure(f'functions = "rules.py"\n{apiary_table()}[tools.plugins.survey]\nurl = "{survey}"')
    server.on("questions", "\n".join(f"{n}. {question}" for n, question in enumerate(FACTS, 1)))
    server.on("outline", HEADINGS)
    server.on("agent_argument", lambda asked: "2023" if "honey" in asked.text else "Lyon")
    play(server, {goal: [calling(fact[:2]), "Found."] for goal, fact in FACTS.items()})

    markdown = write("--words", 600).markdown
    for *_, figure, source in FACTS.values():
        number = re.search(rf" {figure}[^.]*\.\[\^(\d+)\]", markdown)[1]
        assert re.search(rf"^\[\^{number}\]: .*{source}", markdown, re.MULTILINE)
    assert "127.0.0.1" not in markdown


def test_a_job_that_failed_during_research_resumes_without_calling_the_tool_again(
    write, sayonce, server
):
    save("rules.py", RULES)
    configure('functions = "rules.py"')
    play(server, [calling(("hive_weight", {})), refusal(401, "No key")])
    assert "refused the key" in write().error
    play(server, [calling(("hive_weight", {})), "Found."])
    (job,) = sayonce("list", "--json").json
    assert sayonce("resume", job["id"], "--json").code == 0
    assert Path("calls.log").read_text() == "called\n"
