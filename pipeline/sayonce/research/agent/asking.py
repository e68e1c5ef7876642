"""Sets the agent to work with the user's tools: for an article, or on one question."""

import secrets
from collections.abc import Callable, Sequence

from sayonce.llm.gateway import Gateway
from sayonce.llm.roles import open_gateway
from sayonce.research.agent.inquiry import Findings, investigate
from sayonce.research.agent.trail import Step
from sayonce.research.settings import access_for
from sayonce.research.sources.library import Library, open_library
from sayonce.research.tools.settings import Plugin, tool_settings
from sayonce.research.tools.toolbox import open_tools
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder


async def consult(
    gateway: Gateway,
    embedder: Embedder,
    settings: Settings,
    library: Library,
    questions: Sequence[str],
    language: str,
    topic: str = "",
    plugins: Sequence[Plugin] = (),
    watch: Callable[[Step], None] = lambda step: None,
) -> Findings:
    search = library.look_up if library.index.passages else None
    async with open_tools(settings, language, search, plugins) as tools:
        table = tool_settings(settings)
        return await investigate(gateway, embedder, tools, questions, table, topic, watch)


async def answer(
    question: str,
    settings: Settings,
    language: str,
    sources: Sequence[str],
    plugins: Sequence[Plugin],
    watch: Callable[[Step], None],
) -> Findings:
    embedder = Embedder(language, settings.cache)
    library = await open_library(sources, access_for(settings, own=True), embedder, settings.cache)
    if sources and not (plugins or tool_settings(settings).names_any):
        library.require_passages()
    # A journal of its own each time, since a tool's answer may have changed since the last.
    jobs, job_id = Jobs.open(settings), f"ask-{secrets.token_hex(8)}"
    with jobs.holding(job_id):
        async with open_gateway(jobs, job_id, settings.on(settings.models.plan), seed=0) as gateway:
            return await consult(
                gateway, embedder, settings, library, [question], language, "", plugins, watch
            )
