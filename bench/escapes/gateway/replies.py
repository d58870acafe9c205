"""Reading a provider's reply as it passes, and the gateway's own errors."""

from contextlib import suppress

from aiohttp import web
from pydantic_core import from_json

from escapes.gateway.apis.dialect import Dialect, Json
from escapes.records.ledger import Usage

CAP_HEADER = "x-escapes-cap"
# What JSON of the wrong shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def usage_of(dialect: Dialect, reported: Json) -> Usage | None:
    """None unless it can be believed: some servers report zeros when they don't count."""
    with suppress(*MALFORMED):
        usage = dialect.usage(reported)
        return usage if usage.input else None
    return None


class EventStream:
    """Passes on whole lines, so that a key is never split between two chunks."""

    def __init__(self, dialect: Dialect, hides_usage: bool) -> None:
        self.ended = False
        self.error = b""
        self._dialect, self._hides_usage = dialect, hides_usage
        self._reported: Json = {}
        self._rest = b""

    def feed(self, chunk: bytes) -> bytes:
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        return b"".join(line + b"\n" for line in lines if self._read(line))

    def close(self) -> bytes:
        return self.feed(b"\n") if self._rest else b""

    @property
    def usage(self) -> Usage | None:
        return usage_of(self._dialect, self._reported)

    def _read(self, line: bytes) -> bool:
        """False for a line that the client would not expect."""
        if not line.startswith(b"data:"):
            return True
        data = line[5:].strip()
        with suppress(*MALFORMED):
            event = {"type": "[DONE]"} if data == b"[DONE]" else from_json(data)
            if event.get("error") or event.get("type") in ("error", "response.failed"):
                self.error = data
            self.ended |= self._dialect.read_event(event, self._reported) and not self.error
            return not (self._hides_usage and event.get("choices") == [] and event.get("usage"))
        return True


def complaint(content: bytes) -> str:
    """The message in a provider's error, on one short line."""
    text = content.decode(errors="replace")
    with suppress(*MALFORMED):
        parsed = from_json(content)
        text = str(parsed.get("response", parsed)["error"]["message"])
    return " ".join(text.split())[:300]


def error(status: int, kind: str, message: str, *, retry: bool = False) -> web.Response:
    """In a shape that the clients of all three protocols understand."""
    body = {"type": "error", "error": {"type": kind, "code": kind, "message": message}}
    return web.json_response(body, status=status, headers={"x-should-retry": str(retry).lower()})


def out_of_money(message: str) -> web.Response:
    """The one answer at which both Claude Code and Codex stop at once."""
    response = error(429, "insufficient_quota", message)
    response.headers[CAP_HEADER] = "reached"
    return response
