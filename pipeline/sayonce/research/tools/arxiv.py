"""arXiv's abstracts, through its Atom API."""

from collections.abc import Iterator
from xml.etree import ElementTree

import httpx2

from sayonce.domain.evidence import Passage
from sayonce.research.tools.results import passages_of
from sayonce.research.tools.services import Service, keywords, narrow_then_wide
from sayonce.research.tools.tool import (
    Arguments,
    Tool,
    ToolError,
    page_argument,
    taking,
    text_argument,
)
from sayonce.research.web import Web
from sayonce.research.web.client import successful

API = "https://export.arxiv.org/api/query"
GAP_SECONDS = 3.0
"""Its terms allow one request in three seconds."""
_PAPERS = 5
_ATOM = {"": "http://www.w3.org/2005/Atom"}


def arxiv(web: Web) -> Tool:
    service = Service(web, API, GAP_SECONDS)

    async def run(arguments: Arguments) -> list[Passage]:
        start = (page_argument(arguments) - 1) * _PAPERS
        terms = list(map(_term, keywords(text_argument(arguments, "query"))))
        for query in narrow_then_wide(terms, " AND "):
            page = {"start": start, "max_results": _PAPERS}
            if passages := list(_read(await service.get({"search_query": query, **page}))):
                break
        return passages

    return Tool(
        "arxiv",
        "Searches the abstracts of research papers on arXiv: computing, physics and mathematics.",
        taking("query", "A few keywords in English", paged=True),
        run,
        "search",
    )


def _term(word: str) -> str:
    return f"all:{word}" if word.isalnum() else 'all:"{}"'.format(word.replace('"', ""))


def _read(response: httpx2.Response) -> Iterator[Passage]:
    if response.status_code != 400:  # that one comes with a feed that says why
        successful(response)
    try:
        feed = ElementTree.fromstring(response.content)
    except ElementTree.ParseError:
        raise ToolError("arXiv did not answer with a feed.") from None
    for entry in feed.iterfind("entry", _ATOM):
        url, title, summary, published = (
            entry.findtext(name, "", _ATOM).strip()
            for name in ("id", "title", "summary", "published")
        )
        if "/api/errors" in url:
            raise ToolError(f"arXiv said: {summary}")
        authors = [name.text or "" for name in entry.iterfind("author/name", _ATOM)]
        byline = f"{authors[0]} et al." if len(authors) > 2 else " and ".join(authors)
        place = ", ".join(filter(None, [byline, f"arXiv {published[:4]}", "abstract"]))
        yield from passages_of(summary, title, place, url.replace("http://", "https://", 1))
