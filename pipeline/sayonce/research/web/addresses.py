"""Which addresses are public, and which private hosts the operator allows."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # Python before 3.11.10 calls most of it global
_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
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


def citable(url: str) -> str:
    """The address if a reader could be sent to it, or else nothing."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    name = parts.hostname or ""
    if parts.scheme not in _PORTS or parts.username or not url.isprintable() or " " in url:
        return ""
    try:
        return url if is_public(name) else ""
    except ValueError:  # a name, which is not looked up for a footnote's sake
        return url if "." in name and not name.endswith(_PRIVATE_DOMAINS) else ""
