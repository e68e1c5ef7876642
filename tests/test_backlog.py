"""Rounds of the backlog. The model's topics are scripted, and the embedder is the real one."""

import asyncio
import datetime
from pathlib import Path

import pytest

from machines import open_jobs
from sayonce.calendar.backlog.rounds import run_round
from sayonce.calendar.settings import calendar_settings
from sayonce.settings import load_settings

SETTINGS = '[calendar.backlog]\nobjective = "Help city people keep bees"\n'
STINGS, SWARMS, WINTER, WAX = TOPICS = (
    "What to do about a bee sting",
    "Catching a swarm from a tree",
    "Feeding a hive through the winter",
    "Making candles from spare beeswax",
)


def numbered(*topics):
    return "\n".join(f"{number}. {topic}" for number, topic in enumerate(topics, 1))


@pytest.fixture
def round_of(sayonce, server):
    Path("sayonce.toml").write_text(SETTINGS)

    def run(*topics):
        server.on("backlog_topics", numbered(*topics))
        return sayonce("backlog", "run", "--json").json

    return run


def add_settings(text):
    Path("sayonce.toml").write_text(SETTINGS + text)


def topics(entries):
    return [entry["topic"] for entry in entries]


def test_proposals_wait_for_approval_and_a_round_takes_the_top_one(round_of, sayonce, server):
    assert round_of(STINGS, SWARMS, WINTER)["taken"] is None
    assert sayonce("calendar", "list", "--json").json == []
    ids = {entry["topic"]: entry["id"] for entry in sayonce("backlog", "list", "--json").json}
    assert sayonce("backlog", "approve", ids[STINGS], ids[SWARMS], "post-0").code == 2
    assert "approved" not in sayonce("backlog", "list").out
    sayonce("backlog", "approve", ids[STINGS], ids[SWARMS])
    sayonce("backlog", "reject", ids[WINTER])

    def order(asked):
        lines = [line.split(". ", 1) for line in asked.text.splitlines() if line[:1].isdigit()]
        numbers = {topic: number for number, topic in lines}
        return f"In order: {numbers[WAX]}, {numbers[SWARMS]}, 99"

    server.on("backlog_order", order)
    outcome = round_of("Feeding your hive in winter", WAX)
    assert outcome["dropped"]["Feeding your hive in winter"] == f"is covered by “{WINTER}”"
    assert outcome["taken"]["topic"] == SWARMS
    assert topics(sayonce("backlog", "list", "--json").json) == [WAX, STINGS]
    assert topics(sayonce("backlog", "list", "--rejected", "--json").json) == [WINTER]
    (post,) = sayonce("calendar", "list", "--json").json
    lead = datetime.datetime.fromisoformat(post["publish_at"]) - datetime.datetime.now()
    assert (post["topic"], post["status"], lead.days) == (SWARMS, "queued", 3)


def test_it_starts_from_the_archive_and_drops_what_that_covers(round_of, write, server):
    server.on("questions", numbered("Do I need a permit from the council?"))
    server.on("outline", numbered("Catching a swarm in a tree", "Choosing a smoker"))
    title = write().json["title"]
    faulty = {
        "Rooftop beekeeping at home": f"is covered by “{title}”",
        SWARMS: f"is covered by “{title}”",
        "Filing a quarterly tax return": "is off the objective",
        "Helping people in cities to keep bees": "only repeats the objective",
        "Bees": "is no title",
    }
    outcome = round_of(*faulty, WAX)
    assert faulty.items() <= outcome["dropped"].items()
    (proposal,) = outcome["proposed"]
    assert proposal["reason"] == f"“{title}” left open: Do I need a permit from the council?"
    assert all(f"- {title}" in asked.text for asked in server.asked("backlog_topics"))
    assert any("permit" in asked.text for asked in server.asked("backlog_topics"))

    write(topic="How to make candles from spare beeswax")
    assert WAX in round_of(STINGS)["dropped"]


def test_posts_that_a_target_holds_count_as_published(round_of, sayonce):
    add_settings('[targets.blog]\nkind = "site"\npath = "site"\nurl = "https://example.com"')
    Path("post.md").write_text(f"# {STINGS}\n\nScrape it out.\n")
    assert sayonce("publish", "post.md", "--to", "blog", "--live").code == 0
    assert topics(round_of("Treating a sting from a bee", WAX)["proposed"]) == [WAX]


def test_a_small_model_sees_no_titles_and_a_full_backlog_asks_for_none(
    round_of, server, monkeypatch
):
    monkeypatch.setenv("SAYONCE_SMALL_MODEL", "true")
    add_settings("size = 3")
    round_of(STINGS, SWARMS)
    assert topics(round_of(f"10 {WINTER}", WAX)["proposed"]) == [WINTER]
    assert not any(STINGS in asked.text for asked in server.requests)
    server.reset()
    assert round_of(WAX)["proposed"] == server.requests == []


def test_without_approval_each_round_takes_one_topic_even_if_it_is_run_twice(round_of, sayonce):
    add_settings("approve = false")
    taken = [round_of(*TOPICS)["taken"]["topic"] for _ in range(2)]
    settings = load_settings()
    for _ in range(2):
        again = asyncio.run(run_round(open_jobs(), settings, calendar_settings(settings), "once"))
    assert len({*taken, again.taken.brief.topic}) == 3
    assert len(sayonce("calendar", "list", "--json").json) == 3


def test_it_needs_an_objective(sayonce):
    assert "[calendar.backlog]" in sayonce("backlog", "run").error
