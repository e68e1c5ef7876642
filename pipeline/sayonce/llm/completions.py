"""Reads the body of a chat completion, as each kind of server fills it in."""

from typing import Any

from pydantic import Field

from sayonce.llm.backend import Reply, Request, estimate_prompt, estimate_reply, estimate_tokens
from sayonce.llm.functions import read_calls

_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class Completion(Reply):
    """A reply, with what only its back end needs to know. The journal keeps none of that."""

    declined: bool = Field(False, exclude=True)
    reasoned: bool = Field(False, exclude=True)
    closed_its_reasoning: bool = Field(False, exclude=True)
    tokens_read: int = Field(0, exclude=True)
    """By the server's own count, or 0."""
    cache_reads: int = Field(0, exclude=True)
    cache_writes: int = Field(0, exclude=True)


def error_in(body: Any) -> object:
    """What went wrong in spite of a 200, if anything. Half an answer may come with it."""
    if not body.get("choices"):
        return body.get("error")
    choice = body["choices"][0]
    is_broken = choice.get("finish_reason") in _BROKEN_OFF
    return choice.get("error") or (is_broken and (body.get("error") or "the reply broke off"))


def read_completion(body: Any, request: Request, tags_reasoning: bool) -> Completion:
    """`tags_reasoning` is for a model whose answer begins only after a </think>."""
    choice = body["choices"][0]
    message, cut_off = choice["message"], choice.get("finish_reason") == "length"
    content = (message.get("content") or "").encode(errors="ignore").decode()  # half an emoji
    closed = "</think>" in content
    answer = content.rpartition("</think>")[2].partition("<think>")[0]
    if cut_off and tags_reasoning and not closed:
        answer = ""
    calls = read_calls(message) if request.functions else ()

    usage = body.get("usage") or {}
    read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    # Gemini bills its thoughts, and counts them in the total alone.
    unlisted = max(0, (usage.get("total_tokens") or 0) - read - written) if read else 0
    listed = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    shown = message.get("reasoning") or message.get("reasoning_content") or answer != content
    cache = usage.get("prompt_tokens_details") or {}
    cache_reads = min(read, cache.get("cached_tokens") or 0)
    offered = estimate_prompt((), request.functions)
    return Completion(
        text=answer.strip(),
        calls=calls,
        cut_off=cut_off,
        input_tokens=read or estimate_tokens(prompt_of(request)) + offered,
        output_tokens=written + unlisted or estimate_reply(content, calls),
        declined=bool(choice.get("finish_reason") == "content_filter" or message.get("refusal")),
        reasoned=bool(listed or unlisted or shown or (cut_off and not (answer.strip() or calls))),
        closed_its_reasoning=closed,
        tokens_read=read,
        cache_reads=cache_reads,
        cache_writes=min(read - cache_reads, cache.get("cache_write_tokens") or 0),
    )


def prompt_of(request: Request) -> str:
    return " ".join(message.content for message in request.messages)
