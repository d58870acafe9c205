import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from escapes.gateway.budget import LastCall
from escapes.gateway.transcript import transcript
from support.agent_simulation import SUM_UP
from support.gateway import APIS, Conversation, metered
from support.model_server import Reply

CAPS = {"messages": 0.6, "responses": 1.2, "chat": 0.3}


def work(server, http, conversation, **options):
    while True:
        assert conversation.send(http, **options).status_code == 200
        if server.requests[-1].is_last_call:
            return server.requests[-1]
        conversation.add("cat notes", "n" * 8000)


@pytest.mark.parametrize("api", APIS)
def test_an_agent_short_of_money_is_asked_for_its_answer_with_all_that_it_has_seen(server, tmp_path, api):
    conversation = Conversation(api)
    with metered(server, tmp_path, CAPS[api], last_call=LastCall()) as (gateway, http):
        last = work(server, http, conversation)
    assert last.turn == len(server.requests) - 1 > 5
    assert last.body["tool_choice"] in ("none", {"type": "none"})
    assert last.limit >= 3000
    assert (gateway.spending.ran_out, gateway.spending.fault) == ("money", "")


@pytest.mark.parametrize("api", APIS)
def test_after_a_huge_result_it_answers_from_a_shorter_transcript(server, tmp_path, api):
    server.script = [Reply("Hello", output_tokens=10**6)]
    conversation = Conversation(api, "The task.")
    conversation.add("A bug in parse()", "small")
    conversation.add("cat everything", "start" + "é" * 1_000_000 + "end")
    with metered(server, tmp_path, CAPS[api], last_call=LastCall()) as (_, http):
        last = work(server, http, conversation)
    assert not last.tools
    for kept in ("The task.", "A bug in parse()", "small", "starté", "éend"):
        assert kept in last.text
    assert server.bill <= CAPS[api]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("result", ["small", "huge" * 500_000], ids=len)
def test_one_that_answers_through_a_tool_keeps_its_tools_and_its_system_prompt(server, tmp_path, api, result):
    conversation = Conversation(api, tools=["submit"], tool_choice="required")
    if api == "messages":
        conversation.body |= {"system": "House rules", "tool_choice": {"type": "any"}}
    else:
        conversation.turns.insert(0, {"role": "system", "content": "House rules"})
    conversation.add("A bug in parse()", result)
    with metered(server, tmp_path, CAPS[api], last_call=LastCall(allows_tools=True)) as (_, http):
        last = work(server, http, conversation)
    assert (last.tools, last.body["tool_choice"]) == (["submit"], conversation.body["tool_choice"])
    assert "House rules" in last.text and "A bug in parse()" in last.text


@pytest.mark.parametrize("tools", [["Bash"], []], ids=len)
def test_a_compaction_leaves_enough_to_answer_from_its_summary(server, tmp_path, tools):
    server.script = [Reply("A long summary", output_tokens=10**6)]
    compaction = Conversation("responses", tools=tools)
    compaction.add("c" * 380_000, SUM_UP)
    with metered(server, tmp_path, 1.2, last_call=LastCall()) as (_, http):
        assert compaction.send(http).status_code == 200
        last = work(server, http, Conversation("responses", "s" * 40_000))
    assert "s" * 40_000 in last.text and last.limit >= 3000


def test_a_subagent_leaves_enough_for_the_main_agents_answer(server, tmp_path):
    main = Conversation("messages", "m" * 100_000)
    with metered(server, tmp_path, 0.8, last_call=LastCall()) as (_, http):
        main.send(http)
        server.script = [Reply("Hello", output_tokens=10**6)]
        while Conversation("messages").send(http, headers={"x-claude-code-agent-id": "a"}).status_code == 200:
            pass
        main.add("ask a subagent", "It ran out.")
        last = work(server, http, main)
    assert "m" * 100_000 in last.text


def test_past_the_deadline_the_next_call_is_the_last(server, tmp_path):
    with metered(server, tmp_path, last_call=LastCall(time_limit_seconds=1e-6)) as (gateway, http):
        assert work(server, http, Conversation("responses")).turn == 0
    assert gateway.spending.ran_out == "time"


def test_with_money_and_time_to_spare_the_request_is_unchanged(server, tmp_path):
    conversation = Conversation("messages")
    with metered(server, tmp_path, last_call=LastCall(time_limit_seconds=3600)) as (gateway, http):
        conversation.send(http)
    assert (server.requests[0].body, server.counted, gateway.spending.ran_out) == (conversation.body, 0, None)


def test_what_the_provider_wasted_is_told_apart(server, tmp_path):
    server.script = [Reply(status=500), Reply("Hello")]
    conversation = Conversation("messages")
    with metered(server, tmp_path, 0.6, last_call=LastCall()) as (gateway, http):
        assert conversation.send(http).status_code == 500
        work(server, http, conversation)
    assert gateway.spending.lost_usd == gateway.spending.assumed_usd > 0.1


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.text(max_size=9), st.integers(0, 300))), st.integers(200, 5000))
def test_a_transcript_fits_its_size(turns, size):
    turns = [{"role": "assistant" if own else "user", "content": text * times} for own, text, times in turns]
    assert len(json.dumps(transcript(turns, size), ensure_ascii=False).encode()) <= size
