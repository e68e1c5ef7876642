"""What the gateway asks of a model, whether it is embedded or behind a server."""

from collections.abc import Iterable
from operator import not_
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

from pydantic import Field

from sayonce.domain.value import Value
from sayonce.errors import SayonceError

LONGEST_WAIT = 300
"""Seconds. A call that is told to wait longer, at once or in all, stops its run instead."""


class Function(Value):
    """One that a server's model may ask to have called."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""


class FunctionCall(Value):
    id: str
    name: str
    arguments: str
    """JSON, if the model wrote it well."""


# Empty fields about functions stay out of a request's hash, so that stored jobs still resume.
class Message(Value):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[FunctionCall, ...] = Field((), exclude_if=not_)
    call_id: str = Field("", exclude_if=not_)
    """The call that a tool's message answers."""


class Request(Value):
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float
    seed: int
    functions: tuple[Function, ...] = Field((), exclude_if=not_)
    # The rest steers the embedded model, which follows a form badly. Servers ignore it.
    opening: str = ""
    """The reply begins with this."""
    stop: tuple[str, ...] = ()
    enough_words: int | None = None
    """The reply ends with the sentence that reaches this count."""

    @property
    def prompt_tokens(self) -> int:
        return estimate_prompt(self.messages, self.functions)


class Reply(Value):
    text: str
    calls: tuple[FunctionCall, ...] = ()
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


class TransientError(SayonceError):
    """The same request may well succeed later."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait
        """The seconds that the server asked for."""


class UnansweredError(TransientError):
    """The server may have done the work, and may bill it."""


class Backend(Protocol):
    name: str
    context_tokens: int
    small: bool
    """Small models are shown less of the plan, write a paragraph a call, and judge nothing."""

    async def complete(self, request: Request) -> Reply: ...

    def price(self, reply: Reply) -> float | None:
        """In US dollars, or None if unknown."""

    async def close(self) -> None: ...


def estimate_tokens(text: str) -> int:
    """A slight overestimate for prose. Counting bytes keeps it so in other scripts."""
    return len(text.encode()) * 2 // 7 + 1


def estimate_prompt(messages: Iterable[Message], functions: Iterable[Function] = ()) -> int:
    texts = [message.content + _as_json(message.calls) for message in messages]
    texts += [function.model_dump_json() for function in functions]
    return sum(estimate_tokens(text) + 8 for text in texts)


def estimate_reply(text: str, calls: Iterable[FunctionCall]) -> int:
    return estimate_tokens(text + _as_json(calls))


def _as_json(calls: Iterable[FunctionCall]) -> str:
    return "".join(call.model_dump_json() for call in calls)


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
