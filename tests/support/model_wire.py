"""A scripted reply as each of the three protocols spells it: the whole body, and the same as events."""

import json


def messages(reply, model, tokens, number):
    usage = {
        "input_tokens": tokens.input - tokens.read - tokens.written,
        "cache_read_input_tokens": tokens.read,
        "cache_creation_input_tokens": tokens.written,
        "cache_creation": {"ephemeral_1h_input_tokens": tokens.written * tokens.for_an_hour},
        "output_tokens": tokens.output,
        "inference_geo": reply.region,
    }
    if reply.tool:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": reply.arguments}
        empty, delta = (
            {"input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)},
        )
    else:
        block = {"type": "text", "text": reply.text}
        empty, delta = {"text": ""}, {"type": "text_delta", "text": reply.text}
    stop = {"stop_reason": "max_tokens" if tokens.truncated else "tool_use" if reply.tool else "end_turn"}
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    return head | stop | {"content": [block], "usage": usage}, [
        {"type": "message_start", "message": head | {"content": [], "usage": usage | {"output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": tokens.output}},
        {"type": "message_stop"},
    ]


def responses(reply, model, tokens, number):
    called = {"call_id": f"call_{number}", "name": reply.tool}
    if reply.namespace:
        called["namespace"] = reply.namespace
    if not reply.tool:
        text = {"type": "output_text", "text": reply.text, "annotations": []}
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [text]}
    elif isinstance(reply.arguments, str):
        item = called | {"type": "custom_tool_call", "id": f"ctc_{number}", "input": reply.arguments}
    else:
        item = called | {
            "type": "function_call",
            "id": f"fc_{number}",
            "arguments": json.dumps(reply.arguments),
        }
    status = "incomplete" if tokens.truncated else "completed"
    head = {"id": f"resp_{number}", "object": "response", "model": model, "error": None}
    whole = head | {"status": status, "output": [item], "usage": _usage(tokens, "input", "output")}
    if tokens.truncated:
        whole["incomplete_details"] = {"reason": "max_output_tokens"}
    return whole, [
        {"type": "response.created", "response": head | {"status": "in_progress", "usage": None}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": f"response.{status}", "response": whole},
    ]


def chat(reply, model, tokens, number):
    message = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        ]
    stop = {
        "index": 0,
        "finish_reason": "length" if tokens.truncated else "tool_calls" if reply.tool else "stop",
    }
    head, usage = {"id": f"chatcmpl-{number}", "model": model}, _usage(tokens, "prompt", "completion")
    return head | {"choices": [stop | {"message": message}], "usage": usage}, [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [stop | {"delta": {}}]},
        head | {"choices": [], "usage": usage},
        "[DONE]",
    ]


def _usage(tokens, given, made):
    return {
        f"{given}_tokens": tokens.input,
        f"{given}_tokens_details": {"cached_tokens": tokens.read, "cache_write_tokens": tokens.written},
        f"{made}_tokens": tokens.output,
        f"{made}_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": tokens.input + tokens.output,
    }


def frame(event):
    if event == "[DONE]":
        return b"data: [DONE]\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


SPELLINGS = {"messages": messages, "responses": responses, "chat": chat}
