"""Reads a web page, or a document at an address."""

import asyncio
from collections.abc import Sequence
from urllib.parse import urlsplit

from sayonce.domain.evidence import Passage
from sayonce.research.sources.extraction import extract_passages, media_type_of
from sayonce.research.sources.formats import UnreadableError
from sayonce.research.tools.results import MOST_PASSAGES
from sayonce.research.tools.tool import Arguments, Tool, ToolError, taking, text_argument
from sayonce.research.web import Web
from sayonce.research.web.addresses import citable


def page_reader(web: Web, private: Sequence[str]) -> Tool:
    async def run(arguments: Arguments) -> list[Passage]:
        page = await web.fetch(text_argument(arguments, "url"))
        media_type, url = media_type_of(page.url, page.media_type), citable(page.url, private)
        name = urlsplit(url).hostname or "Web page"
        try:
            passages = await asyncio.to_thread(
                extract_passages, page.content, media_type, name, url
            )
        except UnreadableError as error:
            raise ToolError(f"The page cannot be read: {error}.") from None
        return passages[:MOST_PASSAGES]

    return Tool(
        "read_page",
        "Reads a web page or a PDF, and gives the parts that bear on the question.",
        taking("url", "An address from the question or from a search result"),
        run,
        "reader",
    )
