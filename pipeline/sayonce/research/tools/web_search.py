"""Web search, through a SearXNG instance or Brave's API. A result's passage is its snippet."""

import html
from collections.abc import Iterator
from typing import Any

import nh3

from sayonce.domain.evidence import Passage
from sayonce.research.tools.results import passages_of
from sayonce.research.tools.services import Service, json_of
from sayonce.research.tools.tool import (
    Arguments,
    Run,
    Tool,
    ToolError,
    page_argument,
    taking,
    text_argument,
)
from sayonce.research.web import Key, Web

BRAVE_API = "https://api.search.brave.com/res/v1/web/search"
GAP_SECONDS = 1.0
_RESULTS = 10
_BRAVE_WORDS, _BRAVE_CHARACTERS = 50, 400


def searxng(web: Web, url: str) -> Tool:
    service = Service(web, url.rstrip("/").removesuffix("/search") + "/search", GAP_SECONDS)

    async def run(arguments: Arguments) -> list[Passage]:
        # A word that starts so picks an engine or a language, or redirects to another site.
        words = (word.lstrip("!:<") for word in text_argument(arguments, "query").split())
        query, page = " ".join(words), page_argument(arguments)
        response = await service.get({"q": query, "format": "json", "pageno": page})
        if response.status_code == 403:
            raise ToolError("SearXNG refused. Add json to search.formats in its settings.yml.")
        results = json_of(response)["results"]
        return [passage for result in results for passage in _read(result, result.get("content"))]

    return _search("searxng", run)


def brave_key(secret: str) -> Key:
    return Key(BRAVE_API, secret, "X-Subscription-Token", prefix="")


def brave(web: Web) -> Tool:
    web.http.headers["Accept"] = "application/json"
    service = Service(web, BRAVE_API, GAP_SECONDS)

    async def run(arguments: Arguments) -> list[Passage]:
        words = text_argument(arguments, "query").split()[:_BRAVE_WORDS]
        query = " ".join(words)[:_BRAVE_CHARACTERS]
        offset = page_argument(arguments) - 1  # it counts pages, not results
        response = await service.get({"q": query, "count": _RESULTS, "offset": offset})
        results = (json_of(response).get("web") or {}).get("results") or []
        return [
            passage
            for result in results
            for passage in _read(result, _without_markup(result.get("description") or ""))
        ]

    return _search("brave", run)


def _search(name: str, run: Run) -> Tool:
    description = "Searches the web, and gives a snippet and the address of each page."
    return Tool(name, description, taking("query", "What to look for", paged=True), run, "search")


def _read(result: dict[str, Any], snippet: str | None) -> Iterator[Passage]:
    url = result.get("url") or ""
    return passages_of(snippet or "", html.unescape(result.get("title") or url), url=url)


def _without_markup(snippet: str) -> str:
    return html.unescape(nh3.clean(snippet, tags=set()))
