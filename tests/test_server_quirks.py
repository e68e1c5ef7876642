"""What OpenAI-compatible servers really do. Each gives a right article or a one-line error."""

import json
import re
import socket
import threading
from itertools import count

import pytest

from sayonce.llm.backend import Request
from sayonce.llm.completions import read_completion
from sayonce.llm.server import ServerBackend
from sayonce.settings import Settings
from scripted import Response, completion, refusal

THOUGHT = "Hmm, the user wants something.\nHmm, let me think.\nHmm, that should do."


def body(outcome):
    return outcome.markdown.split("---\n", 2)[2]


def reasoning_without_an_opening_tag(asked):
    return f"{THOUGHT}\n</think>\n\n{asked.reply()}"


def reasoning_in_tags(asked):
    return f"<think>{THOUGHT}</think>{asked.reply()}"


def untagged_reasoning_that_fills_the_cap(asked):
    if asked.body["max_tokens"] < 2000:
        return completion(THOUGHT, "length")
    return reasoning_without_an_opening_tag(asked)


def hidden_reasoning_that_fills_the_cap(asked):
    return completion(None, "length") if asked.body["max_tokens"] < 2000 else None


def reasoning_that_fills_the_cap_with_an_error(asked):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    return refusal(400, said) if asked.body["max_tokens"] < 2000 else None


def reasoning_that_shows_only_in_the_total(asked):
    has_room = asked.body["max_tokens"] > 2000
    usage = {"prompt_tokens": 9000, "completion_tokens": 5, "total_tokens": 9400}
    text, ending = (asked.reply(), "stop") if has_room else (asked.reply()[:9], "length")
    return completion(text, ending, usage=usage)


def reasoning_with_less_room_than_is_asked_for(asked):
    if (cap := asked.body["max_tokens"]) > 4096:
        return refusal(400, f"max_tokens is too large: {cap}. This model supports at most 4096.")
    return hidden_reasoning_that_fills_the_cap(asked)


def refusing_in_a_list(asked):
    error = {"code": 400, "message": 'Invalid JSON payload received. Unknown name "temperature"'}
    return Response(400, [{"error": error}]) if "temperature" in asked.body else None


def fenced_json(asked):
    if asked.kind in ("questions", "outline", "points"):
        return f"```json\n{json.dumps({'items': re.findall(r'[.] (.+)', asked.reply())})}\n```"
    return f"```json\n{json.dumps({'text': asked.reply()})}\n```"


def no_usage(asked):
    return completion(asked.reply())


def half_an_emoji(asked):
    return f"{asked.reply()}\ud83d"


def refusing(*options):
    def script(asked):
        sent = [option for option in options if option in asked.body]
        return refusal(400, f"Unsupported parameter: '{sent[0]}'") if sent else None

    script.__name__ = f"refusing_{'_'.join(options)}"
    return script


def twice(response):
    calls = count()
    return lambda asked: response if next(calls) in (0, 9) else None


@pytest.mark.parametrize(
    "quirk",
    [
        reasoning_without_an_opening_tag,
        reasoning_in_tags,
        untagged_reasoning_that_fills_the_cap,
        hidden_reasoning_that_fills_the_cap,
        reasoning_that_fills_the_cap_with_an_error,
        reasoning_that_shows_only_in_the_total,
        reasoning_with_less_room_than_is_asked_for,
        refusing_in_a_list,
        pytest.param(twice(completion("1. Half an ans", "error")), id="broken_off"),
        fenced_json,
        no_usage,
        half_an_emoji,
        refusing("response_format", "n", "temperature"),
        refusing("max_tokens"),
        refusing("max_tokens", "max_completion_tokens"),
        pytest.param(twice(Response(200, {"error": {"code": 429}})), id="429_inside_200"),
        pytest.param(twice(refusal(429, "Slow down", retry_after="0.01")), id="429"),
        pytest.param(twice(Response(502, "<h1>Bad gateway</h1>")), id="502"),
    ],
)
def test_a_quirk_leaves_the_article_as_it_would_have_been(write, server, quirk):
    expected = body(write())
    server.on("*", quirk)
    outcome = write()
    assert body(outcome) == expected
    assert outcome.json["total"]["input_tokens"] > outcome.json["total"]["output_tokens"] > 0


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(twice(completion(None)), id="null_and_stop"),
        pytest.param(twice(completion(None, "length")), id="null_and_length"),
        refusing("seed"),
    ],
)
def test_a_quirk_that_changes_the_samples_still_gives_an_article(write, server, script):
    server.on("*", script)
    record = write().json
    assert record["status"] == "finished"
    assert record["words"] == pytest.approx(300, rel=0.1)


