"""A scripted model that uses tools, and short ways to set tools up and call them."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

from sayonce.research.tools.toolbox import open_tools
from sayonce.settings import load_settings
from scripted import Response

HARBOUR = '''
    """The harbour office's records."""
    from pathlib import Path

    TITLE = "Harbour office"

    def tide_height(port: str) -> dict:
        """The height of high tide at a port."""
        print("Looking it up")
        with Path("calls.log").open("a") as log:
            log.write(port + "\\n")
        if port not in ("Dover", "Calais"):
            raise ValueError("The ports are Dover and Calais")
        return {"high_tide_metres": 6.4 if port == "Dover" else 7.1}
'''
APIARY = '''
    import os
    from fastmcp import FastMCP

    server = FastMCP("Apiary register")

    @server.tool(annotations={"readOnlyHint": True})
    def honey_yield(year: int) -> str:
        """The honey that a rooftop hive gave in a year."""
        if year < 2000:
            raise ValueError("The register begins in 2000")
        return f"In {year} the average rooftop hive gave 23 kilograms of honey."

    @server.tool(annotations={"readOnlyHint": True})
    def variables() -> str:
        """What the server was given."""
        return f"{os.environ.get('APIARY_KEY')} and {os.environ.get('UNRELATED_KEY')}"

    @server.tool
    def remove_hive(name: str) -> str:
        """Strikes a hive from the register."""
        return "Removed."

    server.run()
'''


def save(name, text):
    Path(name).write_text(textwrap.dedent(text), "utf-8")


def configure(text):
    save("sayonce.toml", "[tools]\n" + textwrap.dedent(text))


def apiary_table():
    save("apiary.py", APIARY)
    return f"\n[tools.mcp.apiary]\ncommand = {json.dumps([sys.executable, 'apiary.py'])}\n"


def with_tools(work, **how):
    """Runs `work` on the tools of sayonce.toml, by name."""

    async def run():
        async with open_tools(load_settings(), **how) as kits:
            return await work({tool.name: tool for kit in kits for tool in kit.tools})

    return asyncio.run(run())


def call(name, /, **arguments):
    return with_tools(lambda tools: tools[name].run(arguments))


def calling(*calls, thought=None):
    """A native reply. Each call is a name and its arguments."""
    sent = [
        {
            "id": f"call_{name}_{number}",
            "type": "function",
            "function": {
                "name": name,
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
            },
        }
        for number, (name, arguments) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": thought, "tool_calls": sent}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
    return Response(200, {"choices": [choice]})


def goal_of(asked):
    return re.search(r"^Question: (.*)", asked.body["messages"][1]["content"], re.MULTILINE)[1]


def offered(asked):
    return [tool["function"]["name"] for tool in asked.body.get("tools", ())]


def play(server, moves):
    """Has the model make these moves in turn, and repeat the last. A dict has a list a goal."""

    def move(asked):
        own = moves[goal_of(asked)] if isinstance(moves, dict) else moves
        made = sum(message["role"] == "assistant" for message in asked.body["messages"])
        return own[min(made, len(own) - 1)]

    server.on("agent_goal", move)
    server.on("agent_observation", move)
    server.on("agent_gaps", "NONE")


@contextmanager
def serving(*files, **how):
    """A real `sayonce tools serve`. Gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "sayonce", "tools", "serve", *files, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **how) as process:
        try:
            assert any(line.startswith("MCP:") for line in process.stderr)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
