"""One run of a sandbox, from its start to the end of its last process."""

import os
import re
import selectors
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from typing import IO

from escapes.errors import MissingTool
from escapes.sandbox import bubblewrap
from escapes.sandbox.sandbox import Exceeded, Outcome, Sandbox
from escapes.sandbox.usage import Watch
from escapes.workspace.machine import Killed

_SAMPLE_SECONDS = 0.1
_KILLED = (128 + signal.SIGKILL, 128 + signal.SIGTERM)


class SandboxFailed(MissingTool):
    """Its one argument is what bubblewrap said."""

    def __str__(self) -> str:
        return f"The sandbox failed ({self.args[0]}): `escapes doctor` says how to get one that works"


class _Kept:
    """The start and the end of a stream."""

    def __init__(self, limit: int) -> None:
        self._half, self._bytes, self._dropped = limit // 2, bytearray(), 0
        self._head = b""

    def add(self, chunk: bytes) -> None:
        self._bytes += chunk
        if len(self._head) + len(self._bytes) > 2 * self._half:
            if not self._head:
                self._head, self._bytes = bytes(self._bytes[: self._half]), self._bytes[self._half :]
            excess = len(self._bytes) - self._half
            self._dropped += excess
            del self._bytes[:excess]

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._head + gap + self._bytes).decode(errors="replace")


def run(sandbox: Sandbox, command: str, stdin: str) -> Outcome:
    stdout, stderr, both = (_Kept(sandbox.limits.output_bytes) for _ in range(3))
    watch, started = Watch(sandbox), time.monotonic()
    watch.require_room()  # before an arm spends anything
    with ExitStack() as stack:
        # Were we killed, a write to a pipe would end bubblewrap, and leave its child waiting for ever.
        status = stack.enter_context(tempfile.TemporaryFile())
        process = stack.enter_context(_start(sandbox, command, stdin, status.fileno()))
        assert process.stdout
        os.read(process.stdout.fileno(), 1)  # the sign of life that `bubblewrap.files` arranges
        first = re.search(rb'"child-pid": *(\d+)', _written(status))
        first_process = int(first[1]) if first else process.pid
        stack.callback(_end, process, first_process)
        streams = stack.enter_context(selectors.DefaultSelector())
        for pipe, kept in ((process.stdout, stdout), (process.stderr, stderr)):
            assert pipe
            streams.register(pipe, selectors.EVENT_READ, kept)
        exceeded: Exceeded | None = None
        sampled = started
        while streams.get_map():  # Bubblewrap holds both pipes open until it ends.
            for stream, _ in streams.select(_SAMPLE_SECONDS):
                if chunk := os.read(stream.fd, 1 << 16):
                    stream.data.add(chunk)
                    both.add(chunk)
                else:
                    streams.unregister(stream.fd)
            if not exceeded and (now := time.monotonic()) - sampled >= _SAMPLE_SECONDS:
                sampled = now
                exceeded = "time" if now - started > sandbox.limits.seconds else watch.exceeded(first_process)
                if exceeded:
                    _end(process, first_process)
        if (exit_code := process.wait()) < 0 and not exceeded:
            raise Killed("The sandbox")
        watch.require_room(both.text() if exit_code else "")
        # Or a sandbox that never started would pass for a command that failed.
        if not exceeded and b'"exit-code"' not in _written(status):
            raise SandboxFailed(stderr.text().strip()[-500:])
    killed = not exceeded and exit_code != 0 and (exit_code in _KILLED or watch.machine_ran_out_of_memory())
    if killed and sandbox.raises_if_killed:
        raise Killed("A command in the sandbox")
    note = f"\n[ended at the sandbox's limit on {exceeded}]\n" if exceeded else ""
    return Outcome(
        exit_code=None if exceeded == "time" else exit_code,
        stdout=stdout.text(),
        stderr=stderr.text() + note,
        output=both.text() + note,
        seconds=time.monotonic() - started,
        exceeded=exceeded,
        killed=killed,
    )


def _start(sandbox: Sandbox, command: str, stdin: str, status: int) -> subprocess.Popen[bytes]:
    with ExitStack() as handed_over:
        descriptors = {}
        for path, text in bubblewrap.files(sandbox, command, stdin).items():
            file = handed_over.enter_context(tempfile.TemporaryFile())
            file.write(text.encode(errors="replace"))
            file.seek(0)
            descriptors[path] = file.fileno()
        return subprocess.Popen(
            bubblewrap.arguments(sandbox, descriptors, status),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[status, *descriptors.values()],
            env={},
        )


def _written(file: IO[bytes]) -> bytes:
    return os.pread(file.fileno(), 1 << 16, 0)


def _end(process: subprocess.Popen[bytes], first_process: int) -> None:
    """The kernel ends a namespace's other processes before it lets bubblewrap see the first one's end."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.kill(first_process, signal.SIGKILL)
        process.wait()
