"""Any OpenAPI service, or ChatGPT-style plug-in as BMTools serves them."""

import base64
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from fastmcp.server.providers.openapi import OpenAPIProvider
from fastmcp.utilities.openapi import HTTPRoute

from sayonce.errors import SayonceError
from sayonce.research.tools.adapter import adapted
from sayonce.research.tools.manifests import Description, find_descriptions
from sayonce.research.tools.settings import Plugin, ToolSettings, read_secret
from sayonce.research.tools.tool import Kind, Kit, Tool
from sayonce.research.web import FetchError, Key, Web

_READS = ("GET", "HEAD")


@asynccontextmanager
async def open_plugin(
    name: str, plugin: Plugin, settings: ToolSettings
) -> AsyncIterator[list[Kit]]:
    """The operator named its host, so that may be private. Any other that it names may not."""
    owner = f"The plug-in {name or urlsplit(plugin.url).netloc}"
    home = plugin.server or plugin.url
    key = Key(home, read_secret(plugin.key_variable, owner)) if plugin.key_variable else None
    allowed = [*settings.allow_hosts, plugin.url, home]
    async with AsyncExitStack() as stack:

        async def connect(key: Key | None) -> Web:
            web = Web(allowed, key, seconds=settings.timeout, contact=settings.contact)
            return await stack.enter_async_context(web)

        kits = []
        try:
            for description in await find_descriptions(await connect(key), plugin.url):
                web = await connect(key and _placed(key, description))
                web.http.base_url = plugin.server or description.server
                tools = await _operations(description, web)
                called = description.mount or name or description.title
                kits.append(Kit(called, description.purpose, "plug-in", tools))
        except FetchError as error:
            raise SayonceError(f"{owner} cannot be used. {error}") from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise SayonceError(f"{owner} has a faulty description: {cause}.") from None
        yield kits


def _placed(key: Key, description: Description) -> Key:
    """The key, sent in the way that the service asks for."""
    schemes = (description.spec.get("components") or {}).get("securitySchemes") or {}
    scheme: dict[str, Any] = next(iter(schemes.values()), {})
    if scheme.get("type") == "apiKey":
        if scheme["in"] == "cookie":
            return replace(key, name="Cookie", prefix=f"{scheme['name']}=")
        return replace(key, name=scheme["name"], prefix="", place=scheme["in"])
    in_manifest = (description.manifest.get("auth") or {}).get("authorization_type")
    if str(scheme.get("scheme") or in_manifest).lower() != "basic":
        return key
    login = base64.b64encode(key.secret.encode()).decode() if ":" in key.secret else key.secret
    return replace(key, secret=login, prefix="Basic ")


async def _operations(description: Description, web: Web) -> tuple[Tool, ...]:
    routes: dict[str, HTTPRoute] = {}

    def note(route: HTTPRoute, tool: Any) -> None:
        routes[tool.name] = route

    provider = OpenAPIProvider(
        description.spec,
        web.http,
        mcp_component_fn=note,
        validate_output=False,
        forward_client_headers=False,
    )
    tools = []
    for operation in await provider.list_tools():
        route = routes[operation.name]
        kind: Kind = "read" if route.method in _READS else "write"
        name = _plain_name(operation.name, route)
        tools.append(adapted(operation, description.title, name, kind))
    return tuple(tools)


def _plain_name(name: str, route: HTTPRoute) -> str:
    """FastAPI names an operation for its function, path and method: get_tide_get_tide_get."""
    suffix = re.sub(r"\W", "_", route.path) + f"_{route.method.lower()}"
    given = route.operation_id or ""
    return given.removesuffix(suffix) if given.endswith(suffix) and given != suffix else name
