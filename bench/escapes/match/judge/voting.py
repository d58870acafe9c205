"""Asking models for votes, through the gateway and under one cap."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from escapes.gateway.budget import Budget, CapReached, ProviderFault
from escapes.gateway.client import Client, connect
from escapes.gateway.models import Model
from escapes.match.judge.question import Answer, NoVerdict, instructions, read_answer
from escapes.records.judge_settings import JudgeSettings
from escapes.records.matching import Vote

T = TypeVar("T")
_AT_ONCE = 8
# A wrong key or a model that can't keep to the schema fails every time, and may be paid every time.
_MOST_FAILURES_IN_A_ROW = 10


class Poll:
    def __init__(self, budget: Budget, settings: JudgeSettings) -> None:
        self._budget, self._settings, self._failures = budget, settings, 0
        self.usd = 0.0
        self.stopped = ""
        """Why nothing more is asked, if that is so."""

    def ask(
        self, model: Model, items: Sequence[T], question: Callable[[T], str], take: Callable[[T, Vote], None]
    ) -> None:
        """`take` gets each vote as soon as it is paid for, on any thread. A failure is a vote too."""
        if self.stopped or not items:
            return

        def put(item: T) -> None:
            try:
                if not self.stopped:
                    take(item, self._vote(client, model, question(item)))
            except CapReached:
                self.stopped = "its cap ran out"
            except BaseException:
                self.stopped = "a vote could not be asked for or stored"
                raise

        with connect(self._budget, model) as client:
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                list(pool.map(put, items))
            self.usd = client.spending.usd

    def _vote(self, client: Client, model: Model, question: str) -> Vote:
        try:
            answer = self._answer(client, question)
        except (NoVerdict, ProviderFault) as error:
            self._failures += 1
            if self._failures >= _MOST_FAILURES_IN_A_ROW:
                self.stopped = f"{model.name} kept failing: {error}"
            return Vote(judge=model.name, same=None, reason=f"{model.name} failed: {error}")
        self._failures = 0
        return Vote(judge=model.name, same=answer.verdict == "same", reason=answer.reason)

    def _answer(self, client: Client, question: str) -> Answer:
        try:
            reply = client.ask(
                question,
                Answer.model_json_schema(),
                system=instructions(),
                max_output_tokens=self._settings.max_output_tokens,
                effort=self._settings.effort,
                seconds=60 * self._settings.time_limit_minutes,
            )
        except TimeoutError:
            raise NoVerdict("it did not answer in time: raise time_limit_minutes under [judge]") from None
        if reply.truncated:
            raise NoVerdict("its reply was cut short: raise the cap, or max_output_tokens under [judge]")
        return read_answer(reply.text)
