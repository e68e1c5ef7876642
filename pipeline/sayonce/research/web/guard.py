"""The transport under every fetch. Each request passes it, and so each redirect does."""

import asyncio
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, quote_plus

import httpx2

from sayonce.errors import SayonceError
from sayonce.research.web.addresses import host_of, is_among, is_public

_SHORTEST_MASKED_KEY = 8  # a shorter one may well be a word of the page


class FetchError(SayonceError):
    """An address was refused, or gave nothing that can be used."""


@dataclass(frozen=True)
class Key:
    """A secret that travels only to the scheme, host and port of `url`."""

    url: str
    secret: str = field(repr=False)
    name: str = "Authorization"
    prefix: str = "Bearer "
    place: Literal["header", "query"] = "header"


class GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, allowed: Iterable[str], key: Key | None, limit: int, seconds: float) -> None:
        self._allowed = [host_of(host) for host in allowed]
        self._key = key
        self._limit = limit
        self._seconds = seconds
        # The pool knows connections by address. Kept open, one would serve a second name
        # on the strength of the first one's certificate.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = httpx2.AsyncHTTPTransport(limits=limits)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if url.scheme not in ("http", "https") or not url.host:
            raise FetchError("Only http:// and https:// addresses can be fetched.")
        host = url.netloc.decode()
        try:
            async with asyncio.timeout(self._seconds):
                response = await self._send(request, await self._addresses(url))
                return await self._whole(response, host)
        except TimeoutError:
            raise FetchError(f"{host} did not answer within {self._seconds:g} s.") from None
        except (httpx2.RequestError, OSError, ValueError) as error:
            cause = self._masked(str(error).encode()).decode() or type(error).__name__
            raise FetchError(f"Cannot fetch from {host}: {cause.rstrip('.')}.") from None

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _addresses(self, url: httpx2.URL) -> list[str]:
        addresses = await resolve(url.raw_host.decode())
        if not (all(map(is_public, addresses)) or is_among(str(url), self._allowed)):
            raise FetchError(
                f"{url.netloc.decode()} is a private address. To allow it, "
                "list it in allow_hosts under [tools] in sayonce.toml."
            )
        return addresses

    async def _send(self, request: httpx2.Request, addresses: list[str]) -> httpx2.Response:
        """Connects to an address that was checked, since a second look-up could give another."""
        url, headers = request.url, request.headers.copy()
        if (key := self._key) and url.origin == httpx2.URL(key.url).origin:
            if key.place == "query":
                url = url.copy_set_param(key.name, key.secret)
            else:
                headers[key.name] = key.prefix + key.secret
        pinned = httpx2.Request(
            request.method,
            url.copy_with(host=addresses[0]),
            headers=headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": url.raw_host.decode()},
        )
        try:
            return await self._transport.handle_async_request(pinned)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            if len(addresses) == 1:
                raise
        return await self._send(request, addresses[1:])

    async def _whole(self, response: httpx2.Response, host: str) -> httpx2.Response:
        """Reads the body, and counts it as it is unpacked."""
        too_large = FetchError(f"{host} sent more than the limit of {self._limit / 2**20:g} MB.")
        body = bytearray()
        try:
            if int(response.headers.get("content-length", 0)) > self._limit:
                raise too_large
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > self._limit:
                    raise too_large
        finally:
            await response.aclose()
        spent = (b"content-encoding", b"content-length", b"transfer-encoding")
        # Masked in the headers too, or a redirect that keeps the query would carry a key away.
        headers = [(n, self._masked(v)) for n, v in response.headers.raw if n.lower() not in spent]
        content = self._masked(bytes(body))
        return httpx2.Response(response.status_code, headers=headers, content=content)

    def _masked(self, content: bytes) -> bytes:
        return masked(content, self._key.secret) if self._key else content


def masked(content: bytes, secret: str) -> bytes:
    """Services quote a key back, in errors above all."""
    if len(secret) >= _SHORTEST_MASKED_KEY:
        for spelling in (secret, quote_plus(secret), quote(secret), secret.replace("/", r"\/")):
            content = content.replace(spelling.encode(), b"[key]")
    return content


async def resolve(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))
