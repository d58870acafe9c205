"""Time limits that pass when a test says so, however loaded the machine is."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from support.prefect_server import wait_for

HOUR = 3600


class Clock:
    """Stands in for the module `time` in the sandbox and the gateway."""

    def __init__(self, monkeypatch):
        self._skipped, self._name = 0, f"sleeper-{uuid4().hex}"
        self.sleeper = f"bash -c 'exec -a {self._name} sleep {HOUR}'"
        for module in ("escapes.sandbox.process", "escapes.gateway.planner"):
            monkeypatch.setattr(f"{module}.time", self)

    def __getattr__(self, name):
        return getattr(time, name)

    def monotonic(self):
        return time.monotonic() + self._skipped

    def is_sleeping(self):
        for command in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if command.read_bytes().startswith(self._name.encode()):
                    return True
        return False

    def run_out(self, work, once=lambda: True):
        """An hour passes as soon as `work` has started the command `sleeper`, and `once` is true."""
        with ThreadPoolExecutor() as pool:
            running = pool.submit(work)
            try:
                wait_for(lambda: running.done() or (self.is_sleeping() and once()))
            finally:
                self._skipped += HOUR
        return running.result()
