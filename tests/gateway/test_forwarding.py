import gzip
import json

import pytest

from escapes.gateway.apis.dialect import FILE_LEFT_OUT
from escapes.gateway.server import DUMMY_KEY
from support.gateway import APIS, PATHS, metered, request

URL = "https://example.invalid/a.png"


def holding(api, *parts):
    return request(api, list(parts))


REFUSED = [
    ("messages", request("messages", tools=[{"type": "web_search_20250305", "name": "web_search"}])),
    ("messages", request("messages", mcp_servers=[{"url": URL}])),
    ("messages", request("messages", speed="fast")),
    ("messages", request("messages", inference_geo="us")),
    ("messages", request("messages", service_tier="priority")),
    ("messages", request("messages", context_management={"edits": [{"type": "compact_20260112"}]})),
    ("messages", request("messages", model="no-such-model")),
    ("messages", request("messages", max_tokens=-1)),
    ("messages", request("messages", thinking="yes")),
    ("messages", holding("messages", {"type": "image", "source": {"type": "url", "url": URL}})),
    (
        "messages",
        holding(
            "messages", {"type": "tool_result", "content": [{"type": "document", "source": {"type": "file"}}]}
        ),
    ),
    (
        "messages",
        holding(
            "messages",
            {
                "type": "tool_addition",
                "tool": {"type": "tool_definition", "definition": {"type": "web_fetch_1"}},
            },
        ),
    ),
    ("responses", request("responses", tools=[{"type": "web_search"}])),
    ("responses", request("responses", tools=[{"type": "namespace", "tools": [{"type": "mcp"}]}])),
    (
        "responses",
        request("responses", input=[{"type": "additional_tools", "tools": [{"type": "web_search"}]}]),
    ),
    ("responses", request("responses", input=[{"id": "msg_1"}])),
    ("responses", request("responses", previous_response_id="resp_1")),
    ("responses", request("responses", background=True)),
    ("responses", request("responses", service_tier="priority")),
    ("responses", request("responses", reasoning={"mode": "pro"})),
    ("responses", holding("responses", {"type": "input_image", "image_url": URL})),
    ("responses", holding("responses", {"type": "input_file", "file_url": URL})),
    ("chat", request("chat", n=2)),
    ("chat", request("chat", web_search_options={})),
    ("chat", request("chat", model="gpt-4o-search-preview")),
    ("chat", request("chat", max_tokens="many")),
    ("chat", holding("chat", {"type": "image_url", "image_url": {"url": URL}})),
    ("chat", holding("chat", {"type": "input_audio"})),
    ("chat", ["not", "an", "object"]),
]


def test_what_could_pass_the_cap_or_reach_the_web_is_refused(server, tmp_path):
    with metered(server, tmp_path) as (gateway, http):
        for api, body in REFUSED:
            assert http.post(PATHS[api], json=body).status_code == 400, body
        assert http.post(PATHS["chat"], content=b"{").status_code == 400
        for path in ("/v1/messages/batches", "/v1/files", "/v1/embeddings", "/v1/responses/compact"):
            assert http.post(path, json=request("messages")).status_code == 404
        assert http.get("/v1/responses/resp_1").status_code == 404
    assert (server.requests, gateway.spending.calls) == ([], 0)
    assert "web_search_20250305" in gateway.spending.refusals[0]


def test_only_the_models_allowed_are_called(server, tmp_path):
    with metered(server, tmp_path, only=["local"]) as (gateway, http):
        assert "may call local" in http.post(PATHS["messages"], json=request("messages")).text
        assert http.post(PATHS["chat"], json=request("chat")).status_code == 200
    assert gateway.spending.models == ("local",)


@pytest.mark.parametrize("api", APIS)
def test_the_key_is_swapped_and_other_headers_stay_behind(server, tmp_path, api):
    headers = {"openai-project": "other", "cookie": "a=b", "content-encoding": "gzip"}
    with metered(server, tmp_path) as (_, http):
        reply = http.post(
            PATHS[api], content=gzip.compress(json.dumps(request(api)).encode()), headers=headers
        )
    [sent] = server.requests
    assert "Hello" in reply.text
    assert not headers.keys() & sent.headers.keys()
    assert DUMMY_KEY not in str(sent.headers)


def test_betas_that_may_change_the_price_are_dropped(server, tmp_path):
    betas = {"anthropic-beta": "claude-code-20250219, fast-mode-2026-02-01,effort-2025-11-24"}
    with metered(server, tmp_path) as (_, http):
        http.post("/v1/messages?beta=true", json=request("messages"), headers=betas)
    assert server.requests[0].headers["anthropic-beta"] == "claude-code-20250219,effort-2025-11-24"


def test_openai_stores_nothing_and_uses_the_standard_tier(server, tmp_path):
    with metered(server, tmp_path) as (_, http):
        http.post(PATHS["responses"], json=request("responses", store=True, service_tier="auto"))
    assert (server.requests[0].body["store"], server.requests[0].body["service_tier"]) == (False, "default")


@pytest.mark.parametrize(("model", "name"), [("local", "max_tokens"), ("gpt-5.5", "max_completion_tokens")])
def test_chat_gets_the_one_limit_that_its_server_obeys(server, tmp_path, model, name):
    with metered(server, tmp_path) as (_, http):
        http.post(PATHS["chat"], json=request("chat", model=model, max_tokens=900, max_completion_tokens=700))
    assert {key: value for key, value in server.requests[0].body.items() if "max_" in key} == {name: 700}


def test_chat_usage_is_always_asked_for_but_shown_only_to_a_client_that_asked(server, tmp_path):
    with metered(server, tmp_path) as (gateway, http):
        assert "usage" not in http.post(PATHS["chat"], json=request("chat")).text
        asking = request("chat", stream_options={"include_usage": True})
        assert "usage" in http.post(PATHS["chat"], json=asking).text
    assert gateway.spending.usd == server.bill


def test_a_pdf_is_replaced_by_a_note(server, tmp_path):
    pdf = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBER"}}
    with metered(server, tmp_path) as (_, http):
        http.post(PATHS["messages"], json=holding("messages", pdf))
    assert server.requests[0].body["messages"][0]["content"] == [{"type": "text", "text": FILE_LEFT_OUT}]


@pytest.mark.parametrize(("cap", "budget"), [(10, 31_999), (0.05, 4096), (0.008, None)])
def test_thinking_shrinks_with_the_output_limit(server, tmp_path, cap, budget):
    body = request(
        "messages", model="claude-haiku-4-5", thinking={"type": "enabled", "budget_tokens": 31_999}
    )
    with metered(server, tmp_path, cap) as (_, http):
        assert http.post(PATHS["messages"], json=body).status_code == 200
    assert server.requests[0].body.get("thinking", {}).get("budget_tokens") == budget


@pytest.mark.parametrize("counts", [True, False])
def test_counting_tokens_is_free(server, tmp_path, counts):
    server.counts = counts
    with metered(server, tmp_path) as (gateway, http):
        reply = http.post("/v1/messages/count_tokens", json=request("messages", "x" * 4000))
    assert reply.json()["input_tokens"] // 1000 == (1 if counts else 4)
    assert gateway.spending.calls == 0
