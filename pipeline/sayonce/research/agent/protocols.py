"""Two ways for a large model to choose its next move: function calls, and plain text."""

import ast
import json
import re
from collections.abc import AsyncIterator, Sequence

from sayonce.llm.backend import FunctionCall, Message, Reply
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.menu import Offer, as_function
from sayonce.research.agent.trail import Move, Trail

_REPLY_TOKENS = 500
_TEMPERATURE = 0.2


def _label(name: str) -> str:
    return rf"^[ \t*#>-]*(?:{name})\**:\**[ \t]*"


_THOUGHT = re.compile(_label("Thought"), re.IGNORECASE | re.MULTILINE)
_ACTION = re.compile(_label("Action") + r"[`\"']*([\w-]+)", re.IGNORECASE | re.MULTILINE)
_INPUT = re.compile(_label("(?:Action )?Input"), re.IGNORECASE | re.MULTILINE)
_OBSERVATION = re.compile(_label("Observation"), re.IGNORECASE | re.MULTILINE)
_ANSWER = re.compile(_label("(?:Final )?Answer"), re.IGNORECASE | re.MULTILINE)


async def by_functions(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> AsyncIterator[Move]:
    """Ends at once if the server refuses functions, or if its model calls none."""
    shape = Shape(_REPLY_TOKENS, _TEMPERATURE, functions=tuple(map(as_function, offers)))
    while bench.native:
        messages = _opening(bench, trail, functions=())
        for step in trail.steps:
            seen = bench.gateway.user("agent_observation", step=step, known=trail.passages)
            messages += [
                Message(role="assistant", content=step.thought, calls=(step.call,)),
                seen.but(role="tool", call_id=step.call.id),
            ]
        reply = await bench.ask("call", *messages, shape=shape, read=lambda reply: reply)
        if reply and (reply.calls or (reply.text and trail.steps)):
            yield Move(reply.text, reply.calls)
        else:
            bench.native = False


async def by_text(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> AsyncIterator[Move]:
    shape = Shape(_REPLY_TOKENS, _TEMPERATURE, stop=("\nObservation:",))
    while True:
        messages = _opening(bench, trail, functions=[as_function(offer) for offer in offers])
        for step in trail.steps:
            said = f"Thought: {step.thought}\nAction: {step.call.name}\n"
            messages += [
                Message(role="assistant", content=f"{said}Action Input: {step.call.arguments}"),
                bench.gateway.user("agent_observation", step=step, known=trail.passages),
            ]
        if (move := await bench.ask("act", *messages, shape=shape, read=read_move)) is None:
            return
        yield move


def _opening(bench: Bench, trail: Trail, functions: Sequence[object]) -> list[Message]:
    return [
        bench.gateway.system("agent", functions=functions),
        bench.gateway.user("agent_goal", topic=bench.topic, goal=trail.goal, advice=trail.advice),
    ]


def read_move(reply: Reply) -> Move:
    text = _OBSERVATION.split(reply.text)[0]  # what follows one, the model made up
    if action := _ACTION.search(text):
        thought = " ".join(_THOUGHT.sub("", text[: action.start()]).strip("`\n ").split())
        arguments = _as_json(_INPUT.split(text[action.end() :])[-1])
        return Move(thought, (FunctionCall(id="", name=action[1], arguments=arguments),))
    if answer := _ANSWER.search(text):
        return Move(text[answer.end() :].strip())
    raise UnusableReplyError("it held neither an action nor an answer")


def _as_json(text: str) -> str:
    """The object in the text, or else its first line, for the loop to make sense of."""
    if (start := text.find("{")) < 0:
        return text.strip("`\n ").partition("\n")[0] or "{}"
    try:
        value = json.JSONDecoder().raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        try:
            value = ast.literal_eval(text[start : text.rfind("}") + 1])
        except (ValueError, SyntaxError, TypeError):
            return text[start:].strip()
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="ignore").decode()
