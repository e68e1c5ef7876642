"""Which addresses are public, and which private hosts the operator allows."""

import re
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # Python before 3.11.10 calls most of it global
_PRIVATE_ENDINGS = {"localhost", "local", "internal", "intranet", "lan", "corp", "home", "arpa"}
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|session|^x-(amz|goog)-|(key|sig|auth|pwd)$",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\b[a-z][a-z\d+]{1,15}://\S*[^\s;,)]", re.IGNORECASE)
_PORTS = {"http": 80, "https": 443}

Host = tuple[str, int | None]
"""A name and a port. None stands for every port."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if carried := _carried_address(address):
        return is_public(str(carried))
    return address.is_global and address in _GLOBAL_UNICAST


def _carried_address(address: IPv6Address) -> IPv4Address | None:
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


def host_of(text: str) -> Host:
    """Reads "wiki.lan", "wiki.lan:8080" or a URL, which stands for its own port alone."""
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        if parts.hostname:
            return parts.hostname.encode("idna").decode(), parts.port or _PORTS.get(parts.scheme)
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a host; give one such as wiki.lan or 127.0.0.1:8080")


def is_among(url: str, hosts: Iterable[Host]) -> bool:
    name, port = host_of(url)
    return any(host in ((name, port), (name, None)) for host in hosts)


def citable(url: str, private: Iterable[str] = ()) -> str:
    """The address without its secrets if a reader could be sent to it, or else nothing."""
    try:
        parts = urlsplit(url)
        is_listed = is_among(url, map(host_of, private))
    except ValueError:
        return ""
    is_plain = url.isprintable() and " " not in url and "@" not in parts.netloc
    name = (parts.hostname or "").rstrip(".")
    if parts.scheme not in _PORTS or is_listed or not (is_plain and _looks_public(name)):
        return ""
    fields = parts.query.split("&")
    kept = [field for field in fields if not _SECRET_NAME.search(field.partition("=")[0])]
    return url if kept == fields else parts._replace(query="&".join(kept)).geturl()


def with_citable_addresses(text: str, private: Sequence[str] = ()) -> str:
    return _ADDRESS.sub(lambda address: citable(address[0], private) or "…", text)


def _looks_public(name: str) -> bool:
    try:
        return is_public(name)
    except ValueError:  # a name, which is not looked up for a footnote's sake
        host, _, ending = name.rpartition(".")
        return bool(host) and ending[:1].isalpha() and ending not in _PRIVATE_ENDINGS
