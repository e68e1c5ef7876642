"""One provider's rate limit, shared by every run."""

import asyncio
import logging

from sayonce.settings import Settings
from sayonce.store.turns import Turns

log = logging.getLogger(__name__)

_WORTH_SAYING_SECONDS = 5


class RateLimit:
    def __init__(self, turns: Turns, settings: Settings) -> None:
        self._turns = turns
        self._requests_per_minute = settings.requests_per_minute
        self._tokens_per_minute = settings.tokens_per_minute
        self._queue = asyncio.Lock()

    async def wait_turn(self, tokens: int) -> None:
        """Turns are not booked ahead, so a pause also holds for those who were already waiting."""
        minutes = max(
            1 / self._requests_per_minute if self._requests_per_minute else 0,
            tokens / self._tokens_per_minute if self._tokens_per_minute else 0,
        )
        async with self._queue:
            while wait := self._turns.take(gap=60 * minutes):
                if wait >= _WORTH_SAYING_SECONDS:
                    log.info("Waiting %.0f s for the provider's rate limit.", wait)
                await asyncio.sleep(wait)

    def pause(self, seconds: float) -> None:
        self._turns.postpone(seconds)
