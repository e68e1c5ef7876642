"""Holds one run to the caps. A call is sent only once the most that it can use is set aside."""

import asyncio
import datetime
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sayonce.errors import CapError
from sayonce.settings import Settings
from sayonce.store.ledger import Amounts, Ledger, Unit, today

_POLL_SECONDS = 0.2
_SETTINGS: dict[Unit, tuple[str, str]] = {
    "dollars": ("max_article_cost", "max_daily_cost"),
    "tokens": ("max_article_tokens", "max_daily_tokens"),
}


@dataclass
class Charge:
    used: float | None = None
    """Left None, the call counts at its estimate: a provider may bill one that was cut short."""


class Budget:
    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger = ledger
        self._settings = settings
        self._queue = asyncio.Lock()
        self._in_flight = 0
        self._refusal: CapError | None = None

    @asynccontextmanager
    async def charging(self, unit: Unit, likely: float, most: float) -> AsyncIterator[Charge]:
        async with self._queue:
            number = await self._reserve(unit, likely, most)
        charge = Charge()
        self._in_flight += 1
        try:
            yield charge
        finally:
            self._in_flight -= 1
            self._ledger.settle(number, charge.used)

    async def _reserve(self, unit: Unit, likely: float, most: float) -> int:
        caps = Amounts(*(getattr(self._settings, name) for name in _SETTINGS[unit]))
        # After a refusal even a smaller call stays back, or the run's end would cut it short.
        while self._refusal is None:
            if (number := self._ledger.reserve(unit, likely, most, caps)) is not None:
                return number
            # Calls in flight mostly use less than was set aside, and stopping would waste them.
            if not self._in_flight:
                self._ledger.settle_abandoned()
                self._refusal = _refusal(unit, self._ledger.spent(unit), most, caps)
            if self._refusal is None:
                await asyncio.sleep(_POLL_SECONDS)
        raise self._refusal


def _refusal(unit: Unit, spent: Amounts, most: float, caps: Amounts) -> CapError | None:
    article_fix, day_fix = (f"Raise SAYONCE_{name.upper()}" for name in _SETTINGS[unit])
    if spent.article + most > caps.article:
        standing = _standing(unit, spent.article, caps.article, most)
        return CapError(f"This article has used {standing} {article_fix}.")
    if spent.day + most <= caps.day:
        return None
    message = f"Today's runs have used {_standing(unit, spent.day, caps.day, most)} {day_fix}"
    if most > caps.day:  # tomorrow would be no better
        return CapError(f"{message}.")
    tomorrow = today() + datetime.timedelta(days=1)
    lifts = datetime.datetime.combine(tomorrow, datetime.time(), datetime.UTC)
    return CapError(f"{message}, or wait until 00:00 UTC.", lifts)


def _standing(unit: Unit, used: float, cap: float, most: float) -> str:
    why = " (the model has no known price)" if unit == "tokens" else ""
    return (
        f"{_worded(used, unit)} of a cap of {_worded(cap, unit)}{why}, "
        f"and the next call may take {_worded(most, unit)}."
    )


def _worded(amount: float, unit: Unit) -> str:
    if unit == "tokens":
        return f"{amount:,.0f} tokens"
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"
