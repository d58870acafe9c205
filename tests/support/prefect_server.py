"""A real Prefect server and process worker on loopback, with the project's deployments."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.cli import user_environment

ROOT = Path(__file__).parents[2]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true in {seconds} s"
        time.sleep(0.5)
    return found


class Prefect:
    def __init__(self, home, workspace):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.home = home
        self.url = f"http://127.0.0.1:{self.port}/api"
        self.env = user_environment(
            PREFECT_HOME=str(home),
            PREFECT_API_URL=self.url,
            PREFECT_SERVER_ANALYTICS_ENABLED="false",
            PREFECT_SERVER_UI_ENABLED="false",
            PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
            PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS="2",
            PREFECT_WORKER_QUERY_SECONDS="1",
            DO_NOT_TRACK="1",
            ESCAPES_WORKSPACE=str(workspace),
        )

    def cli(self, *args, expect=0):
        done = subprocess.run(["prefect", *args], cwd=ROOT, env=self.env, capture_output=True, text=True)
        assert done.returncode == expect, done.stdout + done.stderr + self.logs()
        return done.stdout

    def run(self, deployment, **parameters):
        options = [f"--param={name}={value}" for name, value in parameters.items()]
        return self.cli(
            "deployment", "run", f"{deployment}/{deployment}", "--watch", "--watch-interval=1", *options
        )

    def read(self, kind, **filters):
        return httpx.post(f"{self.url}/{kind}/filter", json=filters, timeout=60).raise_for_status().json()

    def logs(self):
        return "".join(path.read_text()[-6000:] for path in self.home.glob("*.log"))

    def is_up(self):
        try:
            return httpx.get(f"{self.url}/health").is_success
        except httpx.TransportError:
            return False

    @contextmanager
    def started(self, *args):
        with (self.home / f"{args[0]}.log").open("w") as log:
            process = subprocess.Popen(
                ["prefect", *args], cwd=ROOT, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
            try:
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@contextmanager
def deployed(home, workspace):
    home.mkdir(parents=True)
    prefect = Prefect(home, workspace)
    with prefect.started("server", "start", "--host", "127.0.0.1", "--port", str(prefect.port)):
        wait_for(prefect.is_up)
        prefect.cli("work-pool", "create", "escapes", "--type", "process")
        prefect.cli("--no-prompt", "deploy", "--all")
        with prefect.started("worker", "start", "--pool", "escapes"):
            yield prefect