def test_the_cap_goes_by_the_name_that_servers_do_not_ignore(write, server):
    assert write("--plan-only").code == 0
    assert all("max_tokens" in asked.body for asked in server.requests)


def test_reasoning_that_never_ends_is_not_taken_for_a_section(write, server):
    server.on("*", reasoning_without_an_opening_tag)
    server.on("section", completion(THOUGHT, "length"))
    assert "no usable reply" in write().error


@pytest.mark.parametrize(
    ("response", "cause", "fix"),
    [
        (completion(None), "no usable reply", "another model"),
        (completion(None, "length"), "no usable reply", "another model"),
        (completion("", "content_filter"), "declined", "Reword"),
        (Response(200, {"error": {"code": 429, "message": "Busy"}}), "429 (Busy)", "Try later"),
        (Response(200, "<html>Welcome</html>"), "127.0.0.1", "/v1"),
        (refusal(404, "No such model"), "scripted", "name"),
        (refusal(429, "insufficient_quota"), "429", "credit"),
        (refusal(402, "Insufficient balance"), "402", "credit"),
        (refusal(403, "Flagged by moderation"), "Flagged", "OPENAI_API_KEY"),
        (refusal(500, "Out of\nmemory"), "500 (Out of memory)", "Try later"),
        (refusal(400, "max_tokens exceeds the context length"), "400", "context_tokens"),
    ],
)
def test_a_lasting_fault_is_one_line_with_its_cause_and_fix(write, server, response, cause, fix):
    server.on("*", response)
    error = write().error
    assert cause in error
    assert fix in error
    assert len(server.requests) <= 6


def test_tokens_that_the_server_had_cached_cost_less():
    server = ServerBackend("gpt-4o", Settings(), "https://api.openai.com/v1")  # it is never called
    request = Request(messages=(), max_tokens=9, temperature=0, seed=0)

    def price(cached):
        usage = {"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": cached}}
        return server.price(read_completion(completion("", usage=usage).body, request, False))

    assert price(1000) == pytest.approx(price(0) / 2, rel=0.01)


def test_a_prompt_that_the_server_cut_is_refused(write, server):
    server.on("*", lambda asked: completion(asked.reply(), usage={"prompt_tokens": 256}))
    error = write("--notes", "Bees like thyme. " * 200).error
    assert "256 tokens" in error
    assert "context_tokens" in error


@pytest.mark.parametrize(("status", "advice"), [(401, "OPENAI_API_KEY"), (400, "[key]")])
def test_a_wrong_key_is_neither_retried_nor_shown(write, server, monkeypatch, status, advice):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong")
    server.on("*", refusal(status, "Incorrect key: sk-wrong"))
    outcome = write()
    assert advice in outcome.error
    assert "sk-wrong" not in outcome.err
    assert len(server.requests) == 1


def test_a_dead_server_is_named_without_its_password(write, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:secret@{address}")
        assert f"Cannot reach http://{address}." in write().error


def test_a_silent_server_names_the_timeout(write, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_TIMEOUT", "0.05")
    over = threading.Event()
    server.on("*", lambda asked: over.wait() and None)
    outcome = write()
    over.set()
    assert "SAYONCE_TIMEOUT" in outcome.error


@pytest.mark.parametrize("address", ["", "127.0.0.1/v1", "http://127.0.0.1:port/v1"])
def test_a_model_without_a_usable_address_names_the_variable(write, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert "OPENAI_BASE_URL" in write().error


def test_a_key_that_cannot_be_sent_is_named(write, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“sk-pasted-with-quotes”")
    assert "OPENAI_API_KEY" in write().error
