"""What the built-in searches share: waiting their turn, and a question's keywords."""

import time
from asyncio import Lock, sleep
from collections.abc import Mapping
from typing import Any

import httpx2

from sayonce.research.tools.tool import ToolError
from sayonce.research.web import Web
from sayonce.research.web.client import successful
from sayonce.text.words import stems, words_of

Query = Mapping[str, str | int]

_BUSY = (429, 503)
_TRIES = 3
_LONGEST_WAIT = 30
_KEYWORDS = 8
_PUNCTUATION = "\"'“”‘’()[]¿?¡!,;:-？。"


class Service:
    """Is asked one thing at a time, `gap` seconds apart, and again if it is busy."""

    def __init__(self, web: Web, url: str, gap: float) -> None:
        self._web = web
        self._url = url
        self._gap = gap
        self._turn = Lock()
        self._free_at = 0.0

    async def get(self, query: Query) -> httpx2.Response:
        async with self._turn:
            for _ in range(_TRIES):
                await sleep(self._free_at - time.monotonic())
                try:
                    response = await self._web.get(self._url, query)
                finally:
                    self._free_at = time.monotonic() + self._gap
                if response.status_code not in _BUSY:
                    break
                asked = response.headers.get("retry-after", "")
                wait = int(asked) if asked.isdecimal() else 2 * self._gap
                if wait > _LONGEST_WAIT:
                    break
                self._free_at += wait
            return response


def json_of(response: httpx2.Response) -> Any:
    try:
        return successful(response).json()
    except ValueError:
        raise ToolError(f"{response.url.host} did not answer with JSON.") from None


def keywords(question: str) -> list[str]:
    """For a service that wants every word of a query to match."""
    pieces = (piece.strip(_PUNCTUATION).rstrip(".") for piece in question.lower().split())
    words = list(dict.fromkeys(filter(words_of, pieces)))
    if not (chosen := [word for word in words if stems(word)] or words):
        raise ToolError("The query has no words.")
    return chosen[:_KEYWORDS]


def narrow_then_wide(terms: list[str], both: str) -> list[str]:
    """A query for all the terms, and one for any, to try if that finds nothing."""
    return list(dict.fromkeys([both.join(terms), " OR ".join(terms)]))
