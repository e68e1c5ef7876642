"""The agent alone, on one question and for no article."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial

from sayonce.errors import SayonceError
from sayonce.llm.roles import open_gateway
from sayonce.research.agent.inquiry import Findings, investigate
from sayonce.research.agent.trail import Step
from sayonce.research.settings import access_for
from sayonce.research.sources.library import open_library
from sayonce.research.tools.settings import Plugin, tool_settings
from sayonce.research.tools.toolbox import open_tools
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder

_FROM_THE_LIBRARY = 8


async def answer(
    question: str,
    settings: Settings,
    language: str,
    sources: Sequence[str],
    plugins: Sequence[Plugin],
    watch: Callable[[Step], None],
) -> Findings:
    embedder, search = Embedder(language, settings.cache), None
    if sources:
        access = access_for(settings, own=True)
        library = await open_library(sources, access, embedder, settings.cache)
        if not (library.index.passages or plugins or tool_settings(settings).names_any):
            raise SayonceError("None of the sources could be read.")
        search = partial(library.search, count=_FROM_THE_LIBRARY)
    # A journal of its own each time, since a tool's answer may have changed since the last.
    jobs, job_id = Jobs.open(settings), f"ask-{secrets.token_hex(8)}"
    with jobs.holding(job_id):
        async with (
            open_tools(settings, language, search, plugins) as tools,
            open_gateway(jobs, job_id, settings.on(settings.models.plan), seed=0) as gateway,
        ):
            table = tool_settings(settings)
            return await investigate(gateway, embedder, tools, [question], table, watch=watch)
