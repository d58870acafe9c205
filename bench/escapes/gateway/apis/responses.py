"""OpenAI Responses."""

from collections.abc import Collection, Mapping
from typing import Any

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

_COUNTED = {
    "model",
    "input",
    "instructions",
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "reasoning",
    "text",
}
_FIELDS = SHARED_FIELDS | _COUNTED | {"max_output_tokens", "include", "truncation", "client_metadata"}
_ITEMS = {
    *("message", "agent_message", "reasoning", "additional_tools", "tool_search_call", "tool_search_output"),
    *("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output"),
    *("local_shell_call", "local_shell_call_output", "apply_patch_call", "apply_patch_call_output"),
}
_TEXT_PARTS = {"input_text", "output_text", "text", "refusal", "reasoning_text", "encrypted_content"}
_HEADERS = (
    "originator",
    "session-id",
    "thread-id",
    "x-openai-subagent",
    "x-openai-internal-codex-responses-lite",
)


class Responses:
    name: Api = "responses"
    path = "/responses"
    count_path: str | None = "/responses/input_tokens"
    count_fields: Collection[str] = _COUNTED
    turns = "input"
    no_tool: object = "none"

    def admitted(self, body: Json, model: Model) -> Json:
        body = at_standard_price(known_fields("field", body, _FIELDS), model)
        known_fields("reasoning setting", body.get("reasoning", {}), ("effort", "summary", "context"))
        items = [_said(body["input"])] if isinstance(body["input"], str) else body["input"]
        body |= {"input": [_item(item) for item in items if not _is_stored_reasoning(item)], "store": False}
        for tool in self.tools(body):
            _check_tool(tool)
        if isinstance(choice := body.get("tool_choice"), dict):
            require("tool choice", choice["type"], ("function", "custom", "allowed_tools", "apply_patch"))
        require("instructions of type", type(body.get("instructions", "")).__name__, ["str"])
        return body

    def headers(self, sent: Mapping[str, str], key: str) -> dict[str, str]:
        return passed_on(sent, _HEADERS) | {"authorization": f"Bearer {key}"}

    def output_limit(self, body: Json) -> int | None:
        return whole_number(body.get("max_output_tokens")) or None

    def limited(self, body: Json, tokens: int, model: Model) -> Json:
        return body | {"max_output_tokens": tokens}

    def tools(self, body: Json) -> list[Json]:
        return [tool for holder in (body, *body["input"]) for tool in holder.get("tools") or []]

    def told(self, body: Json, instruction: str) -> Json:
        return body | {"input": [*body["input"], _said(instruction)]}

    def restarted(self, body: Json, text: str) -> Json:
        kept = [item for item in body["input"] if is_system(item) or item.get("type") == "additional_tools"]
        return body | {"input": [*kept, _said(text)]}

    def stripped(self, body: Json) -> Json:
        return without(body, "instructions", "tools", "tool_choice") | {"input": []}

    def usage(self, reported: Json) -> Usage:
        return read_usage(reported, "input_tokens", "output_tokens")

    def read_event(self, event: Json, reported: Json) -> bool:
        if event.get("type") not in ("response.completed", "response.incomplete"):
            return False
        reported |= event["response"].get("usage") or {}
        return True

    def request(self, question: Question, model: Model) -> Json:
        form = {"type": "json_schema", "name": "answer", "strict": True, "schema": question.schema}
        return {
            "model": model.name,
            "max_output_tokens": question.max_output_tokens,
            "instructions": question.system or None,
            "input": question.prompt,
            "text": {"format": form},
            "reasoning": {"effort": question.effort} if question.effort else None,
        }

    def answer(self, reply: Json) -> tuple[str, bool]:
        parts = [part for item in reply["output"] if item["type"] == "message" for part in item["content"]]
        return "".join(part.get("text", "") for part in parts), reply.get("status") == "incomplete"


def _check_tool(tool: Json) -> None:
    if tool["type"] == "namespace":
        for each in tool["tools"]:
            _check_tool(each)
    elif (tool["type"], tool.get("execution")) != ("tool_search", "client"):
        require("provider-side tool", tool["type"], ("function", "custom", "local_shell", "apply_patch"))


def _is_stored_reasoning(item: Json) -> bool:
    """It stands for tokens that only the provider has, and nothing is stored there."""
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))


def _item(item: Json) -> Json:
    require("input item", item.get("type") or ("message" if "role" in item else "item_reference"), _ITEMS)
    lists = [name for name in ("content", "output") if isinstance(item.get(name), list)]
    return item | {name: [_part(part) for part in item[name]] for name in lists}


def _part(part: Json) -> Any:
    for reference in ("file_id", "file_url"):
        require("attachment source", part.get(reference) and reference, [None])
    if part["type"] == "input_file":
        return {"type": "input_text", "text": FILE_LEFT_OUT}
    if part["type"] == "input_image":
        require_inline(part["image_url"])
    else:
        require("content part", part["type"], _TEXT_PARTS)
    return part


def _said(text: str) -> Json:
    return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
