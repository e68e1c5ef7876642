"""Small web sites on loopback, whose pages a test sets."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from scripted import Response


@dataclass(frozen=True)
class Visit:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes


def redirect(url):
    return Response(302, "", {"Location": url})


class Site:
    """`pages` maps a path to a body, a Response, or a function from a Visit to either.

    Text is sent as HTML, bytes as they are, and anything else as JSON.
    """

    def __init__(self, pages=(), address="127.0.0.1", port=0, tls=None):
        self.pages = dict(pages)
        self.visits = []
        self._http = ThreadingHTTPServer((address, port), _Handler)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self._http.site = self
        self.port = self._http.server_port
        self.url = f"http://{address}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, visit):
        self.visits.append(visit)
        page = self.pages.get(visit.path, Response(404, "No such page"))
        page = page(visit) if callable(page) else page
        return page if isinstance(page, Response) else Response(200, page)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(address.query))
        response = self.server.site.answer(
            Visit(self.command, address.path, query, self.headers, sent)
        )
        body, kind = response.body, "application/octet-stream"
        if isinstance(body, str):
            body, kind = body.encode(), "text/html; charset=utf-8"
        elif not isinstance(body, bytes):
            body, kind = json.dumps(body).encode(), "application/json"
        with suppress(ConnectionError):  # a client that has had enough hangs up
            self.send_response(response.status)
            for name, value in ({"Content-Type": kind} | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass
