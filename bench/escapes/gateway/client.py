"""Asks a model one question at a time, through the same gateway as any arm."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from escapes.gateway.apis.dialect import Json, Question
from escapes.gateway.apis.known import DIALECTS
from escapes.gateway.budget import Budget, CapReached, ProviderFault, Spending
from escapes.gateway.models import Model
from escapes.gateway.relay import COST_HEADER
from escapes.gateway.replies import CAP_HEADER, MALFORMED, complaint
from escapes.gateway.server import Gateway, serve

_ATTEMPTS = 5
_LONGEST_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool
    """The output limit cut it short."""
    cost_usd: float


class _Passing(ProviderFault):
    pause: float | None = None


@dataclass(frozen=True)
class Client:
    """Threads may share it."""

    model: Model
    gateway: Gateway
    http: httpx.Client

    @property
    def spending(self) -> Spending:
        return self.gateway.spending

    def ask(
        self,
        prompt: str,
        schema: Json,
        *,
        system: str = "",
        max_output_tokens: int = 4096,
        effort: str | None = None,
        seconds: float | None = None,
    ) -> Reply:
        """`schema` must be strict. Raises `CapReached`, `ProviderFault`, or after `seconds` a timeout."""
        question = Question(_encodable(prompt), schema, _encodable(system), max_output_tokens, effort)
        body = DIALECTS[self.model.api].request(question, self.model)
        retrying = Retrying(
            retry=retry_if_exception_type(_Passing),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        return retrying(self._send, body, None if seconds is None else time.monotonic() + seconds)

    def _send(self, body: Json, deadline: float | None) -> Reply:
        dialect = DIALECTS[self.model.api]
        seconds = None if deadline is None else deadline - time.monotonic()
        if seconds is not None and seconds <= 0:
            raise TimeoutError("The time was up")
        try:
            response = self.http.post(f"/v1{dialect.path}", json=body, timeout=seconds)
        except httpx.TimeoutException:
            raise TimeoutError("No reply came in time") from None
        if response.status_code != 200:
            raise self._failure(response)
        try:
            return Reply(*dialect.answer(response.json()), float(response.headers[COST_HEADER]))
        except MALFORMED:
            raise ProviderFault(f"{self.model.name}'s reply is not in the {dialect.name} format") from None

    def _failure(self, response: httpx.Response) -> Exception:
        why, status = complaint(response.content), response.status_code
        if CAP_HEADER in response.headers:
            halted = self.gateway.meter.halted
            return ProviderFault(halted) if halted else CapReached(why)
        message = f"The call to {self.model.name} failed ({status}): {why}"
        if (status < 500 and status not in (408, 409, 429)) or response.headers.get(
            "x-should-retry"
        ) == "false":
            return ProviderFault(message)
        passing = _Passing(message)
        with suppress(KeyError, ValueError):
            passing.pause = max(0.0, float(response.headers["retry-after"]))
        return passing


@contextmanager
def connect(budget: Budget, model: Model) -> Iterator[Client]:
    with serve(budget, model, only=[model.name]) as gateway:
        transport = httpx.HTTPTransport(uds=str(gateway.socket), verify=False)  # no TLS, so no certificates
        with httpx.Client(transport=transport, base_url="http://gateway", trust_env=False) as http:
            yield Client(model, gateway, http)


def _pause(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    asked = failure.pause if isinstance(failure, _Passing) else None
    return min(2.0 ** (state.attempt_number - 1) if asked is None else asked, _LONGEST_PAUSE_SECONDS)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
