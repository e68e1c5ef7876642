"""The tools that come with sayonce. One that uses the network is on only when it is named."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack

from sayonce.domain.evidence import Passage
from sayonce.research.tools.arxiv import arxiv
from sayonce.research.tools.calculator import CALCULATOR
from sayonce.research.tools.reader import page_reader
from sayonce.research.tools.settings import Builtin, ToolSettings, read_secret
from sayonce.research.tools.tool import LIBRARY, Arguments, Kit, Tool, taking, text_argument
from sayonce.research.tools.web_search import brave, brave_key, searxng
from sayonce.research.tools.wikipedia import wikipedia, wikipedia_api
from sayonce.research.web import Key, Web

Search = Callable[[str], Awaitable[Sequence[Passage]]]


async def built_in(
    settings: ToolSettings, language: str, library: Search | None, stack: AsyncExitStack
) -> Kit:
    async def connect(own: str | None = None, key: Key | None = None) -> Web:
        """Each tool has its own client, so that a private SearXNG is not open to the reader."""
        allowed = [*settings.allow_hosts, *filter(None, [own])]
        web = Web(allowed, key, seconds=settings.timeout, contact=settings.contact)
        return await stack.enter_async_context(web)

    async def named(name: Builtin) -> Tool:
        match name:
            case "read_page":
                return page_reader(await connect(), settings.allow_hosts)
            case "wikipedia":
                own = settings.wikipedia_url
                return wikipedia(await connect(own), own or wikipedia_api(language))
            case "arxiv":
                return arxiv(await connect())
            case "searxng":
                return searxng(await connect(settings.searxng_url), str(settings.searxng_url))
            case "brave":
                key = brave_key(read_secret("BRAVE_API_KEY", "Brave Search"))
                return brave(await connect(key=key))

    tools = [_sources(library)] if library else []
    tools += [await named(name) for name in dict.fromkeys(settings.use)]
    return Kit("sayonce", "", "built in", (*tools, CALCULATOR))


def _sources(library: Search) -> Tool:
    async def run(arguments: Arguments) -> Sequence[Passage]:
        return await library(text_argument(arguments, "query"))

    description = "Searches the documents that the user supplied. Try these first."
    return Tool(LIBRARY, description, taking("query", "What to look for"), run, "search")
