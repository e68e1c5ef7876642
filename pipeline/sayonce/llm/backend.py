"""What the gateway asks of a model, whether it is embedded or behind a server."""

from collections.abc import Iterable
from typing import Literal, Protocol
from urllib.parse import urlsplit

from sayonce.domain.value import Value
from sayonce.errors import SayonceError

LONGEST_WAIT = 300
"""Seconds. A call that is told to wait longer, at once or in all, stops its run instead."""


class Message(Value):
    role: Literal["system", "user", "assistant"]
    content: str


class Request(Value):
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float
    seed: int
    # The rest steers the embedded model, which follows a form badly. Servers ignore it.
    opening: str = ""
    """The reply begins with this."""
    stop: tuple[str, ...] = ()
    enough_words: int | None = None
    """The reply ends with the sentence that reaches this count."""

    @property
    def prompt_tokens(self) -> int:
        return estimate_prompt(self.messages)


class Reply(Value):
    text: str
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


class TransientError(SayonceError):
    """The same request may well succeed later."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait
        """The seconds that the server asked for."""


class TimedOutError(TransientError):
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


def estimate_prompt(messages: Iterable[Message]) -> int:
    return sum(estimate_tokens(message.content) + 8 for message in messages)


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
