"""What differs between one agent's command-line program and another's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from escapes.records.price_settings import Api

STATE = "/run/escapes/agent"
"""Its settings and its session, which last for one scan."""
TOOL_CALL = "\0"


@dataclass(frozen=True)
class AgentCli:
    program: str
    npm_package: str
    api: Api
    efforts: tuple[str, ...]
    start: str
    """Its arguments to work on the prompt on standard input, printing one JSON event a line."""
    resume: str
    """Likewise, to go on with the session that was cut short."""
    env: dict[str, str]
    files: dict[str, str]
    """Written in `STATE`."""
    compacting: Callable[["AgentCli", int], "AgentCli"]
    """The same, set to compact its context at this many tokens, or at its own point if that is earlier."""
    said: Callable[[Any], str]
    """What the agent said to the user in an event, with `TOOL_CALL` wherever it went back to work."""
    error: Callable[[Any], str | None]
    """The failure that an event reports."""
