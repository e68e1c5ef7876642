"""tools list and tools serve."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayonce.cli.ask import Plugins, one_line
from sayonce.cli.options import AsJson
from sayonce.cli.output import printable
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.research.tools.tool import Kit, Tool

app = typer.Typer(help="List the research tools, or share your own.", no_args_is_help=True)


@app.command("list")
def list_tools(plugins: Plugins = None, as_json: AsJson = False) -> None:
    """List the tools that research can call, and those that wait for an allow."""
    import asyncio

    from sayonce.research.tools.settings import plugins_at
    from sayonce.research.tools.toolbox import open_tools
    from sayonce.settings import load_settings

    async def opened() -> "list[Kit]":
        async with open_tools(load_settings(), plugins=plugins_at(plugins or ())) as kits:
            return kits

    kits = asyncio.run(opened())
    if as_json:
        print(json.dumps([fields for kit in kits for fields in _fields(kit)], indent=2))
    else:
        print(printable("\n\n".join(map(_listing, kits))))


@app.command()
def serve(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Python files; by default, those in sayonce.toml.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8079,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, set SAYONCE_TOOLS_KEY.")
    ] = "127.0.0.1",
) -> None:
    """Share your functions over MCP, and as plug-ins. Ctrl-C stops it."""
    from sayonce.research.tools.settings import tool_settings
    from sayonce.settings import load_settings

    if not (shared := files or tool_settings(load_settings()).functions):
        raise SayonceError("There is nothing to serve. Name a file, or set functions in [tools].")
    from sayonce.research.tools.serving import serve_functions

    serve_functions(shared, host, port)


def _listing(kit: "Kit") -> str:
    heading = f"{kit.name} ({kit.origin}{', with its own agent' * kit.has_own_agent})"
    lines = [
        f"  {_signature(tool)}  {one_line(tool.description, 100)}".rstrip() for tool in kit.tools
    ]
    held = [f"  {_signature(tool)}  [not offered: name it in allow]" for tool in kit.withheld]
    return "\n".join([heading, *lines, *held])


def _signature(tool: "Tool") -> str:
    names = (name + "?" * (name not in tool.required) for name in tool.properties)
    return f"{tool.name}({', '.join(names)})"


def _fields(kit: "Kit") -> list[dict[str, Any]]:
    return [
        {
            "name": tool.name,
            "from": kit.name,
            "origin": kit.origin,
            "offered": offered,
            "description": tool.description,
            "parameters": tool.parameters,
        }
        for tools, offered in ((kit.tools, True), (kit.withheld, False))
        for tool in tools
    ]
