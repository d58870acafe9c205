"""Talking to a gateway as an arm does."""

from contextlib import contextmanager

import httpx

from escapes.gateway.budget import Budget
from escapes.gateway.model_env import Upstream
from escapes.gateway.models import Models
from escapes.gateway.server import DUMMY_KEY, serve
from escapes.records.price_settings import Price
from support.model_server import CALLS, ModelServer

APIS = {"messages": "claude-opus-5-6", "responses": "gpt-6.3-astra", "chat": "local"}
PATHS = {api: path for path, api in CALLS.items()}


def models_at(server, key=ModelServer.key):
    upstream = Upstream(f"{server.url}/v1", key)
    prices = {"local": Price(input=1, output=5), "free": Price(input=0, output=0)}
    return Models({"ANTHROPIC": upstream, "OPENAI": upstream}, prices)


def http_to(socket):
    transport = httpx.HTTPTransport(uds=str(socket), verify=False)
    headers = {"x-api-key": DUMMY_KEY, "authorization": f"Bearer {DUMMY_KEY}"}
    return httpx.Client(transport=transport, base_url="http://gateway", headers=headers, timeout=60)


@contextmanager
def metered(server, folder, cap=10, **options):
    """A gateway before `server`, and an HTTP client of it."""
    budget = Budget(folder / "ledger.jsonl", cap)
    with serve(budget, models_at(server), **options) as gateway, http_to(gateway.socket) as http:
        yield gateway, http


def request(api, text="Find bugs.", **fields):
    turns = {"input" if api == "responses" else "messages": [{"role": "user", "content": text}]}
    limit = {"max_tokens": 32_000} if api == "messages" else {}
    return {"model": APIS[api], "stream": True} | turns | limit | fields


class Conversation:
    """An agent's request, which grows by a tool call and its result at each step."""

    def __init__(self, api, task="Find bugs.", tools=("Bash",), **fields):
        self.api, self.body = api, request(api, task, **fields)
        self.turns = self.body["input" if api == "responses" else "messages"]
        if api == "messages":
            self.body["tools"] = [{"name": name, "input_schema": {}} for name in tools]
            self.body.setdefault("cache_control", {"type": "ephemeral"})
        elif api == "responses":
            self.body["tools"] = [{"type": "function", "name": name} for name in tools]
        else:
            self.body["tools"] = [{"type": "function", "function": {"name": name}} for name in tools]

    def send(self, http, **options):
        return http.post(PATHS[self.api], json=self.body, **options)

    def add(self, said, result):
        call = f"call_{len(self.turns)}"
        if self.api == "messages":
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": said}}
            self.turns += [
                {"role": "assistant", "content": [use]},
                {
                    "role": "user",
                    "content": [{"type": "tool_result", "tool_use_id": call, "content": result}],
                },
            ]
        elif self.api == "responses":
            self.turns += [
                {"type": "function_call", "call_id": call, "name": "Bash", "arguments": said},
                {"type": "function_call_output", "call_id": call, "output": result},
            ]
        else:
            use = {"id": call, "type": "function", "function": {"name": "Bash", "arguments": said}}
            self.turns += [
                {"role": "assistant", "content": None, "tool_calls": [use]},
                {"role": "tool", "tool_call_id": call, "content": result},
            ]
