"""Function calling, as OpenAI's chat completions API spells it."""

import json
from typing import Any

from sayonce.llm.backend import FunctionCall, Message, Request


def offering(request: Request) -> dict[str, Any]:
    tools = [{"type": "function", "function": each.model_dump()} for each in request.functions]
    return {"tools": tools} if tools else {}


def as_sent(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.call_id:
        sent["tool_call_id"] = message.call_id
    if message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "type": "function", "function": _function(call)}
            for call in message.calls
        ]
    return sent


def _function(call: FunctionCall) -> dict[str, str]:
    """A server may parse the calls in a conversation, and refuse its own model's broken JSON."""
    try:
        is_whole = isinstance(json.loads(call.arguments), dict)
    except ValueError:
        is_whole = False
    return {"name": call.name, "arguments": call.arguments if is_whole else "{}"}


def read_calls(message: dict[str, Any]) -> tuple[FunctionCall, ...]:
    """Some servers give a call no id, or its arguments as an object."""
    calls = []
    for number, call in enumerate(message.get("tool_calls") or ()):
        arguments = call["function"].get("arguments") or "{}"
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        calls.append(
            FunctionCall(
                id=str(call.get("id") or f"call{number:05}"),
                name=str(call["function"]["name"]),
                arguments=text.encode(errors="ignore").decode(),  # half an emoji
            )
        )
    return tuple(calls)
