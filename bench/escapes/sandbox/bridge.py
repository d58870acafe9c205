"""Runs inside the sandbox, on the standard library alone: `bridge.py FOLDER PORT…`.

Joins each loopback port to the unix socket FOLDER/PORT, and goes to the background once all are listening.
"""

import os
import socket
import sys
from contextlib import suppress
from threading import Thread


def pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def join(one: socket.socket, other: socket.socket) -> None:
    """Carries bytes both ways until both have finished."""
    back = Thread(target=pour, args=(other, one), daemon=True)
    back.start()
    pour(one, other)
    back.join()


def _carry(client: socket.socket, path: str) -> None:
    with suppress(OSError), client, socket.socket(socket.AF_UNIX) as outside:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        outside.connect(path)
        join(client, outside)


def _serve(listener: socket.socket, path: str) -> None:
    while True:
        Thread(target=_carry, args=(listener.accept()[0], path)).start()


def main(folder: str, *ports: str) -> None:
    listeners = {port: socket.create_server(("127.0.0.1", int(port)), backlog=512) for port in ports}
    if os.fork() == 0:
        servers = [Thread(target=_serve, args=(listeners[port], f"{folder}/{port}")) for port in ports]
        for server in servers:
            server.start()
        servers[0].join()


if __name__ == "__main__":
    main(*sys.argv[1:])
