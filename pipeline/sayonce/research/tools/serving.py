"""Shares a user's functions over MCP, and as plug-ins laid out as BMTools lays them out."""

import inspect
import logging
import os
import secrets
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastmcp import FastMCP
from mcp.types import ToolAnnotations

from sayonce.errors import SayonceError
from sayonce.research.tools.functions import FunctionFile, read_file
from sayonce.research.tools.manifests import MANIFEST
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

    app = _described_app(title, "Tools that sayonce shares.", bool(key), over_mcp.lifespan)
    for path in ("/list", "/loaded"):
        app.get(path, name=path[1:])(lambda: {"tools": [file.name for file in files]})
    for file in files:
        app.mount(f"/tools/{file.name}", _plugin(file, bool(key)))
    app.mount("/", over_mcp)

    @app.middleware("http")
    async def admit(request: Request, proceed: Next) -> Response:
        return _refusal(request, key) or await proceed(request)

    return app


def _plugin(file: FunctionFile, keyed: bool) -> FastAPI:
    app = _described_app(file.title, file.description or file.title, keyed)
    for tool in file.tools:
        # BMTools' agent sends only GET, which has no body for a list or an object.
        simple = all(map(_fits_a_query, tool.parameters.get("properties", {}).values()))
        app.add_api_route(
            f"/{tool.name}",
            _with_errors_as_text(tool.fn),
            methods=["GET" if simple else "POST"],
            operation_id=tool.name,
            description=tool.description,
            response_model=None,
        )
    return app


def _described_app(title: str, purpose: str, keyed: bool, lifespan: Any = None) -> FastAPI:
    app = FastAPI(
        title=title, description=purpose, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    auth = {"type": "service_http", "authorization_type": "bearer"} if keyed else {"type": "none"}

    @app.get(f"/{MANIFEST}", include_in_schema=False)
    def manifest(request: Request) -> dict[str, Any]:
        spec = str(request.url.replace(query="")).removesuffix(MANIFEST) + "openapi.json"
        return {
            "schema_version": "v1",
            "name_for_human": title,
            "name_for_model": "_".join(title.lower().split()),
            "description_for_human": purpose,
            "description_for_model": purpose,
            "auth": auth,
            "api": {"type": "openapi", "url": spec},
            "logo_url": "",
            "contact_email": "",
            "legal_info_url": "",
        }

    return app


def _fits_a_query(schema: dict[str, Any]) -> bool:
    if "anyOf" in schema:
        return all(map(_fits_a_query, schema["anyOf"]))
    return schema.get("type") not in ("array", "object")


def _with_errors_as_text(function: Callable[..., Any]) -> Callable[..., Any]:
    """So that the caller's model can read what went wrong."""

    async def endpoint(**arguments: Any) -> Any:
        try:
            if inspect.iscoroutinefunction(function):
                return await function(**arguments)
            return await run_in_threadpool(function, **arguments)
        except Exception as error:
            return JSONResponse({"error": f"{type(error).__name__}: {error}"}, 400)

    endpoint.__signature__ = inspect.signature(function, eval_str=True)  # type: ignore[attr-defined]
    return endpoint


def _refusal(request: Request, key: str) -> Response | None:
    if key:
        given = request.headers.get("authorization", "").encode()
        is_open = request.url.path.endswith(_DESCRIPTIONS)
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
