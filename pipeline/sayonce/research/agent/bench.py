"""What the agent has at hand for one question, and how much it may still spend on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from sayonce.llm.backend import Message, Reply, estimate_prompt, estimate_reply
from sayonce.llm.gateway import Gateway, Shape
from sayonce.research.agent.calls import Caller
from sayonce.research.agent.trail import Step
from sayonce.text.meaning import Embedder

T = TypeVar("T")

_ATTEMPTS = 2


@dataclass
class Bench:
    """Each question has its own, so that no order of completion decides who runs out."""

    name: str
    topic: str
    gateway: Gateway
    embedder: Embedder
    caller: Caller
    watch: Callable[[Step], None]
    native: bool
    steps_left: int
    tokens_left: int

    @contextmanager
    def shared(self, ways: int) -> Iterator[list["Bench"]]:
        """Even shares, for work that goes on side by side. What they leave comes back."""
        shares = [
            replace(
                self,
                steps_left=(self.steps_left + later) // ways,
                tokens_left=self.tokens_left // ways,
            )
            for later in reversed(range(ways))
        ]
        yield shares
        if shares:
            self.native = all(share.native for share in shares)
            self.steps_left = sum(share.steps_left for share in shares)
            self.tokens_left = sum(share.tokens_left for share in shares)

    async def ask(
        self, step: str, *messages: Message, shape: Shape, read: Callable[[Reply], T]
    ) -> T | None:
        """None if the reply is unusable, or if the call would pass the budget or the context."""
        prompt = estimate_prompt(messages, shape.functions)
        most = prompt + shape.max_tokens
        attempts = min(_ATTEMPTS, self.tokens_left // most)
        if attempts < 1 or most > self.gateway.context_tokens:
            return None

        def counted(reply: Reply) -> T:
            # Estimated, since a reply from the journal must count as it did when it was new.
            self.tokens_left -= prompt + estimate_reply(reply.text, reply.calls)
            return read(reply)

        return await self.gateway.try_ask(
            f"{self.name}/{step}", *messages, shape=shape, read=counted, attempts=attempts
        )
