"""Shares a user's functions over MCP, and as plug-ins laid out as BMTools lays them out."""

import logging
import os
import secrets
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastmcp import FastMCP
from mcp.types import ToolAnnotations

from sayonce.errors import SayonceError
from sayonce.research.tools.functions import FunctionFile, read_file
from sayonce.research.tools.manifests import MANIFEST
from sayonce.research.tools.plugin_app import described_app, plugin_app
from sayonce.research.tools.settings import read_secret

log = logging.getLogger(__name__)

KEY_VARIABLE = "SAYONCE_TOOLS_KEY"
_DESCRIPTIONS = (f"/{MANIFEST}", "/openapi.json")

Next = Callable[[Request], Awaitable[Response]]


def serve_functions(paths: Sequence[Path], host: str, port: int) -> None:
    key = read_secret(KEY_VARIABLE, "The server") if os.environ.get(KEY_VARIABLE) else ""
    if not key and not _is_loopback(host):
        raise SayonceError(f"Other machines could call your functions. Set {KEY_VARIABLE} first.")
    files = [read_file(path) for path in dict.fromkeys(paths)]
    app = build_app(files, key)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise SayonceError(f"Cannot listen on {host}:{port}: {cause}. Try another.") from error
    root = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    for file in files:
        log.info("Plug-in: %s/tools/%s/", root, file.name)
    log.info("MCP:     %s/mcp", root)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def build_app(files: Sequence[FunctionFile], key: str = "") -> FastAPI:
    _require_distinct("files", [file.name for file in files])
    _require_distinct("functions", [tool.name for file in files for tool in file.tools])
    title = files[0].title if len(files) == 1 else "sayonce tools"
    mcp = FastMCP(title, "\n\n".join(file.description for file in files).strip() or None)
    for tool in (tool for file in files for tool in file.tools):
        mcp.add_tool(tool.model_copy(update={"annotations": ToolAnnotations(read_only_hint=True)}))
    over_mcp = mcp.http_app("/mcp", stateless_http=True, json_response=True)

    app = described_app(title, "Tools that sayonce shares.", bool(key), over_mcp.lifespan)
    for path in ("/list", "/loaded"):
        app.get(path, name=path[1:])(lambda: {"tools": [file.name for file in files]})
    for file in files:
        app.mount(f"/tools/{file.name}", plugin_app(file, bool(key)))
    app.mount("/", over_mcp)

    @app.middleware("http")
    async def admit(request: Request, proceed: Next) -> Response:
        return _refusal(request, key) or await proceed(request)

    return app


def _refusal(request: Request, key: str) -> Response | None:
    if key:
        given = request.headers.get("authorization", "").encode()
        is_open = request.scope["path"].endswith(_DESCRIPTIONS)
        if not (is_open or secrets.compare_digest(given, f"Bearer {key}".encode())):
            return JSONResponse({"error": "Send the key."}, 401, {"WWW-Authenticate": "Bearer"})
    # A web page can aim the browser at loopback, or point its own name there.
    elif not _is_loopback(request.url.hostname or "") or _is_from_a_page(request):
        return JSONResponse({"error": "Only programs on this machine may call."}, 403)
    return None


def _is_from_a_page(request: Request) -> bool:
    return "origin" in request.headers or request.headers.get("sec-fetch-site", "none") != "none"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_distinct(kind: str, names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise SayonceError(f"Two {kind} are called {max(names, key=names.count)}. Rename one.")
