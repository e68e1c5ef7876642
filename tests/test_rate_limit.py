"""Runs share a provider's rate limit. Time is simulated, so nothing here waits."""

import asyncio
import email.utils
import time

import pytest

from asking import ask, ask_and_wait
from machines import open_jobs
from sayonce.errors import SayonceError
from sayonce.store.sqlite import Sqlite
from sayonce.store.turns import Turns
from scripted import refusal


class Clock:
    now = 0.0


@pytest.fixture
def clock(monkeypatch):
    """Stands still until someone sleeps."""
    clock, sleep = Clock(), asyncio.sleep

    async def skip(seconds):
        until = clock.now + seconds
        await sleep(0)
        clock.now = max(clock.now, until)

    monkeypatch.setattr(asyncio, "sleep", skip)
    monkeypatch.setattr(Sqlite, "now", lambda *_: clock.now)
    return clock


def test_a_turn_or_a_pause_holds_for_every_process(database):
    mine, theirs = (Turns(open_jobs().database, "provider") for _ in range(2))
    assert mine.take(gap=10_000) == 0
    assert 0 < theirs.take(gap=1) <= 10_000
    mine.postpone(100_000)
    theirs.postpone(1)
    assert theirs.take(gap=0) > 10_000
    assert Turns(open_jobs().database, "another").take(gap=1) == 0


@pytest.mark.parametrize(("limit", "a_minute"), [("REQUESTS", 6), ("TOKENS", 6 * 113)])
def test_runs_take_turns_within_one_limit(server, clock, monkeypatch, limit, a_minute):
    monkeypatch.setenv(f"SAYONCE_{limit}_PER_MINUTE", str(a_minute))

    async def two_runs():
        await asyncio.gather(ask("a", 3), ask("b", 3))

    asyncio.run(two_runs())
    assert len(server.requests) == 6
    assert clock.now == pytest.approx(50)


def test_retry_after_holds_back_a_run_that_was_not_told(server, clock, monkeypatch, caplog):
    server.on("*", refusal(429, "Slow down", retry_after="200"))
    with pytest.raises(SayonceError, match="SAYONCE_REQUESTS_PER_MINUTE"):
        ask_and_wait("told")
    assert (len(server.requests), clock.now) == (2, 200)

    sent = []
    server.on("*", lambda asked: sent.append(clock.now))
    with caplog.at_level("INFO", "sayonce"):
        ask_and_wait("other")
    assert sent == [400]
    assert "Waiting 200 s" in caplog.text


def test_being_told_to_wait_uses_up_no_retry(server, clock):
    refusals = iter([refusal(429, "Slow down", retry_after="1")] * 20)
    server.on("*", lambda asked: next(refusals, None))
    ask_and_wait("job")
    assert (len(server.requests), clock.now) == (21, 20)


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_wait_stops_the_run_at_once(server, as_date):
    wait = email.utils.formatdate(time.time() + 7200, usegmt=True) if as_date else "7200"
    server.on("*", refusal(429, "Slow down", retry_after=wait))
    with pytest.raises(SayonceError, match=r"Wait the \d+ minutes"):
        ask_and_wait("job")
    assert len(server.requests) == 1
