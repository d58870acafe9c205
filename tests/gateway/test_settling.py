import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from escapes.gateway.apis.known import DIALECTS
from escapes.gateway.budget import Budget
from escapes.gateway.replies import EventStream
from escapes.gateway.server import serve
from escapes.records.ledger import LedgerLine
from escapes.workspace.files import read_records
from support.gateway import APIS, PATHS, Conversation, http_to, metered, models_at, request
from support.model_server import Reply


def lines(folder):
    return read_records(folder / "ledger.jsonl", LedgerLine)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [True, False])
def test_cache_reads_and_writes_are_charged_as_the_provider_bills_them(server, tmp_path, api, stream):
    conversation = Conversation(api, "x" * 40_000, stream=stream)
    with metered(server, tmp_path) as (gateway, http):
        conversation.send(http)
        conversation.add("ls", "y" * 4000)
        conversation.send(http)
    assert gateway.spending.usd == server.bill
    assert lines(tmp_path)[-1].usage.cache_read > 10_000
    assert lines(tmp_path)[-2].usage.input < 18_000  # the earlier usage and what was added, not 44,000 bytes


@pytest.mark.parametrize(
    ("api", "size", "fields"),
    [
        ("messages", 400_000, {"cache_control": {"type": "ephemeral", "ttl": "1h"}}),
        ("responses", 1_100_000, {}),
    ],
    ids=["an hour's cache", "a long context"],
)
def test_dearer_tokens_are_reserved_for(server, tmp_path, api, size, fields):
    server.script, cap = [Reply(output_tokens=10**6)], 1 if fields else 6
    with metered(server, tmp_path, cap) as (gateway, http):
        http.post(PATHS[api], json=request(api, "x" * size, **fields))
    assert 0.95 * cap < gateway.spending.usd == server.bill <= cap


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [True, False])
def test_a_cut_reply_is_charged_at_its_reservation(server, tmp_path, api, stream):
    server.script = [Reply("Hello", cut=True)]
    with metered(server, tmp_path) as (gateway, http), suppress(httpx.RemoteProtocolError):
        assert http.post(PATHS[api], json=request(api, stream=stream)).status_code == 502
    reserved, assumed = lines(tmp_path)
    assert assumed.event == "assumed"
    assert gateway.spending.usd == gateway.spending.assumed_usd == float(reserved.usd) > server.bill
    assert "broke off" in gateway.spending.fault


@pytest.mark.parametrize("api", APIS)
def test_a_reply_without_usage_is_passed_on_and_charged_at_its_reservation(server, tmp_path, api):
    server.script = [Reply("Hello", no_usage=True)]
    with metered(server, tmp_path) as (gateway, http):
        assert "Hello" in http.post(PATHS[api], json=request(api)).text
    assert (gateway.spending.usd, gateway.spending.fault) == (float(lines(tmp_path)[0].usd), "")


def test_the_reservation_is_on_disk_before_the_call_and_events_pass_as_they_come(server, tmp_path):
    go_on, on_disk = threading.Event(), []
    server.script = lambda _: on_disk.extend(lines(tmp_path)) or Reply("Hello", until=go_on)
    with metered(server, tmp_path) as (gateway, http):
        with http.stream("POST", PATHS["messages"], json=request("messages")) as reply:
            assert b"message_start" in next(reply.iter_raw())
        assert [line.event for line in lines(tmp_path)] == [line.event for line in on_disk] == ["reserved"]
        go_on.set()
    assert gateway.spending.usd == server.bill  # though the client hung up


def test_a_parallel_call_that_does_not_fit_yet_waits_its_turn(server, tmp_path):
    server.script = [Reply("Hello", delay=0.05)]
    with metered(server, tmp_path, 1) as (_, http), ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: http.post(PATHS["messages"], json=request("messages")), range(4)))
    assert [reply.status_code for reply in replies] == [200] * 4
    assert [sent.limit for sent in server.requests] == [32_000] * 4
    assert [line.event for line in lines(tmp_path)] == ["reserved", "settled"] * 4


def test_the_refusal_at_the_cap_tells_clients_not_to_retry(server, tmp_path):
    with metered(server, tmp_path, 0.001) as (gateway, http):
        reply = http.post(PATHS["messages"], json=request("messages"))
    assert (reply.status_code, reply.headers["x-should-retry"]) == (429, "false")
    assert reply.json()["error"]["code"] == "insufficient_quota"
    assert (gateway.spending.ran_out, gateway.spending.fault, server.requests) == ("money", "", [])


def test_a_free_model_is_never_stopped(server, tmp_path):
    with metered(server, tmp_path, 0.0001) as (gateway, http):
        assert http.post(PATHS["chat"], json=request("chat", model="free")).status_code == 200
    assert (gateway.spending.usd, gateway.spending.ran_out) == (0, None)


