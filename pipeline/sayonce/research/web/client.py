"""An HTTP client that keeps off private addresses, and within a size and a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import httpx2

from sayonce.research.web.guard import FetchError, GuardedTransport, Key

MAX_BYTES = 50 * 2**20
SECONDS = 60
_REDIRECTS = 8
_DOCUMENTS = (b"%PDF-", b"PK\3\4")  # some servers call every file text


@dataclass(frozen=True)
class Page:
    url: str
    """Where the redirects ended, without a user name or password."""
    media_type: str
    """As in "text/html", or empty."""
    content: bytes
    """In UTF-8, if it is text whose charset the server names."""


class Web:
    """`allowed` names the private hosts that may be reached, each as a host, host:port or URL."""

    def __init__(
        self,
        allowed: Iterable[str] = (),
        key: Key | None = None,
        limit: int = MAX_BYTES,
        seconds: float = SECONDS,
        contact: str = "",
    ) -> None:
        self.http = httpx2.AsyncClient(
            transport=GuardedTransport(allowed, key, limit, seconds),
            headers={"User-Agent": f"sayonce ({contact or 'research for an article'})"},
            timeout=httpx2.Timeout(None, connect=10),
            follow_redirects=True,
            max_redirects=_REDIRECTS,
            trust_env=False,  # a proxy would look the name up again
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.http.aclose()

    async def get(self, url: str, query: Mapping[str, str | int] | None = None) -> httpx2.Response:
        """The response, whatever its status."""
        try:
            return await self.http.get(url, params=query)
        except httpx2.TooManyRedirects:
            raise FetchError(f"The address redirects more than {_REDIRECTS} times.") from None
        except (httpx2.InvalidURL, httpx2.RequestError, ValueError) as error:
            raise FetchError(f"The address is not valid: {str(error).rstrip('.')}.") from None

    async def fetch(self, url: str) -> Page:
        response = successful(await self.get(url))
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        is_text = media_type.startswith("text/") and not response.content.startswith(_DOCUMENTS)
        charset = response.charset_encoding
        if charset == "iso-8859-1":  # browsers read it so, and pages count on that for their €
            response.encoding = "cp1252"
        content = response.text.encode() if is_text and charset else response.content
        return Page(str(response.url.copy_with(userinfo=b"")), media_type, content)


def successful(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        status = f"{response.status_code} {response.reason_phrase}".strip()
        raise FetchError(f"{response.url.netloc.decode()} answered {status}.")
    return response
