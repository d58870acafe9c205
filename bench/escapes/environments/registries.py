"""The places that one installation may reach."""

import base64
from dataclasses import dataclass, field

import httpx

PROXY_PORT = 3128
_LOOPBACK = ("localhost", "127.", "::1")


@dataclass(frozen=True)
class Relay:
    """A registry that the proxy reads on the sandbox's behalf, so that credentials stay outside."""

    origin: str
    authorization: str | None = field(repr=False)


@dataclass
class Registries:
    tunnels: set[tuple[str, int]] = field(default_factory=set)
    """Hosts and ports that the sandbox may speak TLS to."""
    relays: dict[int, Relay] = field(default_factory=dict)
    """By their loopback port inside."""

    def reach(self, url: str, authorization: str | None = None) -> str:
        """Allows the host of a URL, and returns the address to use inside, which holds no credentials.

        Only for a client's defaults and the user's own settings, never for an address that a product names.
        """
        address = httpx.URL(url)
        if (
            address.scheme != "https"
            or authorization
            or address.userinfo
            or address.host.startswith(_LOOPBACK)
        ):
            return self.relay(url, authorization)
        self.tunnels.add((address.host, address.port or 443))
        return url

    def relay(self, url: str, authorization: str | None = None) -> str:
        """The same, but never by a tunnel: for a registry that redirects to hosts that can't be known."""
        address = httpx.URL(url)
        if address.userinfo and not authorization:
            authorization = basic(address.username, address.password)
        relay = Relay(f"{address.scheme}://{address.netloc.decode()}", authorization)
        ports = {known: port for port, known in self.relays.items()}
        port = ports.get(relay, PROXY_PORT + 1 + len(ports))
        self.relays[port] = relay
        return f"http://127.0.0.1:{port}{address.raw_path.decode()}"


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
