"""What the gateway adds to the first streamed byte: the same request, direct and metered, in turn.

The ledger is in the current folder, so that its sync is timed on a real disk.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from escapes.gateway.budget import LastCall

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.gateway import APIS, PATHS, Conversation, metered
from support.model_server import ModelServer, Reply

PAIRS = 100
# An agent's first request, and one late in its run.
STEPS = (0, 60)


def first_byte_ms(http, path, content):
    start = time.perf_counter()
    with http.stream("POST", path, content=content) as response:
        chunks = response.iter_raw()
        next(chunks)
        elapsed = time.perf_counter() - start
        response.raise_for_status()
        list(chunks)
    return elapsed * 1000


def measure(server, api, steps):
    conversation = Conversation(api, "Find the bugs.\n" * 3000)
    for step in range(steps):
        conversation.add(f"cat file{step}.py", f'    value = table["{step}"]\n' * 350)
    content = json.dumps(conversation.body).encode()
    with (
        tempfile.TemporaryDirectory(dir=".") as folder,
        metered(server, Path(folder), 1000, last_call=LastCall()) as (_, http),
        httpx.Client(base_url=server.url, headers={"x-api-key": server.key}, trust_env=False) as direct,
    ):
        pairs = [[first_byte_ms(way, PATHS[api], content) for way in (direct, http)] for _ in range(PAIRS)]
    added = [through - straight for straight, through in pairs]
    figures = (statistics.median(added), statistics.quantiles(added, n=10)[-1])
    print(api, f"{len(content) // 1000} KB", *(f"{ms:.1f} ms" for ms in figures), sep=" | ", flush=True)


def main():
    print("protocol | request | median added | 90th percentile")
    for api in APIS:
        for steps in STEPS:
            with ModelServer([Reply("Hello")]) as server:
                measure(server, api, steps)


if __name__ == "__main__":
    main()
