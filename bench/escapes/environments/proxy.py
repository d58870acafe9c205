"""An installation's only way out: a proxy on a unix socket, which passes on requests to registries alone."""

import http.client
import socket
import socketserver
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from threading import Thread

import httpx

from escapes.environments.registries import Registries, basic
from escapes.sandbox.bridge import join

_SECONDS = 120
_ASKED = ("accept", "range", "user-agent")
_ANSWERED = ("content-type", "content-range", "accept-ranges")


class Proxy(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, path: Path, registries: Registries) -> None:
        super().__init__(str(path), _Handler)
        self.registries = registries
        self.refused: set[str] = set()
        self.troubled = False
        """A registry could not be reached, or failed, so another try may go better."""


@contextmanager
def serving(path: Path, registries: Registries) -> Iterator[Proxy]:
    with Proxy(path, registries) as proxy:
        Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Proxy
    timeout = _SECONDS

    def handle(self) -> None:
        with suppress(OSError):  # The sandbox may end at any moment.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        allowed = {f"{host}:{port}": (host, port) for host, port in self.server.registries.tunnels}
        if not (address := allowed.get(self.path.lower())):
            return self._refuse()
        try:
            upstream = _connect(*address)
        except (OSError, http.client.HTTPException):
            return self._fail()
        with upstream:
            self.send_response(200)
            self.end_headers()
            return join(self.connection, upstream)

    def do_GET(self) -> None:
        inside = self.headers.get("host", "")
        relays = {f"127.0.0.1:{port}": relay for port, relay in self.server.registries.relays.items()}
        if not (relay := relays.get(inside)) or not self.path.startswith("/"):
            return self._refuse()
        headers = {name: self.headers[name] for name in _ASKED if name in self.headers}
        headers |= {"authorization": relay.authorization} if relay.authorization else {}
        url = relay.origin + self.path
        try:
            # httpx drops the credentials when a redirect leaves the origin.
            with httpx.stream(
                self.command, url, headers=headers, follow_redirects=True, timeout=_SECONDS
            ) as answer:
                return self._pass_on(answer, relay.origin.encode(), f"http://{inside}".encode())
        except (httpx.HTTPError, httpx.InvalidURL):
            return self._fail()

    do_HEAD = do_GET

    def _pass_on(self, answer: httpx.Response, outside: bytes, inside: bytes) -> None:
        self.server.troubled |= answer.is_server_error or answer.status_code == 429
        self.send_response(answer.status_code)
        for name in _ANSWERED:
            if name in answer.headers:
                self.send_header(name, answer.headers[name])
        if any(kind in answer.headers.get("content-type", "") for kind in ("json", "html")):
            self.end_headers()
            self.wfile.write(answer.read().replace(outside, inside))  # so that its links lead back here
            return
        if "content-length" in answer.headers and "content-encoding" not in answer.headers:
            self.send_header("content-length", answer.headers["content-length"])
        self.end_headers()
        for chunk in answer.iter_bytes():
            self.wfile.write(chunk)

    def _refuse(self) -> None:
        if len(self.server.refused) < 20:
            self.server.refused.add(self.path[:200])
        self.send_error(403, "Not a package registry")

    def _fail(self) -> None:
        self.server.troubled = True
        self.send_error(502, "The registry could not be reached")


def _connect(host: str, port: int) -> socket.socket:
    """Through the user's own proxy, if there is one."""
    proxies = urllib.request.getproxies()
    setting = proxies.get("https") or proxies.get("all")
    if not setting or urllib.request.proxy_bypass(host):
        return socket.create_connection((host, port), _SECONDS)
    proxy = httpx.URL(setting if "://" in setting else f"http://{setting}")
    connection = http.client.HTTPConnection(proxy.host, proxy.port, timeout=_SECONDS)
    headers = {"Proxy-Authorization": basic(proxy.username, proxy.password)} if proxy.userinfo else {}
    connection.set_tunnel(host, port, headers)
    connection.connect()
    tunnel: socket.socket = connection.sock
    return tunnel
