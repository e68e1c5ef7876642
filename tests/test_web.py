"""The guards on fetching. Every request here goes to a server that its test starts on loopback."""

import asyncio
import gzip
import ssl
import subprocess
import threading

import pytest

from sayonce.research.web import FetchError, Key, Web, guard
from sayonce.research.web.addresses import citable, is_public
from scripted import Response
from sites import Site, redirect

SECRET = "k3y/that+must-not-travel"


def fetch(url, *allowed, **limits):
    async def run():
        async with Web(allowed, **limits) as web:
            return await web.fetch(url)

    return asyncio.run(run())


@pytest.fixture
def site():
    with Site({"/": "<p>Hello</p>"}) as running:
        yield running


@pytest.fixture
def other():
    with Site({"/": "<p>Private</p>"}) as running:
        yield running


def test_addresses_are_sorted_into_public_and_private():
    private = """10.0.0.1 172.16.0.1 192.168.0.1 127.0.0.1 0.0.0.0 169.254.0.1 100.64.0.1 192.0.0.8
        224.0.0.1 ::1 :: fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
        64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::"""
    assert not [address for address in private.split() if is_public(address)]
    assert all(map(is_public, ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_however_it_is_spelt(site, host):
    with pytest.raises(FetchError, match=r"private address.*allow_hosts"):
        fetch(f"http://{host}:{site.port}/")
    assert not site.visits


def test_the_operator_allows_a_host_or_one_port_of_it(site, other):
    page = fetch(site.url.replace("//", "//me:password@"), "127.0.0.1")
    assert (page.url, page.media_type, page.content) == (site.url, "text/html", b"<p>Hello</p>")
    assert fetch(site.url, f"127.0.0.1:{site.port}").content == page.content
    with pytest.raises(FetchError, match="private address"):
        fetch(other.url, site.url)


def test_a_redirect_is_checked_like_any_address(site, other, tmp_path):
    (tmp_path / "mine.txt").write_text("Private")
    site.pages |= {
        "/moved": redirect("/"),
        "/away": redirect(other.url),
        "/file": redirect((tmp_path / "mine.txt").as_uri()),
        "/round": redirect("/round"),
    }
    assert fetch(f"{site.url}/moved", site.url).url == f"{site.url}/"
    for path, cause in {"away": "private", "file": "Only http", "round": "redirects"}.items():
        with pytest.raises(FetchError, match=cause):
            fetch(f"{site.url}/{path}", site.url)
    assert not other.visits


def test_the_address_that_was_checked_is_the_one_connected_to(site, monkeypatch):
    """127.0.0.2 plays a public address, and the name turns private after its first look-up."""
    answers = iter([["127.0.0.2"], ["127.0.0.1"], ["127.0.0.2", "127.0.0.1"]])

    async def resolve(name):
        return next(answers)

    monkeypatch.setattr(guard, "resolve", resolve)
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.2")
    url = f"http://localhost:{site.port}/"
    with Site({"/": "Public"}, "127.0.0.2", site.port) as public:
        assert fetch(url).content == b"Public"
        assert public.visits[0].headers["Host"] == f"localhost:{site.port}"
        for _ in range(2):
            with pytest.raises(FetchError, match="private address"):
                fetch(url)
    assert not site.visits


def test_a_certificate_is_checked_against_the_name_and_not_the_address(monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    subprocess.run([*make.split(), "-addext", "subjectAltName=DNS:localhost"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")

    async def resolve(name):
        return ["127.0.0.1"]

    monkeypatch.setattr(guard, "resolve", resolve)
    with Site({"/": "Hello"}, tls=tls) as site:
        assert fetch(f"https://localhost:{site.port}/", "localhost").content == b"Hello"
        with pytest.raises(FetchError, match="certificate"):
            fetch(f"https://other.localhost:{site.port}/", "other.localhost")


@pytest.mark.parametrize(
    "page",
    [
        Response(200, b"", {"Content-Length": "2000000"}),
        Response(200, bytes(2_000_000)),
        Response(200, gzip.compress(bytes(2_000_000)), {"Content-Encoding": "gzip"}),
    ],
    ids=["declared", "undeclared", "packed"],
)
def test_a_body_past_the_limit_is_refused(site, page):
    site.pages["/"] = page
    with pytest.raises(FetchError, match="limit of 1 MB"):
        fetch(site.url, site.url, limit=2**20)


@pytest.mark.parametrize(
    ("named", "body", "text"),
    [("iso-8859-2", b"Pszczo\xb3y", "Pszczoły"), ("ISO-8859-1", b"It\x92s \x809", "It’s €9")],
)
def test_text_is_read_in_the_charset_that_the_server_names(site, named, body, text):
    site.pages["/"] = Response(200, body, {"Content-Type": f"text/html; charset={named}"})
    assert fetch(site.url, site.url).content.decode() == text


def test_a_key_is_masked_where_json_escapes_its_slash():
    assert guard.masked(SECRET.replace("/", "\\/").encode(), SECRET) == b"[key]"


def test_only_a_public_address_without_secrets_can_be_cited():
    private = ["wiki.corp", "wiki.lan.", "127.1", "wiki", "me:pw@example.org", "in.example.org"]
    assert not any(citable(f"http://{host}/", ["in.example.org"]) for host in private)
    signed = "https://example.org/r?id=7&access_token=abc&keywords=bees"
    assert citable(signed) == "https://example.org/r?id=7&keywords=bees"


def test_failures_name_their_cause(site):
    released = threading.Event()
    site.pages["/slow"] = lambda visit: str(released.wait(30))
    with pytest.raises(FetchError, match=r"did not answer within 0\.1 s"):
        fetch(f"{site.url}/slow", site.url, seconds=0.1)
    released.set()
    with pytest.raises(FetchError, match="answered 404 Not Found"):
        fetch(f"{site.url}/missing", site.url)
    for url in ("no address", "http://", "http://127.0.0.1:port/"):
        with pytest.raises(FetchError, match="address"):
            fetch(url)


@pytest.mark.parametrize("place", ["header", "query"])
def test_a_key_goes_only_to_its_own_host_and_is_never_read_back(site, other, place):
    key = Key(site.url, SECRET, "X-Key", "", place)
    site.pages["/echo"] = lambda visit: f"Got {visit.headers['X-Key'] or visit.query['X-Key']}"
    site.pages["/away"] = redirect(f"{other.url}/?key=k3y%2Fthat%2Bmust-not-travel")
    assert fetch(f"{site.url}/echo", site.url, key=key).content == b"Got [key]"
    fetch(f"{site.url}/away", site.url, other.url, key=key)
    assert "travel" not in f"{other.visits[0].headers}{other.visits[0].query}"
