"""Queries to GitHub, one at a time, under the one retry policy."""

import logging
import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from escapes.errors import EscapesError
from escapes.mine.github.credentials import Token
from escapes.mine.github.replies import Answer, InvalidQuery, Throttled, TooHeavy, TryAgain, read_reply
from escapes.workspace.locks import locked

_ATTEMPTS = 6
_LONGEST_WAIT = 3700  # GitHub's budget is renewed hourly.
_OPTIONAL_FIELD = re.compile(r"^ *(\w+) .*# optional$", re.MULTILINE)
_log = logging.getLogger(__name__)


def query_text(name: str) -> str:
    text = files(__package__).joinpath(f"{name}.graphql").read_text(encoding="utf-8")
    return text + query_text("issue_fields") if "...IssueFields" in text else text


@dataclass
class Client:
    http: httpx.Client
    url: str
    token: Token = field(repr=False)
    turn: Path
    """What every miner of the workspace locks to ask, since GitHub throttles a user who asks in parallel."""
    _lacks: set[str] = field(default_factory=set)
    """Optional fields that this server is too old to have."""

    def ask(self, query: str, variables: dict[str, Any], *, can_shrink: bool = False) -> Answer:
        """With `can_shrink`, TooHeavy is left to the caller, who will ask for less."""

        def worth_retrying(error: BaseException) -> bool:
            return isinstance(error, TryAgain) and not (can_shrink and isinstance(error, TooHeavy))

        retrying = Retrying(
            retry=retry_if_exception(worth_retrying),
            wait=_seconds_to_wait,
            stop=stop_after_attempt(_ATTEMPTS),
            before_sleep=lambda state: _log.warning(
                "GitHub: %s. Waiting %.0f s", _fault(state), state.upcoming_sleep
            ),
            retry_error_callback=self._give_up,
        )
        # The turn is kept through the waits, so that a limit met by one miner holds back all of them.
        with locked(self.turn):
            return retrying(self._attempt, query, variables)

    def _attempt(self, query: str, variables: dict[str, Any]) -> Answer:
        text = _OPTIONAL_FIELD.sub(lambda line: "" if line[1] in self._lacks else line[0], query_text(query))
        try:
            return read_reply(self._post({"query": text, "variables": variables}))
        except InvalidQuery as error:
            if not (lacks := {name for name in _OPTIONAL_FIELD.findall(text) if f"'{name}'" in str(error)}):
                raise
        self._lacks |= lacks
        return self._attempt(query, variables)

    def _post(self, payload: dict[str, Any]) -> httpx.Response:
        """Redirects are followed here, since httpx would turn the POST into a GET, and to any host."""
        url = httpx.URL(self.url)
        for _ in range(5):
            try:
                response = self.http.post(
                    url, json=payload, headers={"Authorization": f"Bearer {self.token()}"}
                )
            except httpx.ReadTimeout:
                raise TooHeavy("no reply in time") from None
            except httpx.RequestError as error:
                raise TryAgain(str(error) or type(error).__name__) from None
            moved = response.next_request
            if not moved or (moved.url.scheme, moved.url.netloc) != (url.scheme, url.netloc):
                break
            url = moved.url
        return response

    def _give_up(self, state: RetryCallState) -> None:
        raise EscapesError(
            f"{self.url} gave no answer in {_ATTEMPTS} tries ({_fault(state)}). "
            "Run the command again: it goes on from where it stopped"
        )


def _fault(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _seconds_to_wait(state: RetryCallState) -> float:
    fault = _fault(state)
    if isinstance(fault, Throttled) and fault.seconds is not None:
        return min(fault.seconds, _LONGEST_WAIT)
    return (60 if isinstance(fault, Throttled) else 1) * 2.0 ** (state.attempt_number - 1)
