"""Does the checks' slow part on each section while the others are still being written."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sayonce.editing.claims import weighed
from sayonce.llm.desk import Desk
from sayonce.llm.together import meanwhile
from sayonce.text.document import Document


@asynccontextmanager
async def checking_ahead(desk: Desk) -> AsyncIterator[Callable[[str], None]]:
    """Gives a function that takes a section. Only caches are filled, so it may stop anywhere."""
    claims: asyncio.Queue[str] = asyncio.Queue()

    def take(markdown: str) -> None:
        sentences = [s.text for s in Document.parse(markdown, desk.brief.language).sentences]
        desk.embedder.embed(sentences)
        for sentence in sentences:
            claims.put_nowait(sentence)

    async def weigh() -> None:
        while desk.grounds:
            await weighed(desk.gateway, desk.grounds, await claims.get())

    async with meanwhile(weigh()):
        yield take
