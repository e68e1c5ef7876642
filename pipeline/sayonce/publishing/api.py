"""Talks to a site. Its credentials go to its own address, and nowhere else."""

import ipaddress
import os
from collections.abc import Callable
from typing import Any

import httpx
from pydantic import field_validator

from sayonce.errors import SayonceError
from sayonce.publishing.destination import InterruptionError, Target

_TIMEOUT = httpx.Timeout(120, connect=15)  # longer than PHP lets a request run
_BUSY = (408, 429, 502, 503, 504, 520, 522, 524)  # the last three are Cloudflare's


class WebTarget(Target):
    url: str

    @field_validator("url")
    @classmethod
    def _keep_credentials_safe(cls, typed: str) -> str:
        url = read_url(typed)
        if url.scheme == "http" and not is_loopback(url):
            raise ValueError("plain http would show the credentials to others; use https")
        return str(url).rstrip("/")


class RefusalError(SayonceError):
    def __init__(self, message: str, status: int, reply: Any) -> None:
        super().__init__(message)
        self.status = status
        self.reply = reply


def read_url(typed: str) -> httpx.URL:
    try:
        url = httpx.URL(typed.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("give the site's address, as in https://example.com")
    if url.userinfo or url.query or url.fragment:
        raise ValueError("give the site's address alone, with no password, ? or #")
    return url


def is_loopback(url: httpx.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def secret(variable: str, setting: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    # What was typed for the variable's name may be the secret itself.
    named = variable if variable.isidentifier() and variable.isupper() else "the variable"
    raise SayonceError(f"Set {named}, which the target's `{setting}` names, in the environment.")


def client_for(url: str) -> httpx.Client:
    """It follows no redirect, and keeps what is meant for this machine from any proxy."""
    direct = httpx.HTTPTransport() if is_loopback(httpx.URL(url)) else None
    return httpx.Client(timeout=_TIMEOUT, headers={"User-Agent": "sayonce"}, transport=direct)


class Api:
    def __init__(
        self, site: str, authorization: Callable[[], str], cause_of: Callable[[int, Any], str]
    ) -> None:
        """`cause_of` puts a refusal's status and JSON into words."""
        self._site = site
        self._authorization = authorization
        self._cause_of = cause_of
        self._http = client_for(site)

    def json(self, method: str, path: str, **request: Any) -> Any:
        headers = request.pop("headers", {}) | {
            "Authorization": self._authorization(),
            "Accept": "application/json",
            "Cache-Control": "no-cache",
        }
        response = self.send(method, self._site + path, headers=headers, **request)
        if response.is_redirect:
            elsewhere = response.headers.get("location", "").partition("?")[0]
            raise SayonceError(
                f"{self._site} redirects to {elsewhere}, and credentials do not follow. "
                "If the site has moved, change the target's url."
            )
        status = response.status_code
        try:
            reply = response.json()
        except ValueError:
            advice = "Check the target's url, and any firewall or plugin that guards the site."
            if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                advice = "Use smaller images, or raise the server's limit on uploads."
            raise SayonceError(f"{self._site} answered {status}, with no JSON. {advice}") from None
        if not response.is_success:
            cause = self._cause_of(status, reply)
            raise RefusalError(f"{self._site} answered {status}: {cause}", status, reply)
        return reply

    def send(self, method: str, url: str, **request: Any) -> httpx.Response:
        """With no credentials but those in `request`."""
        try:
            response = self._http.request(method, url, **request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            advice = "Check the target's url."
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                advice += " To trust an authority of your own, name its file in SSL_CERT_FILE."
            raise SayonceError(f"Cannot reach {self._site}: {error}. {advice}") from None
        except httpx.RequestError as error:
            raise InterruptionError(
                f"The reply from {self._site} was lost ({type(error).__name__}). Publish again."
            ) from None
        if response.status_code in _BUSY:
            raise InterruptionError(f"{self._site} answered {response.status_code}. Try later.")
        return response

    def close(self) -> None:
        self._http.close()
