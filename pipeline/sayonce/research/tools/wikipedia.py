"""Wikipedia, through MediaWiki's Action API."""

import re
from collections.abc import Iterator
from typing import Any

from sayonce.domain.evidence import Passage
from sayonce.research.tools.results import passages_of
from sayonce.research.tools.services import Query, Service, json_of, keywords, narrow_then_wide
from sayonce.research.tools.tool import (
    Arguments,
    Tool,
    ToolError,
    page_argument,
    taking,
    text_argument,
)
from sayonce.research.web import Web

GAP_SECONDS = 0.4
_ARTICLES = 2
_HEADING = re.compile(r"^=={1,5} *(.*?) *={2,6}$", re.MULTILINE)


def wikipedia_api(language: str) -> str:
    code = language.partition("-")[0]
    return f"https://{'no' if code == 'nb' else code}.wikipedia.org/w/api.php"


def wikipedia(web: Web, url: str) -> Tool:
    service = Service(web, url, GAP_SECONDS)

    async def ask(query: Query) -> Any:
        fixed: Query = {"action": "query", "format": "json", "formatversion": 2}
        answer = json_of(await service.get({**fixed, **query}))
        if "error" in answer:  # it comes with status 200
            raise ToolError(f"Wikipedia said: {answer['error'].get('info')}")
        return answer["query"]

    async def run(arguments: Arguments) -> list[Passage]:
        offset = (page_argument(arguments) - 1) * _ARTICLES
        for words in narrow_then_wide(keywords(text_argument(arguments, "query")), " "):
            search: Query = {"srsearch": words[:300], "srlimit": _ARTICLES, "sroffset": offset}
            if hits := (await ask({"list": "search", **search}))["search"]:
                break
        passages: list[Passage] = []
        for hit in hits:  # a request gives the whole text of one article only
            whole: Query = {"prop": "extracts|info", "explaintext": 1, "inprop": "url"}
            passages += _read((await ask({**whole, "pageids": hit["pageid"]}))["pages"][0])
        return passages

    return Tool(
        "wikipedia",
        "Searches Wikipedia, for definitions, history, people, places and established facts.",
        taking("query", "A few keywords", paged=True),
        run,
        "search",
    )


def _read(page: dict[str, Any]) -> Iterator[Passage]:
    parts = ["", *_HEADING.split(page.get("extract", ""))]
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        if text.strip():
            yield from passages_of(text, f"{page['title']}, Wikipedia", heading, page["fullurl"])
