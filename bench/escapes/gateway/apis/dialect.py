"""What the gateway must know of a protocol, and the checks that all three share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from escapes.gateway.models import Model
from escapes.records.ledger import Usage
from escapes.records.price_settings import Api

Json = dict[str, Any]

# Its tokens are not bounded by its bytes. An agent may well open one, and a refusal would end its run.
FILE_LEFT_OUT = "[An attached file was left out: only text and images can be sent.]"


class Refusal(Exception):
    """The request could slip past the cap or reach the web, or it is not understood."""


@dataclass(frozen=True)
class Question:
    prompt: str
    schema: Json
    system: str
    max_output_tokens: int
    effort: str | None


class Dialect(Protocol):
    name: Api
    path: str
    count_path: str | None
    """Where the provider counts a request's tokens, free of charge."""
    count_fields: Collection[str]
    turns: str
    """The field that holds the conversation."""
    no_tool: object
    """The `tool_choice` that allows none."""

    def admitted(self, body: Json, model: Model) -> Json:
        """The request as it may be forwarded, or a `Refusal`."""

    def headers(self, sent: Mapping[str, str], key: str) -> dict[str, str]: ...

    def output_limit(self, body: Json) -> int | None: ...

    def limited(self, body: Json, tokens: int, model: Model) -> Json: ...

    def tools(self, body: Json) -> list[Json]: ...

    def told(self, body: Json, instruction: str) -> Json:
        """The same conversation, with an instruction at its end."""

    def restarted(self, body: Json, text: str) -> Json:
        """A new conversation of one message, with the same system prompt, tools and settings."""

    def stripped(self, body: Json) -> Json:
        """With no turns, system prompt or tools: only the model and the form of answer are left."""

    def usage(self, reported: Json) -> Usage: ...

    def read_event(self, event: Json, reported: Json) -> bool:
        """Adds what a streamed event says of usage to `reported`. True if it ends the reply."""

    def request(self, question: Question, model: Model) -> Json: ...

    def answer(self, reply: Json) -> tuple[str, bool]:
        """The text, and whether the output limit cut it short."""


def is_system(turn: Json) -> bool:
    return turn.get("role") in ("system", "developer")


def require(what: str, value: object, known: Collection[object]) -> None:
    if value not in known:
        raise Refusal(f"The gateway does not forward the {what} {str(value)[:60]!r}")


def known_fields(what: str, fields: Json, known: Collection[str]) -> Json:
    """Without those that are null, which some clients send for all that they don't use."""
    given = {name: value for name, value in fields.items() if value is not None}
    for name in given:
        require(what, name, known)
    return given


def require_inline(url: str) -> None:
    if not url.startswith("data:image/"):
        raise Refusal("The gateway forwards an image only as a data: URL")


def whole_number(value: object) -> int:
    """A count of tokens, where null is none."""
    if value is None:
        return 0
    if not isinstance(value, int) or isinstance(value, bool) or value < 0:
        raise ValueError("a count of tokens must be a whole number")
    return value


def passed_on(sent: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    return {name: sent[name] for name in ("user-agent", *names) if name in sent}


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
