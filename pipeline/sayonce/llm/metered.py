"""A server's model, behind the caps and the rate limit."""

from sayonce.errors import SayonceError
from sayonce.llm.backend import Reply, Request, TransientError, UnansweredError
from sayonce.llm.budget import Budget
from sayonce.llm.rate_limit import RateLimit
from sayonce.llm.server import ServerBackend
from sayonce.store.ledger import Unit


class MeteredBackend:
    def __init__(self, server: ServerBackend, budget: Budget, rate_limit: RateLimit) -> None:
        self.name = server.name
        self.small = server.small
        self.context_tokens = server.context_tokens
        self._server = server
        self._budget = budget
        self._rate_limit = rate_limit
        self._unit: Unit = "tokens" if server.price(Reply(text="")) is None else "dollars"
        self._overrun = 0.0  # some servers ignore max_tokens, or add a prompt of their own

    async def complete(self, request: Request) -> Reply:
        await self._rate_limit.wait_turn(request.prompt_tokens + request.max_tokens)
        likely = Reply(
            text="", input_tokens=request.prompt_tokens, output_tokens=request.max_tokens
        )
        most = self._most(request) + self._overrun
        async with self._budget.charging(self._unit, self._amount(likely), most) as charge:
            try:
                reply = await self._server.complete(request)
            except SayonceError as error:
                charge.used = None if isinstance(error, UnansweredError) else 0
                if isinstance(error, TransientError) and error.wait:
                    self._rate_limit.pause(error.wait)
                raise
            charge.used = self._amount(reply)
            self._overrun = max(self._overrun, charge.used - self._most(request))
        return reply

    def price(self, reply: Reply) -> float | None:
        return self._server.price(reply)

    async def close(self) -> None:
        await self._server.close()

    def _most(self, request: Request) -> float:
        return self._amount(self._server.largest_reply(request))

    def _amount(self, reply: Reply) -> float:
        cost = self.price(reply)
        return reply.input_tokens + reply.output_tokens if cost is None else cost
