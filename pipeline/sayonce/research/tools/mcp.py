"""Any MCP server: a command that is started, or an address."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, TextIO

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from mcp.types import Tool as ListedTool

from sayonce.domain.evidence import Passage
from sayonce.errors import SayonceError
from sayonce.research.tools.adapter import texts_of
from sayonce.research.tools.results import read_result
from sayonce.research.tools.settings import McpServer, read_secret
from sayonce.research.tools.tool import Arguments, Kind, Kit, Tool, ToolError
from sayonce.research.web.guard import masked


@asynccontextmanager
async def open_mcp(name: str, server: McpServer, seconds: float) -> AsyncIterator[Kit]:
    owner = f"The MCP server {name}"
    variables = [*filter(None, [server.key_variable]), *server.variables]
    secrets = {variable: read_secret(variable, owner) for variable in variables}
    async with AsyncExitStack() as stack:
        complaints = stack.enter_context(_scratch_file())
        session = _Session(_client(server, secrets, complaints, seconds), list(secrets.values()))
        try:
            await stack.enter_async_context(session.client)
            listed = await session.client.list_tools()
        except Exception as error:  # the SDK passes on whatever its transport raised
            complaints.seek(0)
            last_words = complaints.read().strip().rpartition("\n")[2]
            cause = session.masked(last_words or str(error) or type(error).__name__)
            raise SayonceError(
                f"{owner} did not start: {cause[:200].rstrip('.')}. Check [tools.mcp.{name}]."
            ) from None
        about = session.client.server_info
        title = (about and (about.title or about.name)) or name
        tools = tuple(session.tool(each, title) for each in listed)
        yield Kit(name, session.client.instructions or "", "MCP server", tools)


def _scratch_file() -> TextIO:
    """For the server's standard error, which is worth reading only if it fails to start."""
    return tempfile.TemporaryFile("w+", errors="replace")


def _client(
    server: McpServer, secrets: dict[str, str], complaints: TextIO, seconds: float
) -> Client[Any]:
    if server.url:
        # The SDK follows a redirect only within the server's origin, so the key stays there.
        key = secrets.get(server.key_variable or "")
        return Client(server.url, auth=key, init_timeout=seconds, timeout=seconds)
    # Beside these variables, the SDK passes on only PATH, HOME and the like.
    command, *arguments = server.command
    transport = StdioTransport(command, arguments, secrets, keep_alive=False, log_file=complaints)
    return Client(transport, init_timeout=seconds, timeout=seconds)


@dataclass(frozen=True)
class _Session:
    client: Client[Any]
    secrets: list[str]

    def tool(self, listed: ListedTool, title: str) -> Tool:
        async def run(arguments: Arguments) -> list[Passage]:
            try:
                result = await self.client.call_tool_mcp(listed.name, arguments)
            except Exception as error:
                raise ToolError(self.masked(str(error) or type(error).__name__)) from None
            texts = map(self.masked, texts_of(result.content, result.structured_content))
            if result.is_error:
                raise ToolError(" ".join(texts) or "The server reported an error.")
            return read_result(texts, title, listed.name, arguments)

        reads = listed.annotations and listed.annotations.read_only_hint
        kind: Kind = "read" if reads else "write"
        return Tool(listed.name, listed.description or "", listed.input_schema, run, kind)

    def masked(self, text: str) -> str:
        content = text.encode(errors="ignore")
        for secret in self.secrets:
            content = masked(content, secret)
        return content.decode()
