"""The one place that every model call passes: seeds, the journal, concurrency and retries."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from sayonce.domain.record import Call
from sayonce.errors import SayonceError
from sayonce.llm.backend import (
    LONGEST_WAIT,
    Backend,
    Function,
    Message,
    Reply,
    Request,
    TransientError,
    estimate_prompt,
)
from sayonce.store.journal import TOOL_RESULT, CallKey, Journal
from sayonce.templating import Templates

T = TypeVar("T")

ATTEMPTS = 3
RETRY_WAITS = (0.5, 1.0, 2.0, 4.0, 8.0)
_LEAST_COUNTED_WAIT = 5  # so that a server that always says "in a moment" is given up too


class UnusableReplyError(SayonceError):
    """The model answered, but not with what was asked for."""


@dataclass(frozen=True)
class Shape:
    """The kind of reply wanted. Its fields are those of `Request`."""

    max_tokens: int
    temperature: float = 0.7
    opening: str = ""
    stop: tuple[str, ...] = ()
    enough_words: int | None = None
    functions: tuple[Function, ...] = ()


class Gateway:
    def __init__(
        self, backend: Backend, journal: Journal, templates: Templates, seed: int, concurrency: int
    ) -> None:
        self.small = backend.small
        self.context_tokens = backend.context_tokens
        self.planner = self.judge = self
        """The gateways for those roles, which may have models of their own."""
        self._backend = backend
        self._journal = journal
        self._templates = templates
        self._seed = seed
        self._slots = asyncio.Semaphore(concurrency)

    def system(self, template: str, /, **values: Any) -> Message:
        return self.user(template, **values).but(role="system")

    def user(self, template: str, /, **values: Any) -> Message:
        text = self._templates.render(f"prompts/{template}.jinja", small=self.small, **values)
        return Message(role="user", content=text)

    def room(self, *messages: Message, reply_tokens: int) -> int:
        """How many more tokens the context can take beside these messages and their reply."""
        return self.context_tokens - estimate_prompt(messages) - reply_tokens

    async def ask(
        self,
        step: str,
        *messages: Message,
        shape: Shape,
        read: Callable[[Reply], T],
        sample: int = 0,
        attempts: int = ATTEMPTS,
        essential: bool = True,
    ) -> T:
        """Ask until `read` accepts a reply. It rejects one by raising UnusableReplyError."""
        beside = shape.max_tokens + estimate_prompt((), shape.functions)
        if (room := self.room(*messages, reply_tokens=beside)) < 0:
            raise SayonceError(
                f"The prompt for {step} is about {-room} tokens over the {self.context_tokens} "
                f"that fit the context of {self._backend.name}. Shorten the brief, or use a "
                "model with a larger context and set context_tokens."
            )
        for attempt in count():
            if not attempts:
                break
            seed = int(_digest(f"{self._seed}/{step}/{sample}/{attempt}")[:7], 16)
            request = Request(messages=messages, seed=seed, **vars(shape))
            if attempt:
                request = request.but(temperature=max(shape.temperature, 0.7))
            key = CallKey(step, sample, attempt, _digest(request.model_dump_json()))
            journalled = self._recall(key, request)
            try:
                return read(journalled or await self._call(key, request))
            except UnusableReplyError as error:
                fault = error
                # A run that failed here gets new tries when resumed. One that went on must not.
                attempts -= not (journalled and essential)
        raise UnusableReplyError(
            f"{self._backend.name} gave no usable reply for {step}: {fault}. "
            "Try again, or use another model."
        )

    async def try_ask(
        self, step: str, *messages: Message, shape: Shape, read: Callable[[Reply], T], **how: int
    ) -> T | None:
        """`ask`, for an answer that the caller can do without."""
        try:
            return await self.ask(step, *messages, shape=shape, read=read, essential=False, **how)
        except UnusableReplyError:
            return None

    async def once(self, step: str, request: str, work: Callable[[], Awaitable[str]]) -> str:
        """The result of work that is not a model's, such as a tool's, journalled like a reply."""
        key = CallKey(step, 0, TOOL_RESULT, _digest(request))
        if journalled := self._journal.find(key):
            return journalled.text
        started = time.time()
        result = await work()
        self._record(key, started, Reply(text=result), cost=0)
        return result

    def _recall(self, key: CallKey, request: Request) -> Reply | None:
        if (journalled := self._journal.find(key)) is None:
            return None
        if request.functions:
            return Reply.model_validate_json(journalled.text)
        return Reply(**journalled._asdict())

    async def _call(self, key: CallKey, request: Request) -> Reply:
        async with self._slots:
            started = time.time()
            reply = await self._persist(request)
        reply = reply.but(text=reply.text.replace("\0", ""))  # PostgreSQL could not journal it
        # The journal holds one text, so a reply that may have function calls goes in whole.
        stored = reply.but(text=reply.model_dump_json()) if request.functions else reply
        self._record(key, started, stored, self._backend.price(reply))
        return reply

    def _record(self, key: CallKey, started: float, reply: Reply, cost: float | None) -> None:
        call = Call(
            step=key.step,
            started=started,
            seconds=time.time() - started,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            cost=cost,
        )
        self._journal.add(key, call, reply.text, reply.cut_off)

    async def _persist(self, request: Request) -> Reply:
        """A wait that the server names uses up no retry: with many runs, some must queue."""
        waits, patience = iter(RETRY_WAITS), float(LONGEST_WAIT)
        while True:
            try:
                return await self._backend.complete(request)
            except TransientError as error:
                patience -= max(error.wait, _LEAST_COUNTED_WAIT) if error.wait else 0
                if patience < 0 or (wait := error.wait or next(waits, None)) is None:
                    raise
            await asyncio.sleep(wait)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
