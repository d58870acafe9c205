"""Every address here is a server that the test itself starts on loopback."""

import socket
from contextlib import contextmanager

import httpx
import pytest

from escapes.environments.ecosystems.python import indexes
from escapes.environments.proxy import serving
from escapes.environments.registries import Registries, basic
from support.python_index import PASSWORD, Index, running


@pytest.fixture
def index():
    with running(Index()) as index:
        yield index


@pytest.fixture
def proxy(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("p") / "p", Registries()) as proxy:
        yield proxy


@contextmanager
def connected(proxy, request):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(proxy.server_address)
        client.sendall(f"{request}\r\n\r\n".encode())
        with client.makefile("rb") as answer:
            status = int(answer.readline().split()[1])
            while answer.readline().strip():
                pass
            yield status, client, answer


def test_a_server_that_is_not_a_registry_is_refused(proxy, index):
    address = index.origin.removeprefix("http://")
    for request in (f"CONNECT {address} HTTP/1.1", f"GET {index.origin}/ HTTP/1.1\r\nHost: {address}"):
        with connected(proxy, request) as (status, _, _):
            assert status == 403
    assert not index.requests and address in proxy.refused


def test_an_allowed_host_is_tunnelled(proxy, index):
    proxy.registries.tunnels.add(index.server_address)
    with connected(proxy, f"CONNECT 127.0.0.1:{index.server_port} HTTP/1.1") as (status, client, answer):
        client.sendall(b"GET /through HTTP/1.0\r\n\r\n")
        assert (status, answer.readline().split()[1]) == (200, b"401")
    assert index.requests == ["/through"]


def test_a_tunnel_goes_through_the_users_proxy(proxy, index, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as theirs, socket.socket(socket.AF_UNIX) as client:
        monkeypatch.setenv("https_proxy", f"http://me:word@127.0.0.1:{theirs.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        proxy.registries.tunnels.add(index.server_address)
        client.connect(proxy.server_address)
        client.sendall(f"CONNECT 127.0.0.1:{index.server_port} HTTP/1.1\r\n\r\n".encode())
        with theirs.accept()[0] as asked:
            assert basic("me", "word") in asked.recv(1000).decode()


def test_a_private_index_is_read_with_credentials_that_stay_outside(proxy, index):
    inside = proxy.registries.reach(index.url)
    with httpx.Client(transport=httpx.HTTPTransport(uds=proxy.server_address)) as client:
        [file] = client.get(f"{inside}/wheel/").json()["files"]
        assert PASSWORD not in inside and file["url"].startswith(inside.removesuffix("simple"))
        assert client.get(file["url"]).content.startswith(b"PK")
        assert client.put(file["url"]).status_code == 501
        assert not proxy.troubled
        index.is_down = True
        client.get(file["url"])
    assert proxy.troubled


@pytest.mark.parametrize("file", ["pip/pip.conf", "uv/uv.toml"])
def test_the_users_index_and_login_are_found_in_their_clients_files(index, tmp_path, monkeypatch, file):
    url = f"{index.origin}/simple"
    (tmp_path / file).parent.mkdir()
    texts = {"pip": f"[global]\r\nindex-url = {url}\r\n", "uv": f'[[index]]\nurl = "{url}"\ndefault = true'}
    (tmp_path / file).write_text("\ufeff" + texts[file.split("/")[0]])
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login reader password {PASSWORD}")
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    registries = Registries()
    env = indexes.connect(registries, "2025-01-01T00:00:00Z")
    assert env["UV_EXCLUDE_NEWER"] == "2025-01-01T00:00:00Z"
    relay = registries.relays[httpx.URL(env["UV_DEFAULT_INDEX"]).port]
    assert (relay.origin, relay.authorization) == (index.origin, basic("reader", PASSWORD))
