"""Opens every tool that the settings name."""

import logging
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, redirect_stdout
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain, count

from sayonce.errors import SayonceError, unknown_name
from sayonce.research.tools.builtin import Search, built_in
from sayonce.research.tools.settings import Plugin, Provider, ToolSettings, tool_settings
from sayonce.research.tools.tool import Kit, Tool
from sayonce.settings import Settings

log = logging.getLogger(__name__)

_LONGEST_NAME = 60  # servers take 64 characters, and a number may follow


@asynccontextmanager
async def open_tools(
    settings: Settings,
    language: str = "en",
    library: Search | None = None,
    plugins: Sequence[Plugin] = (),
) -> AsyncIterator[list[Kit]]:
    """`plugins` come beside those in the settings."""
    table = tool_settings(settings)
    async with AsyncExitStack() as stack:
        kits = [await built_in(table, language, library, stack)]
        if table.functions or table.mcp or table.plugins or plugins:
            kits += await _users_own(table, plugins, stack)
        yield _with_distinct_names(kits)


async def _users_own(
    table: ToolSettings, unnamed: Sequence[Plugin], stack: AsyncExitStack
) -> list[Kit]:
    # Imported here, since FastMCP takes a second.
    from sayonce.research.tools.functions import read_file
    from sayonce.research.tools.mcp import open_mcp
    from sayonce.research.tools.plugins import open_plugin

    logging.getLogger("fastmcp").setLevel(logging.CRITICAL)  # what it logs, it also raises
    if table.functions:
        stack.enter_context(redirect_stdout(sys.stderr))  # a print() must not spoil --json
    kits = [read_file(file).kit for file in dict.fromkeys(table.functions)]
    for name, server in table.mcp.items():
        kit = await stack.enter_async_context(open_mcp(name, server, table.timeout))
        kits += _permitted([kit], server, f"tools.mcp.{name}")
    for name, plugin in [*table.plugins.items(), *(("", plugin) for plugin in unnamed)]:
        found = await stack.enter_async_context(open_plugin(name, plugin, table))
        kits += _permitted(found, plugin, f"tools.plugins.{name or 'NAME'}")
    return kits


def _permitted(kits: list[Kit], provider: Provider, table: str) -> list[Kit]:
    """The kits, with what is neither a read nor allowed held back."""
    names = [tool.name for kit in kits for tool in kit.tools]
    for pattern in provider.allow:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise SayonceError(f"Bad allow in [{table}]: {unknown_name('tool', pattern, names)}")

    def is_offered(tool: Tool) -> bool:
        return tool.kind != "write" or any(fnmatchcase(tool.name, p) for p in provider.allow)

    if not any(is_offered(tool) for kit in kits for tool in kit.tools):
        log.warning(
            "No tool of %s is marked as a read. Name those to use in allow, under [%s].",
            " or ".join(kit.name for kit in kits) or "the plug-in",
            table,
        )
    return [
        replace(
            kit,
            tools=tuple(tool for tool in kit.tools if is_offered(tool)),
            withheld=tuple(tool for tool in kit.tools if not is_offered(tool)),
        )
        for kit in kits
    ]


def _with_distinct_names(kits: list[Kit]) -> list[Kit]:
    """Names that every server accepts. One that is taken gets its kit's name before it."""
    taken: set[str] = set()

    def claim(name: str, owner: str) -> str:
        numbered = (f"{_tidy(name)}_{number}" for number in count(2))
        choices = chain([_tidy(name), _tidy(f"{owner}_{name}")], numbered)
        taken.add(free := next(choice for choice in choices if choice not in taken))
        return free

    return [
        replace(
            kit,
            name=claim(kit.name, "the") if kit.has_own_agent else kit.name,
            tools=tuple(replace(tool, name=claim(tool.name, kit.name)) for tool in kit.tools),
        )
        for kit in kits
    ]


def _tidy(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:_LONGEST_NAME]
