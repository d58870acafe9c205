"""What each kind of reply from GitHub means: an answer, a reason to try again, or a refusal."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from escapes.errors import EscapesError, InputError

Node = dict[str, Any]
_WITHHELD = ("FORBIDDEN", "NOT_FOUND", "INSUFFICIENT_SCOPES")
_TOKEN_REMEDY = "Check GITHUB_TOKEN, or the App under [github], and that it may read issues and pull requests"


@dataclass(frozen=True)
class Answer:
    data: Node
    withheld: list[list[str | int]]
    """The paths in `data` that this token may not see."""


class TryAgain(EscapesError):
    pass


class Throttled(TryAgain):
    def __init__(self, cause: str, seconds: float | None) -> None:
        super().__init__(cause)
        self.seconds = seconds
        """How long GitHub says to wait."""


class TooHeavy(TryAgain):
    """A smaller page may pass."""


class InvalidQuery(EscapesError):
    """The server didn't run it at all."""


class StaleCursor(EscapesError):
    pass


def read_reply(response: httpx.Response) -> Answer:
    """Partial data is an answer only where the rest is forbidden: anything else would shrink a set."""
    body = _body(response)
    errors = [error for error in body.get("errors") or [] if isinstance(error, dict)]
    kinds = {error.get("type") for error in errors}
    status, data = response.status_code, body.get("data")
    words = "; ".join(dict.fromkeys(str(it["message"]) for it in (body, *errors) if it.get("message")))
    said = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", words)[:500] or f"HTTP {status} with no answer"
    refused = status != 200 or bool(errors) or not data

    if status == 401 or (refused and response.headers.get("x-ratelimit-limit") == "0"):
        raise InputError(f"GitHub doesn't accept our credentials ({said}). {_TOKEN_REMEDY}")
    limited = re.search(r"(?i)rate limit|abuse detection", said) or kinds & {"RATE_LIMITED", "RATE_LIMIT"}
    if status == 429 or limited or (status == 403 and "retry-after" in response.headers):
        raise Throttled(said, _told_to_wait(response.headers, secondary="secondary" in said.lower()))
    too_much = kinds & {"RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}
    timed_out = "NOT_FOUND" not in kinds and re.search(r"(?i)timeout|timed? ?out", said)
    if status in (502, 504) or too_much or timed_out:
        raise TooHeavy(said)
    if status >= 500 or status == 408 or (status == 200 and not data and not errors):
        raise TryAgain(said)
    if status != 200:
        remedy = _TOKEN_REMEDY if status == 403 else "Check the repository, and api_url under [github]"
        raise InputError(f"GitHub refused with HTTP {status} ({said}). {remedy}")
    if "INVALID_CURSOR_ARGUMENTS" in kinds:
        raise StaleCursor(said)
    if not kinds <= set(_WITHHELD):
        if "data" in body or "something went wrong" in said.lower():
            raise TryAgain(said)
        raise InvalidQuery(f"GitHub rejected the query: {said}")
    if not isinstance(data, dict) or None in data.values():
        if "NOT_FOUND" in kinds:
            raise InputError(f"{said} Check the name, and that the token may see it if it is private")
        raise InputError(f"GitHub refused ({said}). {_TOKEN_REMEDY}") if errors else TryAgain(said)
    return Answer(data, [error.get("path") or [] for error in errors])


def _body(response: httpx.Response) -> Node:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _told_to_wait(headers: httpx.Headers, *, secondary: bool) -> float | None:
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    reset = headers.get("x-ratelimit-reset", "")
    if reset.isdecimal() and (not secondary or headers.get("x-ratelimit-remaining") == "0"):
        now = parsedate_tz(headers.get("date"))  # GitHub's clock, since ours may be wrong.
        seconds = int(reset) - (mktime_tz(now) if now else time.time())
        # A reset long past belongs to some other limit.
        return max(seconds, 0) + 1 if seconds > -5 else None
    return None
