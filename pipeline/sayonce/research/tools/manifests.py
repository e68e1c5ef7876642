"""Finds the OpenAPI descriptions behind a plug-in's address."""

import json
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import yaml

from sayonce.research.web import FetchError, Web

MANIFEST = ".well-known/ai-plugin.json"
_BMTOOLS_ROOT = {"/", "/list", "/loaded"}


@dataclass(frozen=True)
class Description:
    url: str
    spec: dict[str, Any]
    manifest: dict[str, Any] = field(default_factory=dict)
    mount: str = ""
    """Its name among the tools of a BMTools server."""

    @property
    def title(self) -> str:
        return str(self.manifest.get("name_for_human") or self.spec["info"]["title"])

    @property
    def purpose(self) -> str:
        said = self.manifest.get("description_for_model") or self.spec["info"].get("description")
        return str(said or self.title)

    @property
    def server(self) -> str:
        """A relative address starts from the description's own."""
        server = (self.spec.get("servers") or [{"url": "/"}])[0]
        url = str(server["url"])
        for name, variable in (server.get("variables") or {}).items():
            url = url.replace(f"{{{name}}}", str(variable["default"]))
        return urljoin(self.url, url)


async def find_descriptions(web: Web, url: str) -> list[Description]:
    """`url` leads to a manifest, a description, the folder above one, or a BMTools server."""
    description = await _find(web, url)
    paths = set(description.spec.get("paths") or ())
    if not ("/list" in paths and "/loaded" in paths and paths <= _BMTOOLS_ROOT):
        return [description]
    root = description.server.rstrip("/")
    mounts = sorted((await _document(web, f"{root}/loaded"))[1]["tools"])
    return [await _find(web, f"{root}/tools/{quote(mount)}/", mount) for mount in mounts]


async def _find(web: Web, url: str, mount: str = "") -> Description:
    folder = url.rstrip("/")
    is_file = urlsplit(url).path.endswith((".json", ".yaml", ".yml"))
    places = [url] if is_file else [f"{folder}/{MANIFEST}", f"{folder}/openapi.json", url]
    failures = []
    for place in places:
        try:
            found, document = await _document(web, place)
            break
        except FetchError as error:
            failures.append(error)
    else:
        raise failures[0]
    manifest = {}
    if "api" in document:
        manifest = document
        found, document = await _document(web, urljoin(found, manifest["api"]["url"]))
    if not str(document.get("openapi")).startswith("3."):
        raise FetchError("It is not described in OpenAPI 3.")
    return Description(found, document, manifest, mount)


async def _document(web: Web, url: str) -> tuple[str, dict[str, Any]]:
    page = await web.fetch(url)
    try:
        document = json.loads(page.content)
    except (ValueError, RecursionError):
        document = _from_yaml(page.content)
    if not (isinstance(document, dict) and {"api", "openapi", "swagger", "tools"} & set(document)):
        raise FetchError("It has neither a plug-in's manifest nor an OpenAPI description.")
    return page.url, document


def _from_yaml(content: bytes) -> Any:
    """As JSON would have it, with status codes and dates as text."""
    try:
        pieces = json.JSONEncoder(default=str).iterencode(yaml.safe_load(content))
        # Aliases can blow a few lines up to gigabytes. Cut short, the JSON does not load.
        return json.loads("".join(islice(pieces, 20 * len(content))))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        return None
