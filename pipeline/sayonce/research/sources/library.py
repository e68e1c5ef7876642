"""Reads a brief's sources into one index. A source that cannot be read stops no other."""

import asyncio
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sayonce.domain.evidence import Passage, Source
from sayonce.errors import SayonceError
from sayonce.llm.together import together
from sayonce.research.sources.extraction import media_type_of
from sayonce.research.sources.formats import MEDIA_TYPES, UnreadableError
from sayonce.research.sources.listing import Access, File, list_sources
from sayonce.research.sources.shelf import Shelf
from sayonce.text.meaning import Embedder
from sayonce.text.retrieval import RELEVANT, Index
from sayonce.text.words import capitalised

log = logging.getLogger(__name__)

_AT_ONCE = 8
_LOOKED_UP = 8
_FAULTS_NAMED = 3
_CREDENTIALS = r"(?<=//)[^/?#]*@"


@dataclass(frozen=True)
class Library:
    index: Index
    sources: tuple[Source, ...]
    origins: dict[Passage, int]
    """For each passage, the place in `sources` of the first that holds it."""
    shelf: Shelf

    async def indexed(self) -> None:
        """Other work can go on beside this. It must end before `search` or `index` is used."""
        await self.shelf.fill()

    def search(self, query: str, count: int) -> list[Passage]:
        return self.index.search(query, count, RELEVANT)

    async def look_up(self, query: str) -> list[Passage]:
        """The agent's search, which waits for the index."""
        await self.indexed()
        return self.search(query, _LOOKED_UP)

    def require_passages(self) -> None:
        if not self.index.passages:
            faults = "; ".join(
                f"{source.name}: {source.fault.rstrip('.')}"
                for source in self.sources[:_FAULTS_NAMED]
            )
            raise SayonceError(
                "None of the sources could be read "
                f"({faults or 'there is no Markdown, text, HTML, PDF or DOCX file'})."
            )


async def open_library(
    sources: Sequence[str], access: Access, embedder: Embedder, cache: Path
) -> Library:
    library = await read_library(sources, access, embedder, cache)
    await library.indexed()
    return library


async def read_library(
    sources: Sequence[str], access: Access, embedder: Embedder, cache: Path
) -> Library:
    """With its passages and its faults known, but not yet `indexed`."""
    shelf, slots = Shelf(cache, embedder), asyncio.Semaphore(_AT_ONCE)

    async def read(source: File | str) -> tuple[Source, list[Passage]]:
        name = source.name if isinstance(source, File) else _without_secrets(source)
        name = name.encode(errors="replace").decode()  # a file's name may be any bytes
        try:
            async with slots:
                if isinstance(source, File):
                    await asyncio.sleep(0)  # so that Ctrl-C need not wait for a whole folder
                    passages = _read_file(source.path, name, access, shelf)
                else:
                    passages = await _read_url(source, access, shelf)
        except UnreadableError as error:
            log.warning("Left out the source %s: %s", name, error)
            return Source(name=name, fault=str(error)), []
        return Source(name=name, passages=len(passages)), passages

    results = await together(map(read, list_sources(sources, access)))
    origins: dict[Passage, int] = {}
    for number, (_, passages) in enumerate(results):
        for passage in passages:
            origins.setdefault(passage, number)
    return Library(Index(list(origins), embedder), tuple(s for s, _ in results), origins, shelf)


def _read_file(path: Path, name: str, access: Access, shelf: Shelf) -> list[Passage]:
    if not access.permits(path):
        raise UnreadableError("it links to a file outside the folder that the service reads")
    try:
        if not path.is_file():  # a pipe or a device might never end
            raise UnreadableError("it is not an ordinary file")
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from error
    title = _title_of(name)
    return shelf.passages(data, MEDIA_TYPES.get(path.suffix.lower() or ".txt", ""), title or name)


async def _read_url(url: str, access: Access, shelf: Shelf) -> list[Passage]:
    from sayonce.research.web import FetchError, Web
    from sayonce.research.web.addresses import citable

    try:
        async with Web([*access.hosts, url] if access.anywhere else access.hosts) as web:
            page = await web.fetch(url)
    except (FetchError, ValueError) as error:
        raise UnreadableError(str(error)) from error
    media_type = media_type_of(page.url, page.media_type)
    address = citable(re.sub(_CREDENTIALS, "", url, count=1), access.hosts)
    title = _title_of(unquote(urlsplit(url).path)) or urlsplit(address).hostname or "Web page"
    return shelf.passages(page.content, media_type, title, address)


def _title_of(path: str) -> str:
    return capitalised(re.sub(r"[\s_-]+", " ", Path(path).stem).strip())


def _without_secrets(url: str) -> str:
    """A password, or the query of a signed link, must reach neither the log nor the report."""
    return re.sub(_CREDENTIALS, "", url, count=1).partition("?")[0]
