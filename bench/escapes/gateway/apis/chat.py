"""Chat Completions, as OpenAI and compatible servers speak it."""

from collections.abc import Collection, Mapping

from escapes.gateway.apis.dialect import (
    FILE_LEFT_OUT,
    Json,
    Question,
    is_system,
    known_fields,
    passed_on,
    require,
    require_inline,
    whole_number,
    without,
)
from escapes.gateway.apis.openai import SHARED_FIELDS, at_standard_price, read_usage
from escapes.gateway.models import Model
from escapes.records.ledger import Usage
from escapes.records.price_settings import Api

_LIMITS = ("max_completion_tokens", "max_tokens")
_FIELDS = SHARED_FIELDS | {
    *("messages", "n", "response_format", "reasoning_effort", "verbosity", "stop", "seed", "top_k"),
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", *_LIMITS),
}


class Chat:
    name: Api = "chat"
    path = "/chat/completions"
    count_path: str | None = None
    count_fields: Collection[str] = ()
    turns = "messages"
    no_tool: object = "none"

    def admitted(self, body: Json, model: Model) -> Json:
        body = at_standard_price(without(known_fields("field", body, _FIELDS), "store"), model)
        require("number of choices", body.get("n", 1), [1])
        for tool in self.tools(body):
            require("provider-side tool", tool["type"], ("function", "custom"))
        if body.get("stream"):
            body["stream_options"] = {"include_usage": True}
        return body | {"messages": [_message(message) for message in body["messages"]]}

    def headers(self, sent: Mapping[str, str], key: str) -> dict[str, str]:
        return passed_on(sent, []) | {"authorization": f"Bearer {key}"}

    def output_limit(self, body: Json) -> int | None:
        return min((whole_number(body[name]) for name in _LIMITS if body.get(name)), default=None)

    def limited(self, body: Json, tokens: int, model: Model) -> Json:
        # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer one.
        name = "max_completion_tokens" if model.tariff.maker in ("openai", "azure") else "max_tokens"
        return without(body, *_LIMITS) | {name: tokens}

    def tools(self, body: Json) -> list[Json]:
        return list(body.get("tools", []))

    def told(self, body: Json, instruction: str) -> Json:
        told = {"role": "user", "content": instruction}
        return body | {"messages": [*body["messages"], told]}

    def restarted(self, body: Json, text: str) -> Json:
        return body | {"messages": [*filter(is_system, body["messages"]), {"role": "user", "content": text}]}

    def stripped(self, body: Json) -> Json:
        return without(body, "tools", "tool_choice", "parallel_tool_calls") | {"messages": []}

    def usage(self, reported: Json) -> Usage:
        return read_usage(reported, "prompt_tokens", "completion_tokens")

    def read_event(self, event: Json, reported: Json) -> bool:
        reported |= event.get("usage") or {}  # some servers send a running count, so only the end is final
        return event.get("type") == "[DONE]"

    def request(self, question: Question, model: Model) -> Json:
        system = [{"role": "system", "content": question.system}] if question.system else []
        form = {"name": "answer", "strict": True, "schema": question.schema}
        return {
            "model": model.name,
            "max_tokens": question.max_output_tokens,
            "messages": [*system, {"role": "user", "content": question.prompt}],
            "response_format": {"type": "json_schema", "json_schema": form},
            "reasoning_effort": question.effort,
        }

    def answer(self, reply: Json) -> tuple[str, bool]:
        choice = reply["choices"][0]
        return choice["message"].get("content") or "", choice.get("finish_reason") == "length"


def _message(message: Json) -> Json:
    require("attachment source", message.get("audio") and "audio", [None])
    if message.get("content") is None or isinstance(message["content"], str):
        return message
    return message | {"content": [_part(part) for part in message["content"]]}


def _part(part: Json) -> Json:
    if part["type"] == "file":
        return {"type": "text", "text": FILE_LEFT_OUT}
    if part["type"] == "image_url":
        require_inline(part["image_url"]["url"])
    else:
        require("content part", part["type"], ("text", "refusal"))
    return part
