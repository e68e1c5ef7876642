"""Spending is recorded, and stops at its caps."""

import datetime
import json
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from asking import ask_and_wait
from machines import PATIENCE, newest, open_jobs
from sayonce.errors import CapError
from sayonce.llm.backend import Reply
from sayonce.llm.server import ServerBackend
from sayonce.settings import load_settings
from sayonce.store import ledger
from scripted import Response, completion, refusal


def set_price(monkeypatch, dollars_in, dollars_out):
    prices = {"scripted": {"input": dollars_in, "output": dollars_out}}
    monkeypatch.setenv("SAYONCE_PRICES", json.dumps(prices))


def spent(job_id):
    return ledger.Ledger(open_jobs().database, job_id).spent("dollars")


@pytest.fixture
def cent_calls(server, monkeypatch):
    """Each of `ask`'s calls costs a cent, and may cost two."""
    set_price(monkeypatch, 0, 200)
    monkeypatch.setenv("SAYONCE_CONTEXT_TOKENS", "2048")  # so a run's first call may cost $0.43
    server.on("*", completion("Yes.", usage={"prompt_tokens": 5, "completion_tokens": 50}))


def test_the_caps_are_two_dollars_an_article_and_twenty_a_day():
    assert (load_settings().max_article_cost, load_settings().max_daily_cost) == (2, 20)


def test_a_known_model_is_priced_without_a_setting(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    backend = ServerBackend("gpt-4o-mini", load_settings())  # priced offline, and never called
    assert backend.price(Reply(text="", input_tokens=1000, output_tokens=1000)) > 0
    assert backend.price(Reply(text="")) == 0  # which is how the meter learns that it has a price


def test_a_capped_article_resumes_and_pays_for_nothing_twice(write, sayonce, server, monkeypatch):
    set_price(monkeypatch, 300, 10)
    assert "SAYONCE_MAX_ARTICLE_COST" in write().error
    job = newest(sayonce)
    assert (job["status"], job["total"]["calls"]) == ("capped", len(server.requests))
    assert 1.5 < job["total"]["cost"] <= 2
    assert "$2.00" in sayonce("resume", job["id"]).error

    monkeypatch.setenv("SAYONCE_MAX_ARTICLE_COST", "5")
    total = sayonce("resume", job["id"], "--json").json["total"]
    assert total["calls"] == len(server.requests) == len({a.identity for a in server.requests})
    cost = (300 * total["input_tokens"] + 10 * total["output_tokens"]) / 1e6
    assert total["cost"] == pytest.approx(cost) == spent(job["id"]).article
    assert f"${cost:.4f}" in sayonce("show", job["id"]).out


def test_an_unpriced_model_has_a_token_cap_in_every_command(write, sayonce, server, monkeypatch):
    written = write()
    assert "cost    unknown" in sayonce("show", written.json["id"]).out
    Path("post.md").write_text("# Bees\n\nBees keep a hive warm by shivering together.\n")
    server.reset()
    monkeypatch.setenv("SAYONCE_MAX_ARTICLE_TOKENS", "100")
    for outcome in (
        write(),
        sayonce("revise", written.json["id"], "Shorter", "--section", 1),
        sayonce("edit", "post.md", "-o", "edited.md"),
    ):
        assert "no known price" in outcome.error
        assert "SAYONCE_MAX_ARTICLE_TOKENS" in outcome.error
    assert not server.requests


def test_a_model_priced_at_nothing_meets_no_cap(server, monkeypatch):
    set_price(monkeypatch, 0, 0)
    for cap in ("ARTICLE_COST", "DAILY_COST", "ARTICLE_TOKENS", "DAILY_TOKENS"):
        monkeypatch.setenv(f"SAYONCE_MAX_{cap}", "0")
    ask_and_wait("free", 3)
    assert len(server.requests) == 3


def test_calls_at_once_use_a_cap_up_but_do_not_pass_it(cent_calls, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_MAX_ARTICLE_COST", "0.505")
    with pytest.raises(CapError) as refused:
        ask_and_wait("job", 100)
    assert len(server.requests) == len(open_jobs().journal("job").calls()) == 49
    assert refused.value.lifts is None


def test_a_server_that_ignores_max_tokens_is_allowed_for(cent_calls, server):
    server.on("*", completion("Yes.", usage={"prompt_tokens": 5, "completion_tokens": 3000}))
    with pytest.raises(CapError):
        ask_and_wait("job", 24)
    assert len(server.requests) == 3  # at $0.60 each


def ask_until_capped(job_id, barrier):
    barrier.wait(PATIENCE)
    with suppress(CapError):
        ask_and_wait(job_id, 200)


def test_runs_at_once_share_the_day_s_cap(database, cent_calls, processes, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_MAX_DAILY_COST", "1.505")
    barrier = processes.context.Barrier(3)
    for job_id in "abc":
        processes.start(ask_until_capped, job_id, barrier)
    assert processes.exit_codes() == [0, 0, 0]
    assert len(server.requests) == 149
    assert spent("a").day == pytest.approx(1.49)


def test_the_day_s_cap_lifts_at_midnight(cent_calls, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_MAX_DAILY_COST", "0.445")
    monkeypatch.setattr(ledger, "today", lambda: datetime.date(2030, 1, 1))
    ask_and_wait("early", 5)
    with pytest.raises(CapError, match="SAYONCE_MAX_DAILY_COST") as refused:
        ask_and_wait("late")
    assert refused.value.lifts.timetz() == datetime.time(tzinfo=datetime.UTC)
    monkeypatch.setattr(ledger, "today", lambda: datetime.date(2030, 1, 2))
    ask_and_wait("late")
    assert len(server.requests) == 6


def test_a_refused_call_costs_nothing(cent_calls, server):
    replies = iter([refusal(500, "Down"), refusal(429, "Busy")])
    usual = completion("Yes.", usage={"completion_tokens": 50})
    server.on("*", lambda asked: next(replies, usual))
    ask_and_wait("job")
    assert spent("job").article == pytest.approx(0.01)


def test_a_killed_run_s_call_counts_at_its_estimate_and_holds_up_no_other(
    cent_calls, processes, server, monkeypatch
):
    monkeypatch.setenv("SAYONCE_MAX_DAILY_COST", "0.5")
    asked, killed = threading.Event(), threading.Event()
    server.on("*", lambda _: asked.set() or (killed.wait(PATIENCE) and None))
    victim = processes.start(ask_and_wait, "killed")
    assert asked.wait(PATIENCE)
    victim.kill()
    victim.join()
    killed.set()
    ask_and_wait("next")
    assert spent("killed").article == pytest.approx(0.02)


def test_a_reply_that_breaks_off_is_named_and_counts_as_spent(write, sayonce, server, monkeypatch):
    set_price(monkeypatch, 1, 1)
    unfinished = {"Transfer-Encoding": "chunked", "Connection": "close"}
    server.on("*", Response(200, 'fff\r\n{"choices": [{"mess', unfinished))
    assert "broke off its reply" in write().error
    assert spent(newest(sayonce)["id"]).article > 0
