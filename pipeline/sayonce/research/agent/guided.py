"""The protocol for small models: code chooses each tool, and the model names one value a call."""

import re
from collections.abc import AsyncIterator, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.menu import Offer, by_nearness, is_general
from sayonce.research.agent.trail import Move, Trail, calling
from sayonce.research.tools.tool import Arguments, Kit, Tool
from sayonce.text.sentences import ADDRESS
from sayonce.text.words import share_mentioned

_NEAR = 0.3
"""The similarity of a question to a tool's description, below which the tool is not tried."""
_NEARLY_AS_NEAR = 0.15
_MOST_TRIED = 3
_VALUE_TOKENS = 24
_TOPIC_WORDS = 12
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_ARITHMETIC = re.compile(
    r"""[+*/×÷^%]|\s[-x]\s|\b(?:times|plus|minus|divided|multiplied|sum|total|percent|each|per
    |average|difference|power|altogether|in\ all)\b""",
    re.IGNORECASE | re.VERBOSE,
)


async def by_guidance(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> AsyncIterator[Move]:
    general = [offer for offer in offers if isinstance(offer, Tool) and is_general(offer)]
    reader = next((tool for tool in general if tool.kind == "reader"), None)
    if reader and (address := re.search(ADDRESS, trail.goal)):
        yield _move("The question names a page.", reader, {"url": address[0]})
    for offer in _fitting(bench, trail, offers):
        if isinstance(offer, Kit):
            yield _move(f"The question is one for {offer.name}.", offer, {"question": trail.goal})
        else:
            async for move in _tries(bench, trail, offer, f"{offer.name} fits the question."):
                yield move
    for tool in general:
        if tool.kind == "search":
            yield _move(f"Search {tool.name}.", tool, {"query": query_for(trail.goal, bench.topic)})
            best = trail.steps[-1].passages[:1]
            if reader and best and best[0].url and tool.name in ("searxng", "brave"):
                yield _move("A snippet says little.", reader, {"url": best[0].url})
        elif tool.kind == "calculator" and _is_a_sum(trail.goal):
            async for move in _tries(bench, trail, tool, "The question is arithmetic."):
                yield move


def _move(thought: str, offer: Offer, arguments: Arguments) -> Move:
    return Move(thought, (calling(offer.name, arguments),))


def _fitting(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> list[Offer]:
    special = [offer for offer in offers if not is_general(offer)]
    ranked = by_nearness(special, trail.goal, bench.embedder)[:_MOST_TRIED]
    least = max(_NEAR, ranked[0][1] - _NEARLY_AS_NEAR) if ranked else 0
    # Being near the question is no reason to try a second tool that may change something.
    return [
        offer
        for place, (offer, nearness) in enumerate(ranked)
        if nearness >= least and not (place and isinstance(offer, Tool) and offer.kind == "write")
    ]


async def _tries(bench: Bench, trail: Trail, tool: Tool, thought: str) -> AsyncIterator[Move]:
    """One call, and one more if its error suggests other arguments."""
    if (first := await _arguments(bench, trail.goal, tool, "")) is None:
        return
    yield _move(thought, tool, first)
    if first and (error := trail.steps[-1].error):
        second = await _arguments(bench, trail.goal, tool, error)
        if second and second != first:
            yield _move("Try other arguments.", tool, second)


async def _arguments(bench: Bench, goal: str, tool: Tool, error: str) -> Arguments | None:
    arguments: Arguments = {}
    for name in tool.required:
        schema = tool.properties.get(name) or {}
        prompt = bench.gateway.user(
            "agent_sum" if tool.kind == "calculator" else "agent_argument",
            goal=goal,
            tool=tool,
            name=name,
            schema=schema,
            error=error,
        )
        earlier = "".join(f'{known}="{value}", ' for known, value in arguments.items())
        opening = f'{tool.name}({earlier}{name}="'
        shape = Shape(_VALUE_TOKENS, 0, opening, stop=('"', "\n"))
        read = partial(read_value, name=name, schema=schema)
        if (
            value := await bench.ask(f"{tool.name}/{name}", prompt, shape=shape, read=read)
        ) is None:
            return None
        arguments[name] = value
    return arguments


def read_value(reply: Reply, name: str, schema: dict[str, Any]) -> Any:
    """From a call such as tide(port="Dover, or from a reply that is the value alone."""
    named = re.search(rf'\b{re.escape(name)}"?\s*[=:]\s*(?:["\']([^"\n]*)|([^,)\n]*))', reply.text)
    said = (named[1] or named[2] or "") if named else reply.text.strip().partition("\n")[0]
    if not (text := said.strip(" \"'`").removesuffix("')")):
        raise UnusableReplyError("it gave no value")
    if choices := {str(choice).lower(): choice for choice in schema.get("enum", ())}:
        if close := get_close_matches(text.lower(), choices, n=1):
            return choices[close[0]]
        raise UnusableReplyError("it named none of the choices")
    match schema.get("type"):
        case "integer" | "number":
            if (number := _NUMBER.search(text)) is None:
                raise UnusableReplyError("it gave no number")
            digits = number[0].replace(",", "")
            return float(digits) if "." in digits else int(digits)
        case "boolean":
            return text.lower() in ("true", "yes")
        case "array":
            return [item.strip(" []'") for item in text.split(",")]
    return text


def query_for(goal: str, topic: str) -> str:
    """A reader's question may say "it" for the topic."""
    topic = " ".join(topic.split()[:_TOPIC_WORDS])
    return goal if share_mentioned(topic, goal) or not topic else f"{goal} {topic}"


def _is_a_sum(goal: str) -> bool:
    return len(_NUMBER.findall(goal)) > 1 and bool(_ARITHMETIC.search(goal))
