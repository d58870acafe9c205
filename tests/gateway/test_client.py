import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.gateway.budget import Budget, CapReached, ProviderFault
from escapes.gateway.client import connect
from support.gateway import APIS, models_at
from support.model_server import ModelServer, Reply, answer

SCHEMA = {"type": "object", "properties": {"same": {"type": "boolean"}}}


def client_of(server, tmp_path, cap=10, api="messages", model=None):
    return connect(Budget(tmp_path / "ledger.jsonl", cap), models_at(server).get(model or APIS[api], api))


@pytest.mark.parametrize("api", APIS)
def test_a_question_is_answered_and_charged_as_the_provider_bills_it(tmp_path, api):
    with ModelServer([answer({"same": True})]) as server, client_of(server, tmp_path, api=api) as client:
        reply = client.ask("Are they \ud800 alike?", SCHEMA, system="Be fair.", effort="high")
    assert (json.loads(reply.text), reply.truncated) == ({"same": True}, False)
    assert reply.cost_usd == client.spending.usd == server.bill > 0
    assert client.spending.models == (APIS[api],)
    for part in ("alike?", "Be fair.", '"high"', '"same"'):
        assert part in server.requests[0].text


@pytest.mark.parametrize("api", APIS)
def test_a_reply_that_the_cap_cut_short_says_so(tmp_path, api):
    with (
        ModelServer([Reply("{}", output_tokens=4000)]) as server,
        client_of(server, tmp_path, 0.02, api) as client,
    ):
        assert client.ask("?", SCHEMA).truncated
    assert server.bill <= 0.02
    assert client.spending.ran_out == "money"


def test_a_busy_provider_is_asked_again_and_the_refusals_cost_nothing(tmp_path):
    script = [Reply(status=429), Reply(status=529), Reply("{}")]
    with ModelServer(script) as server, client_of(server, tmp_path) as client:
        assert client.ask("?", SCHEMA).cost_usd == client.spending.usd == server.bill
    assert (client.spending.calls, client.spending.fault) == (3, "")


@pytest.mark.parametrize(("status", "calls"), [(400, 1), (503, 5)])
def test_a_failure_that_lasts_is_the_providers_fault(tmp_path, status, calls):
    with ModelServer([Reply("No credit", status=status)]) as server, client_of(server, tmp_path) as client:
        with pytest.raises(ProviderFault, match="No credit"):
            client.ask("?", SCHEMA)
        assert len(server.requests) == calls
    assert "No credit" in client.spending.fault


def test_parallel_dollar_calls_with_malformed_answers_stay_under_the_cap(tmp_path):
    def keep_asking(_):
        with pytest.raises(CapReached):
            while True:
                client.ask("?", SCHEMA, max_output_tokens=50_000)

    with (
        ModelServer([Reply("not JSON", output_tokens=50_000, delay=0.02)]) as server,
        client_of(server, tmp_path, 2.5) as client,
        ThreadPoolExecutor(8) as pool,
    ):
        list(pool.map(keep_asking, range(8)))
    assert 2.4 < server.bill == client.spending.usd <= 2.5
