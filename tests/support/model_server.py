"""A scripted model provider on loopback, for Messages, Responses and Chat Completions."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.model_bill import Tokens, prefixes
from support.model_wire import SPELLINGS, frame

CALLS = {"/v1/messages": "messages", "/v1/responses": "responses", "/v1/chat/completions": "chat"}
COUNTS = ("/v1/messages/count_tokens", "/v1/responses/input_tokens")
LIMITS = ("max_tokens", "max_output_tokens", "max_completion_tokens")


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool: str | None = None
    arguments: dict | str = field(default_factory=dict)
    namespace: str | None = None
    output_tokens: int | None = None
    """By default, those of the text. The request's limit cuts it short, unless `ignores_limit`."""
    ignores_limit: bool = False
    status: int = 200
    """With any other, `text` is the error's message. A 500, 502 or 504 is billed all the same."""
    cut: bool = False
    """Billed in full, but the connection drops before the usage is sent."""
    no_usage: bool = False
    cache_miss: bool = False
    region: str = "global"
    """Messages reports it, and any other is billed at a tenth more."""
    delay: float = 0
    """Seconds before the reply starts."""
    until: threading.Event | None = None
    """A stream stops after its first event, and any other reply before it starts, until this is set."""


@dataclass(frozen=True)
class Request:
    api: str
    headers: dict
    text: str
    body: dict

    @cached_property
    def tools(self):
        """Their names."""
        items = self.body.get("input")
        holders = [self.body, *(items if isinstance(items, list) else [])]
        offered = [tool for holder in holders for tool in holder.get("tools") or []]
        return [
            each.get("function", each).get("name") for tool in offered for each in tool.get("tools", [tool])
        ]

    @property
    def limit(self):
        return next((self.body[name] for name in LIMITS if name in self.body), 128_000)

    @property
    def is_last_call(self):
        return "this is your last turn" in self.text

    @property
    def is_compaction(self):
        """As Claude Code and Codex word it."""
        return any(mark in self.text for mark in ("create a detailed summary of", "Create a handoff summary"))

    @property
    def turn(self):
        """How many results of tools it holds."""
        marks = ('"type":"tool_result"', '_call_output"', '"role":"tool"')
        return sum(map(json.dumps(self.body, separators=(",", ":")).count, marks))


def shell(command, **more):
    """Runs a command with whichever tool the agent has for that."""

    def reply(request):
        if "exec" in request.tools:
            script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
            return Reply(tool="exec", arguments=script, **more)
        if "exec_command" in request.tools:
            return Reply(tool="exec_command", arguments={"cmd": command}, **more)
        return Reply(tool="Bash", arguments={"command": command}, **more)

    return reply


def answer(value, **more):
    """Hands in a JSON value, in whichever way the agent takes it."""

    def reply(request):
        if "StructuredOutput" in request.tools:
            return Reply(tool="StructuredOutput", arguments=value, **more)
        return Reply(json.dumps(value), **more)

    return reply


class ModelServer:
    """`script` is a function from a request to a reply, or a list of either, whose last item repeats."""

    key = "sk-made-up-0123456789abcdef"

    def __init__(self, script, *, bytes_per_token=4, counts=True):
        self.bytes_per_token, self.counts = bytes_per_token, counts
        self.closed = threading.Event()
        self._lock = threading.Lock()
        self.start_again(script)

    def start_again(self, script):
        self.script, self.requests, self.counted = script, [], 0
        self._bill, self._cache = Fraction(0), set()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.provider = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def bill(self):
        return float(self._bill)

    def write_env(self, path):
        keys = f"ANTHROPIC_API_KEY={self.key}\nOPENAI_API_KEY={self.key}\n"
        path.write_text(f"{keys}ANTHROPIC_BASE_URL={self.url}\nOPENAI_BASE_URL={self.url}/v1\n")
        return path

    def take(self, request):
        """The reply, its tokens and its number. It is billed before any of it is sent."""
        with self._lock:
            self.requests.append(request)
            number, reply = len(self.requests), self.script
        if isinstance(reply, list):
            reply = reply[min(number, len(reply)) - 1]
        while callable(reply):
            reply = reply(request)
        wanted = reply.output_tokens or len(reply.text + json.dumps(reply.arguments)) // 4 + 1
        output = wanted if reply.ignores_limit else min(wanted, request.limit)
        if output < wanted:
            reply = replace(reply, text=reply.text[: len(reply.text) * output // wanted], tool=None)
        starts = prefixes(request.body, self.bytes_per_token)
        given = starts[-1][1]
        caches = request.api != "messages" or '"cache_control"' in request.text
        with self._lock:
            hits = [tokens for mark, tokens in starts if mark in self._cache and not reply.cache_miss]
            read = max(hits, default=0) * caches
            tokens = Tokens(
                given, output, read, (given - read) * caches, '"1h"' in request.text, output < wanted
            )
            if reply.status in (200, 500, 502, 504):
                self._bill += tokens.cost(request.body["model"]) * Fraction(
                    10 + (reply.region != "global"), 10
                )
                self._cache.update(mark for mark, _ in starts)
        return reply, tokens, number


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        provider, path = self.server.provider, self.path.partition("?")[0]
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if key != provider.key:
            self._error(401, f"Incorrect API key provided: {key}")
        elif path in COUNTS and provider.counts:
            provider.counted += 1
            self._json(200, {"input_tokens": prefixes(json.loads(text), provider.bytes_per_token)[-1][1]})
        elif path not in CALLS:
            self._error(404, "No such endpoint")
        else:
            self._reply(provider, Request(CALLS[path], headers, text, json.loads(text)))

    def _reply(self, provider, request):
        if request.body.get("thinking", {}).get("budget_tokens", 0) >= request.limit:
            return self._error(400, "max_tokens must be greater than thinking.budget_tokens")
        reply, tokens, number = provider.take(request)
        provider.closed.wait(reply.delay)
        if reply.status != 200:
            return self._error(reply.status, reply.text or "Scripted failure")
        whole, events = SPELLINGS[request.api](reply, request.body["model"], tokens, number)
        if reply.no_usage:
            whole, events = json.loads(json.dumps([whole, events]).replace('"usage":', '"other":'))
        if request.api == "chat" and not request.body.get("stream_options", {}).get("include_usage"):
            del events[-2]
        self.close_connection = reply.cut
        if request.body.get("stream"):
            return self._stream(events, reply)
        if reply.until:
            reply.until.wait(60)
        return None if reply.cut else self._json(200, whole)

    def _stream(self, events, reply):
        self._head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for part in (events[:1], events[1:2] if reply.cut else events[1:]):
            content = b"".join(map(frame, part))
            self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))
            if reply.until:
                reply.until.wait(60)
        if not reply.cut:
            self.wfile.write(b"0\r\n\r\n")

    def _error(self, status, message):
        self._json(status, {"type": "error", "error": {"type": "api_error", "message": message}})

    def _json(self, status, body):
        content = json.dumps(body).encode()
        self._head(
            status, {"content-type": "application/json", "content-length": len(content), "retry-after": 0}
        )
        self.wfile.write(content)

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
