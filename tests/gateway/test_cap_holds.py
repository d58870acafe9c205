"""Whatever happens, the provider's own bill stays within the cap, and the ledger never shows less."""

import asyncio
import random
import threading
from collections import Counter
from contextlib import suppress

import aiohttp
import pytest

from escapes.gateway.budget import Budget, LastCall
from escapes.gateway.ledger import spent
from escapes.gateway.server import serve
from escapes.records.ledger import LedgerLine
from escapes.workspace.files import read_records
from support.agent_simulation import work_until_stopped
from support.gateway import APIS, PATHS, Conversation, models_at
from support.model_server import ModelServer, Reply

RUNS = 1000
MODELS = {"messages": "claude-haiku-4-5", "responses": "gpt-6.2-sol", "chat": "local"}
LAST_CALLS = [None, LastCall(), LastCall(allows_tools=True)]
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


def unruly(chance, ledger, crashes):
    """Replies as long as it may, and notes the ledger as it stands when a call arrives."""
    lock = threading.Lock()

    def reply(_):
        with lock:
            crashes.append(ledger.read_bytes())
            return Reply(
                "text",
                output_tokens=chance.choice([1, 200, 3000, 10**6]),
                status=chance.choice([200] * 12 + [400, 429, 500, 504, 529]),
                cut=chance.random() < 0.12,
                no_usage=chance.random() < 0.05,
                cache_miss=chance.random() < 0.4,
            )

    return reply


async def agent(session, chance):
    api = chance.choice(list(APIS))
    fields = {"model": MODELS[api], "stream": chance.random() < 0.8}
    if chance.random() < 0.7:
        fields["max_output_tokens" if api == "responses" else "max_tokens"] = chance.choice([300, 2000, 9000])
    if api == "messages" and chance.random() < 0.3:
        fields["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
    conversation = Conversation(api, "Find bugs. " * chance.randrange(1, 500), **fields)
    headers = {"x-claude-code-agent-id": "a"} if chance.random() < 0.2 else {}
    for _ in range(chance.randint(1, 3)):
        with suppress(aiohttp.ClientError):
            async with session.post(PATHS[api], json=conversation.body, headers=headers) as response:
                if "x-escapes-cap" in response.headers:
                    return
                if chance.random() < 0.9:  # else it hangs up
                    await response.read()
        result = chance.choice("aé語") * chance.randrange(4000)
        conversation.add("ls", [IMAGE] if api == "messages" and chance.random() < 0.1 else result)


async def agents(socket, chance):
    async with aiohttp.ClientSession(
        "http://gateway", connector=aiohttp.UnixConnector(str(socket))
    ) as session:
        await asyncio.gather(
            *(agent(session, random.Random(chance.random())) for _ in range(chance.randint(1, 3)))
        )


@pytest.mark.timeout(1800)  # a minute of CPU, which a busy machine spreads over many
def test_a_thousand_unruly_runs(tmp_path):
    seen = Counter()
    with ModelServer([]) as server, asyncio.Runner() as runner:
        models = models_at(server)
        for seed in range(RUNS):
            chance, crashes = random.Random(seed), []
            budget = Budget(tmp_path / f"{seed}.jsonl", chance.choice([0.01, 0.03, 0.06, 0.15]))
            server.start_again(unruly(random.Random(-seed), budget.ledger, crashes))
            server.bytes_per_token, server.counts = chance.choice([1, 1, 4]), chance.random() < 0.5
            for restart in range(chance.choice([1, 1, 2])):
                if restart and crashes:  # as if it had died just after the provider got its last call
                    budget.ledger.write_bytes(crashes[-1] + b'{"at":"20')
                    seen["restarts"] += 1
                with serve(budget, models, last_call=chance.choice(LAST_CALLS)) as gateway:
                    runner.run(agents(gateway.socket, chance))
                assert server.bill <= spent(budget.ledger) + 1e-12, seed
                assert spent(budget.ledger) <= budget.cap_usd, seed
                assert not gateway.spending.refusals, seed
            seen["calls"] += len(server.requests)
            seen["near the cap"] += server.bill > 0.9 * budget.cap_usd
            seen["charged at the reservation"] += gateway.spending.assumed_usd > 0
            seen["last calls"] += any(request.is_last_call for request in server.requests)
    print(dict(seen))
    assert min(seen.values()) > RUNS / 20, seen


@pytest.mark.parametrize(("api", "counts"), [("messages", False), ("responses", True)])
def test_an_agent_that_compacts_as_the_built_in_arms_do_gets_most_of_ten_dollars(tmp_path, api, counts):
    with ModelServer([], counts=counts) as server:
        spending = work_until_stopped(server, tmp_path, api, APIS[api])
    assert 8.5 <= server.bill == spending.usd <= 10
    assert spending.ran_out == "money"


def test_one_that_never_does_leaves_little_more_than_a_cache_miss_would_cost(tmp_path):
    with ModelServer([]) as server:
        work_until_stopped(server, tmp_path, "responses", "gpt-6.3-astra", compacts=False)
    context = read_records(tmp_path / "ledger.jsonl", LedgerLine)[-1].usage.input
    assert 0 <= 10 - server.bill < context * 10e-6 + 0.5
