"""Anthropic Messages."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from escapes.gateway.apis.dialect import (
    FILE_LEFT_OUT,
    Json,
    Question,
    known_fields,
    passed_on,
    require,
    whole_number,
    without,
)
from escapes.gateway.models import Model
from escapes.records.ledger import Usage
from escapes.records.price_settings import Api

_COUNTED = {"model", "messages", "system", "tools", "tool_choice", "thinking", "output_config"}
_FIELDS = _COUNTED | {
    *("max_tokens", "stream", "metadata", "temperature", "top_p", "top_k", "stop_sequences"),
    *("context_management", "cache_control", "output_format", "service_tier"),
}
_PLAIN_BLOCKS = {"text", "tool_use", "thinking", "redacted_thinking", "tool_reference"}
# None of these adds a charge that the price list lacks. Others are dropped, which turns their features off.
_BETAS = {
    *("claude-code", "interleaved-thinking", "context-management", "per-turn-control", "effort"),
    *("mid-conversation-tool-changes", "mid-conversation-system", "thinking-token-count", "redact-thinking"),
    *("advanced-tool-use", "structured-outputs", "fine-grained-tool-streaming", "token-efficient-tools"),
    *("prompt-caching", "prompt-caching-scope", "extended-cache-ttl", "token-counting", "context-1m"),
}
_CLIENT_TOOL = re.compile(r"custom|(bash|text_editor|memory)_\d{8}")
_LEAST_THINKING = 1024
_NO_OUTPUT = ("output_tokens", 0)


class Messages:
    name: Api = "messages"
    path = "/messages"
    count_path: str | None = "/messages/count_tokens"
    count_fields: Collection[str] = _COUNTED | {"context_management", "output_format"}
    turns = "messages"

    def __init__(self) -> None:
        self.no_tool: object = {"type": "none"}

    def admitted(self, body: Json, model: Model) -> Json:
        body = known_fields("field", body, _FIELDS)
        require("service tier", body.get("service_tier"), (None, "auto", "standard_only"))
        known_fields("output setting", body.get("output_config", {}), ("effort", "format", "task_budget"))
        for edit in body.get("context_management", {}).get("edits", []):
            require("context edit", edit["type"].rpartition("_")[0], ("clear_thinking", "clear_tool_uses"))
        for tool in self.tools(body):
            _check_tool(tool)
        if "system" in body:
            body["system"] = _content(body["system"])
        return body | {
            "messages": [turn | {"content": _content(turn["content"])} for turn in body["messages"]]
        }

    def headers(self, sent: Mapping[str, str], key: str) -> dict[str, str]:
        asked = [beta.strip() for beta in sent.get("anthropic-beta", "").split(",")]
        betas = [beta for beta in asked if re.sub(r"-\d{4}-?\d\d-?\d\d$", "", beta) in _BETAS]
        headers = passed_on(sent, ["x-app"]) | {"x-api-key": key, "anthropic-version": "2023-06-01"}
        return headers | ({"anthropic-beta": ",".join(betas)} if betas else {})

    def output_limit(self, body: Json) -> int | None:
        return whole_number(body.get("max_tokens")) or None

    def limited(self, body: Json, tokens: int, model: Model) -> Json:
        lowered = tokens != self.output_limit(body)
        body = body | {"max_tokens": tokens}
        if not lowered or body.get("thinking", {}).get("budget_tokens", 0) <= tokens // 2:
            return body
        # Leaves room for the answer. A power of two seldom changes, and each change empties the cache.
        budget = 1 << (tokens.bit_length() - 2) if tokens >= 2 * _LEAST_THINKING else 0
        if budget:
            return body | {"thinking": body["thinking"] | {"budget_tokens": budget}}
        return without(body, "thinking", "context_management")

    def tools(self, body: Json) -> list[Json]:
        return list(body.get("tools", []))

    def told(self, body: Json, instruction: str) -> Json:
        *earlier, last = body["messages"]
        if last["role"] == "assistant":
            earlier, last = [*earlier, last], {"role": "user", "content": []}
        content = last["content"]
        blocks = [_text(content)] if content and isinstance(content, str) else content
        told = last | {"content": [*blocks, _text(instruction)]}
        return body | {"messages": [*earlier, told]}

    def restarted(self, body: Json, text: str) -> Json:
        body = without(body, "context_management", "cache_control")
        return body | {"messages": [{"role": "user", "content": text}]}

    def stripped(self, body: Json) -> Json:
        return without(body, "system", "tools", "tool_choice") | {"messages": []}

    def usage(self, reported: Json) -> Usage:
        read = whole_number(reported.get("cache_read_input_tokens"))
        written = whole_number(reported.get("cache_creation_input_tokens"))
        return Usage(
            input=whole_number(reported["input_tokens"]) + read + written,
            output=whole_number(reported["output_tokens"]),
            cache_read=read,
            cache_write=written,
            cache_write_1h=whole_number(
                (reported.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
            ),
            is_regional=reported.get("inference_geo") == "us",
        )

    def read_event(self, event: Json, reported: Json) -> bool:
        if event.get("type") == "message_start":  # whose count of output is only a start
            reported |= without(event["message"].get("usage") or {}, "output_tokens")
        elif event.get("type") == "message_delta":
            counts = (event.get("usage") or {}).items()  # in which some servers put zero for the input
            reported |= {name: count for name, count in counts if count or (name, count) == _NO_OUTPUT}
        return event.get("type") == "message_stop"

    def request(self, question: Question, model: Model) -> Json:
        effort = {"effort": question.effort} if question.effort else {}
        return {
            "model": model.name,
            "max_tokens": question.max_output_tokens,
            "system": question.system or None,
            "messages": [{"role": "user", "content": question.prompt}],
            "output_config": {"format": {"type": "json_schema", "schema": question.schema}, **effort},
        }

    def answer(self, reply: Json) -> tuple[str, bool]:
        text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
        return text, reply.get("stop_reason") == "max_tokens"


def _check_tool(tool: Json) -> None:
    kind = tool.get("type") or "custom"
    require("provider-side tool", kind, [kind] if _CLIENT_TOOL.fullmatch(kind) else [])


def _content(content: Any) -> Any:
    return content if isinstance(content, str) else [_block(block) for block in content]


def _block(block: Json) -> Json:
    kind = block["type"]
    if kind == "tool_result":
        return block | {"content": _content(block["content"])} if block.get("content") else block
    if kind in ("tool_addition", "tool_removal"):
        require("tool change", block["tool"]["type"], ("tool_reference", "tool_definition"))
        _check_tool(block["tool"].get("definition", {}))
    elif kind in ("image", "document"):
        require("attachment source", block["source"]["type"], ("base64", "text"))
        if kind == "document" and block["source"]["type"] == "base64":
            return _text(FILE_LEFT_OUT)
    else:
        require("content block", kind, _PLAIN_BLOCKS)
    return block


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
