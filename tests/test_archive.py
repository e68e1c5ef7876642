"""A brief that nearly duplicates an earlier article."""

import json
from pathlib import Path

from machines import open_jobs
from sayonce.archive import Archive
from sayonce.domain.brief import Brief
from sayonce.domain.revision import POST
from sayonce.settings import load_settings
from sayonce.store.vectors import StoredVectors
from sayonce.text.meaning import Embedder
from scripted import refusal

AGAIN = "How to keep bees on your roof"


def plan_of(outcome):
    return json.loads((outcome.folder / "plan.json").read_text("utf-8"))


def points_of(outcome):
    return [point for section in plan_of(outcome)["sections"] for point in section["points"]]


def test_it_is_flagged_and_its_plan_is_told_what_the_earlier_article_says(database, write, server):
    first = write()
    assert "resembles" not in first.json
    assert "earlier" not in plan_of(first)
    server.reset()
    second = write(topic=AGAIN)
    assert f"nearly duplicates “{first.json['title']}” ({first.json['id']})" in second.err
    assert second.json["resembles"] == {first.json["id"]: first.json["title"]}
    assert "Nearly a duplicate" in (second.folder / "report.html").read_text("utf-8")
    (earlier,) = plan_of(second)["earlier"]
    assert earlier["says"]
    assert all(sentence in first.markdown for sentence in earlier["says"])
    for asked in server.asked("questions", "angle", "outline", "points"):
        assert all(sentence in asked.prefix for sentence in earlier["says"])
    assert not any(earlier["says"][0] in asked.text for asked in server.asked("section"))


def test_another_topic_another_language_or_a_rejected_article_changes_no_request(write, server):
    def requests(*flags, topic):
        server.reset()
        assert "duplicates" not in write("--plan-only", *flags, topic=topic).err
        return sorted(asked.identity for asked in server.requests)

    others = ["Keeping chickens in a garden", "Harvesting honey from a rooftop hive"]
    alone = [requests(topic=topic) for topic in (*others, AGAIN)]
    first = write().json["id"]
    assert [requests(topic=topic) for topic in others] == alone[:2]
    jobs = open_jobs()
    german = Archive(jobs, Embedder("de", load_settings().cache), "de")
    assert not list(german.like("Bienen auf dem Dach halten"))
    jobs.revisions(first).review(POST, 1, "rejected")
    assert requests(topic=AGAIN) == alone[2]


def test_the_same_topic_and_seed_get_a_warning_and_the_same_plan(write):
    first, second = write(), write()
    assert f"duplicates “{first.json['title']}”" in second.err
    assert plan_of(first) == plan_of(second)
    assert len(write("--seed", 2, "--plan-only").json["resembles"]) == 2


def test_a_resumed_run_sees_the_archive_as_it_was(write, sayonce, server):
    server.on("points", refusal(400, "No."))
    assert write(topic=AGAIN).code == 2
    stopped = open_jobs().newest(1)[0].id
    server.reset()
    write()
    server.reset()
    assert "resembles" not in sayonce("resume", stopped, "--json").json
    assert not server.asked("questions", "angle", "outline")


def test_a_small_model_is_shown_nothing_and_code_puts_old_points_last(write, server, monkeypatch):
    first = write()
    said = points_of(first)[:2]
    monkeypatch.setenv("SAYONCE_SMALL_MODEL", "true")
    monkeypatch.setattr("sayonce.planning.allocation._BELONGS_ELSEWHERE", 2)
    server.reset()
    server.on("points", lambda asked: "".join(f"1. {s}\n" for s in said) + asked.reply(count=6))
    second = write("--plan-only", topic=AGAIN)
    assert second.json["resembles"]
    assert not any(said[0] in asked.text for asked in server.requests)
    assert not set(said) & set(points_of(second))
    unrelated = write("--plan-only", topic="Mending a bicycle chain")
    assert set(said) & set(points_of(unrelated))


def test_a_run_reads_only_the_likeliest_of_many_unread_articles(write, monkeypatch):
    monkeypatch.setattr("sayonce.archive._MOST_UNREAD", 3)
    jobs = open_jobs()
    twin = jobs.get(write().json["id"])
    for n in range(10):
        for language in ("en", "de"):
            brief = Brief(topic=f"Mending roof tile {n}", language=language)
            jobs.save(twin.but(id=f"{language}{n}", created=twin.created + 1, brief=brief))
    jobs.save(twin.but(id="last", brief=Brief(topic="Bee keeping on roofs")))
    assert set(write("--plan-only", topic=AGAIN).json["resembles"]) == {twin.id, "last"}
    assert len(StoredVectors(jobs.database, "en").articles_without()) == 9


def test_each_article_is_embedded_once_and_an_import_flags_its_twin(database, write, sayonce):
    title = write("--notes", "PostgreSQL cannot look past this: \0").json["title"]
    Path("plan.csv").write_text(f"Title,Date\n{AGAIN},2099-05-14\nRye bread,2099-05-15")
    report = sayonce("calendar", "import", "plan.csv").err
    assert f"Row 2 nearly duplicates “{title}”" in report
    assert "Row 3" not in report

    class Watched(Embedder):
        def embed(self, texts):
            embedded.extend(texts)
            return super().embed(texts)

    embedded = []
    assert list(Archive(open_jobs(), Watched("en", load_settings().cache), "en-GB").like(AGAIN))
    assert embedded == [AGAIN]
