"""Stands in front of a real site, to note its requests and to lose its replies."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import SHUT_RDWR

import httpx

from served import PATIENCE

_OWN_HEADERS = ("connection", "content-length", "transfer-encoding", "content-encoding")


class Relay:
    """`loses` is asked after each request has been carried out, with its number from 1.

    `delays` is asked before, with its method and path. It may give a function that waits, and
    the request is then carried out only after its connection has broken and the wait is over.
    """

    def __init__(self, behind, socket=None, tls=None):
        self.behind = httpx.Client(
            base_url=behind, transport=httpx.HTTPTransport(uds=socket), timeout=PATIENCE
        )
        self.reset()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.relay = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        self.behind.close()

    def reset(self, loses=lambda number: False, delays=lambda method, path: None):
        self.requests = []
        self.loses, self.delays = loses, delays

    @property
    def writes(self):
        return [request for request in self.requests if request[0] not in ("GET", "HEAD")]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay = self.server.relay
        del self.headers["Accept-Encoding"]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = httpx.Request(
            self.command,
            relay.behind.base_url.join(self.path),
            headers=self.headers.items(),
            content=sent,
        )
        if wait := relay.delays(self.command, self.path):
            self.connection.shutdown(SHUT_RDWR)
            wait()
        try:
            response = relay.behind.send(request)
        except httpx.TransportError:  # it is still starting
            self.send_error(503)
            return
        relay.requests.append((self.command, self.path))
        if relay.loses(len(relay.requests)):
            return
        with suppress(ConnectionError):
            self.send_response_only(response.status_code)
            for name, value in response.headers.multi_items():
                if name not in _OWN_HEADERS:
                    self.send_header(name, value)
            self.send_header("Content-Length", len(response.content))
            self.end_headers()
            self.wfile.write(response.content)

    do_HEAD = do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass
