"""Makes each tool call once, however many questions want it and however often a job resumes."""

import asyncio
import json
from collections import defaultdict
from functools import partial

from sayonce.domain.evidence import Passage
from sayonce.domain.value import Value
from sayonce.llm.gateway import Gateway
from sayonce.research.tools.settings import ToolSettings
from sayonce.research.tools.tool import Arguments, Tool, failure_of
from sayonce.research.web.addresses import citable, with_citable_addresses

_ERROR_CHARACTERS = 400
_AT_ONCE = 8


class Outcome(Value):
    passages: tuple[Passage, ...] = ()
    error: str = ""


class Caller:
    def __init__(self, gateway: Gateway, settings: ToolSettings) -> None:
        self._gateway = gateway
        self._seconds = settings.timeout
        self._private = settings.allow_hosts
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))

    async def call(self, tool: Tool, arguments: Arguments) -> Outcome:
        """A failure is journalled too, since the model's next request holds its text."""
        request = json.dumps([tool.name, arguments], sort_keys=True)
        async with self._turns[request]:  # the second to ask finds it in the journal
            work = partial(self._run, tool, arguments)
            result = await self._gateway.once(f"research/tool/{tool.name}", request, work)
        return Outcome.model_validate_json(result)

    def _published(self, passage: Passage) -> Passage:
        """An intranet may have an ordinary name, which only allow_hosts gives away."""
        place = with_citable_addresses(passage.place, self._private)
        return passage.but(place=place, url=citable(passage.url, self._private))

    async def _run(self, tool: Tool, arguments: Arguments) -> str:
        # A search waits for its turn at the service, and has a limit on each request instead.
        seconds = None if tool.kind == "search" else self._seconds
        try:
            async with self._slots[tool.name], asyncio.timeout(seconds):
                passages = await tool.run(arguments)
            return Outcome(passages=tuple(map(self._published, passages))).model_dump_json()
        except TimeoutError:
            cause = f"It did not answer within {self._seconds:g} s."
        except (Exception, SystemExit) as error:  # a user's function may raise anything
            cause = failure_of(error)
        cause = " ".join(cause.encode(errors="ignore").decode().split())
        return Outcome(error=cause[:_ERROR_CHARACTERS]).model_dump_json()
