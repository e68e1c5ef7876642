"""The pages that a sitemap lists. It gives no titles, so the words of each slug stand in."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

import httpx

from sayonce.errors import SayonceError
from sayonce.publishing.api import client_for
from sayonce.publishing.destination import Page

_MAX_BYTES = 50 * 1024 * 1024  # the protocol's own limit
_MOST_SITEMAPS = 50
_LISTINGS = re.compile(r"/(?:tags?|categor(?:y|ies)|authors?|page)/", re.IGNORECASE)


class Sitemap:
    """An address or a file. No request carries credentials, or leaves the sitemap's own host."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._host = urlsplit(source).netloc if _is_web(source) else None

    def pages(self) -> Iterator[Page]:
        queue = [self._source]
        for source in queue:
            if len(queue) > _MOST_SITEMAPS:
                raise SayonceError(
                    f"{self._source} lists over {_MOST_SITEMAPS} sitemaps. Name that of the posts."
                )
            root = self._parse(source)
            listed = [(entry.findtext("{*}loc") or "").strip() for entry in root]
            listed = [address for address in listed if self._is_own(address)]
            if not root.tag.endswith("sitemapindex"):
                yield from (_page(address) for address in listed if not _LISTINGS.search(address))
            elif self._host:
                queue += [address for address in listed if address not in queue]
            else:
                raise SayonceError(f"{source} only lists other sitemaps. Give its address instead.")

    def confirms(self, page: Page) -> bool:
        """A sitemap is often behind. One in a file is taken at its word."""
        if not self._host:
            return True
        try:
            with client_for(page.address) as http, http.stream("GET", page.address) as response:
                return response.status_code == httpx.codes.OK
        except (httpx.HTTPError, httpx.InvalidURL):
            return False

    def _is_own(self, address: str) -> bool:
        return _is_web(address) and self._host in (None, urlsplit(address).netloc)

    def _parse(self, source: str) -> ElementTree.Element:
        try:
            content = _download(source) if self._host else _read(Path(source).expanduser())
            if content.startswith(b"\x1f\x8b"):
                content = zlib.decompressobj(31).decompress(content, _MAX_BYTES + 1)
            if len(content) > _MAX_BYTES:
                raise ValueError("it is over 50 MB")
            root = ElementTree.fromstring(content.lstrip())
            if not root.tag.endswith(("urlset", "sitemapindex")):
                raise ValueError("it is no sitemap")
        except (OSError, ValueError, zlib.error, ElementTree.ParseError, httpx.HTTPError) as error:
            raise SayonceError(
                f"Cannot read the sitemap {source}: {error}. Correct the target's `sitemap`."
            ) from None
        return root


def _is_web(address: str) -> bool:
    return re.fullmatch(r"https?://[\w.:\[\]-]+(?:/\S*)?", address) is not None


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_MAX_BYTES + 1)


def _download(address: str) -> bytes:
    content = bytearray()
    with client_for(address) as http, http.stream("GET", address) as response:
        if not response.is_success:
            moved = f", to {response.headers['location']}" if response.has_redirect_location else ""
            raise ValueError(f"the answer is {response.status_code}{moved}")
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > _MAX_BYTES:
                break
    return bytes(content)


def _page(address: str) -> Page:
    path = PurePosixPath(unquote(urlsplit(address).path))
    slug = path.parent.name if path.stem == "index" else path.stem
    address = quote(address, safe="%/:?#[]@!$&*+,;=~")  # no brace may reach a template
    return Page(address, " ".join(re.split(r"[-_]+", slug)), slug)