def test_an_upstream_that_ignores_the_limit_is_not_called_again(server, tmp_path):
    server.script = [Reply(output_tokens=9000, ignores_limit=True)]
    with metered(server, tmp_path) as (gateway, http):
        statuses = [http.post(PATHS["chat"], json=request("chat", max_tokens=300)).status_code for _ in "12"]
    assert (statuses, gateway.spending.usd) == ([200, 429], server.bill)
    assert "No cap can hold" in gateway.spending.fault


def test_a_regional_surcharge_is_charged_and_ends_the_run_unless_the_user_gave_the_price(server, tmp_path):
    server.script = [Reply("Hello", region="us")]
    with metered(server, tmp_path) as (gateway, http):
        names = ["free", "claude-opus-5-6", "claude-opus-5-6"]
        replies = [http.post(PATHS["messages"], json=request("messages", model=name)) for name in names]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert gateway.spending.usd == pytest.approx(1.1 * (4e-6 * lines(tmp_path)[-1].usage.input + 2 * 20e-6))
    assert '[prices."claude-opus-5-6"]' in gateway.spending.fault


def test_no_call_is_sent_when_the_ledger_cannot_be_written(server, tmp_path):
    with metered(server, tmp_path) as (gateway, http):
        (tmp_path / "ledger.jsonl").unlink()
        (tmp_path / "ledger.jsonl").mkdir()
        assert http.post(PATHS["chat"], json=request("chat")).status_code == 429
    assert not server.requests
    assert "ledger" in gateway.spending.fault


def test_a_prompt_that_is_too_long_is_the_arms_own_fault(server, tmp_path):
    server.script = [Reply("prompt is too long: 1000001 tokens", status=400)]
    with metered(server, tmp_path) as (gateway, http):
        assert "too long" in http.post(PATHS["messages"], json=request("messages")).text
    assert (gateway.spending.usd, gateway.spending.fault) == (0, "")


def test_an_upstream_that_is_down_costs_nothing(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with metered(SimpleNamespace(url=f"http://127.0.0.1:{deaf.getsockname()[1]}"), tmp_path) as (
            gateway,
            http,
        ):
            assert http.post(PATHS["chat"], json=request("chat")).status_code == 502
    assert gateway.spending.usd == 0
    assert "Can't connect" in gateway.spending.fault


@pytest.mark.parametrize("case", ["wrong key", "in an error", "in a stream", "in a body"])
def test_a_key_that_the_provider_echoes_goes_no_further(server, tmp_path, caplog, case):
    key = "sk-wrong-0123456789" if case == "wrong key" else server.key
    server.script = [Reply(f"Your key is {key}", status=400 if case == "in an error" else 200)]
    models = models_at(server, key)
    with serve(Budget(tmp_path / "ledger.jsonl", 1), models) as gateway, http_to(gateway.socket) as http:
        reply = http.post(PATHS["chat"], json=request("chat", stream=case == "in a stream"))
    assert "key" in reply.text
    ledger = (tmp_path / "ledger.jsonl").read_text()
    assert key not in f"{reply.text}{reply.headers}{gateway.spending}{ledger}{caplog.text}{models}"


def test_events_are_read_however_they_are_split():
    events = EventStream(DIALECTS["chat"], hides_usage=False)
    usage = b'"usage":{"prompt_tokens":7,"completion_tokens":2,"total_tokens":12}'
    stream = b': hello\r\n\r\ndata:{"choices":[],' + usage + b"}\r\n\r\ndata: [DONE]"
    passed = b"".join(events.feed(bytes([byte])) for byte in stream) + events.close()
    assert (passed.rstrip(), events.ended) == (stream, True)
    assert (events.usage.input, events.usage.output) == (7, 5)


def test_a_stream_that_reports_an_error_has_not_ended_well():
    events = EventStream(DIALECTS["chat"], hides_usage=False)
    events.feed(b'data: {"error":{"message":"Overloaded"}}\n\ndata: [DONE]\n\n')
    assert not events.ended
    assert b"Overloaded" in events.error


def test_an_empty_reply_is_settled_and_a_late_zero_does_not_erase_the_input():
    events = EventStream(DIALECTS["messages"], hides_usage=False)
    events.feed(b'data: {"type":"message_start","message":{"usage":{"input_tokens":9,"output_tokens":1}}}\n')
    assert events.usage is None
    events.feed(b'data: {"type":"message_delta","usage":{"input_tokens":0,"output_tokens":0}}\n')
    assert (events.usage.input, events.usage.output) == (9, 0)
