"""FastMCP describes functions, OpenAPI operations and MCP tools alike. This makes them ours."""

import json
from collections.abc import Sequence

from fastmcp.tools import Tool as McpTool
from mcp.types import ContentBlock, EmbeddedResource, TextContent, TextResourceContents

from sayonce.domain.evidence import Passage
from sayonce.research.tools.results import read_result
from sayonce.research.tools.tool import Arguments, Kind, Tool


def adapted(tool: McpTool, title: str, name: str, kind: Kind = "read") -> Tool:
    async def run(arguments: Arguments) -> list[Passage]:
        result = await tool.run(arguments)
        texts = texts_of(result.content, result.structured_content)
        return read_result(texts, title, name, arguments)

    return Tool(name, tool.description or "", tool.parameters, run, kind)


def texts_of(content: Sequence[ContentBlock], structured: object) -> list[str]:
    """Pictures and sounds cannot be cited, and are left out."""
    parts = (block.resource if isinstance(block, EmbeddedResource) else block for block in content)
    texts = [part.text for part in parts if isinstance(part, TextContent | TextResourceContents)]
    return texts or ([json.dumps(structured)] if structured else [])
