"""A request that may be forwarded, and a bound on its input that needs no tokenizer."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pydantic_core import to_json

from escapes.gateway.apis.dialect import Dialect, Json
from escapes.gateway.models import Model
from escapes.records.ledger import Usage

# What a provider adds to a request: its chat template, and its prompts for tools and for a schema.
HIDDEN_TOKENS = 400
_HIDDEN_TOOL_TOKENS = 1500
# A few bytes can be a large picture. The dearest models charge about this for one.
_IMAGE_TOKENS = 50_000
_IMAGE_MARKS = (b'"type":"image"', b'"type":"input_image"', b'"type":"image_url"')
# These decide which parts of a request the model is shown.
_SETTINGS = ("model", "thinking", "reasoning", "context_management", "truncation")
# With these words Claude Code and Codex ask for the summary that replaces their context.
_COMPACTION_MARKS = (b"Your task is to create a detailed summary of", b"CONTEXT CHECKPOINT COMPACTION")

# The hash of a part of a request, and the most tokens that it can be.
Part = tuple[int, int]


@dataclass(frozen=True)
class Call:
    dialect: Dialect
    model: Model
    body: Json
    headers: dict[str, str]
    is_subagents: bool = False
    """It may not spend what is kept back for the agent that hands in the answer."""

    @cached_property
    def tools(self) -> list[Json]:
        return self.dialect.tools(self.body)

    @property
    def is_compaction(self) -> bool:
        latest = to_json(self.body[self.dialect.turns][-2:])
        return any(mark in latest for mark in _COMPACTION_MARKS)

    @cached_property
    def cache_minutes(self) -> int:
        """For how long its input may be written to the cache."""
        if any(b'"ttl":' in piece for piece in self._pieces):
            return 60
        asked = any(b'"cache_control":' in piece for piece in self._pieces)
        return 5 if asked or self.dialect.name != "messages" else 0

    @cached_property
    def parts(self) -> Counter[Part]:
        """No token is shorter than a byte."""
        return Counter((hash(piece), len(piece) + self._unseen(piece)) for piece in self._pieces)

    @cached_property
    def hidden_tokens(self) -> int:
        return HIDDEN_TOKENS + _HIDDEN_TOOL_TOKENS * bool(self.tools)

    @cached_property
    def settings(self) -> bytes:
        return to_json([self.dialect.name, *(self.body.get(name) for name in _SETTINGS)])

    @cached_property
    def _pieces(self) -> list[bytes]:
        def pieces() -> Iterator[bytes]:
            for name, value in self.body.items():
                yield from map(to_json, value) if isinstance(value, list) else [to_json({name: value})]

        return list(pieces())

    def _unseen(self, piece: bytes) -> int:
        """Tokens that the piece stands for and does not hold."""
        tokens = _IMAGE_TOKENS * sum(map(piece.count, _IMAGE_MARKS)) if b"image" in piece else 0
        if references := piece.count(b'"type":"tool_reference"'):
            tokens += references * max((len(to_json(tool)) for tool in self.tools), default=0)
        return tokens


@dataclass(frozen=True)
class Size:
    tokens: int
    """The input can't be more."""
    cached: int = 0
    """How much of it will probably be read from the cache."""


class Sizes:
    """Remembers what recent requests came to, since an agent's next one is mostly its last."""

    def __init__(self) -> None:
        self._recent: deque[tuple[bytes, Counter[Part], Usage]] = deque(maxlen=12)

    def learn(self, call: Call, usage: Usage) -> None:
        self._recent.append((call.settings, call.parts, usage))

    def bound(self, call: Call) -> Size:
        weight = _weight(call.parts)
        sizes = [Size(call.hidden_tokens + weight)]
        for settings, parts, usage in self._recent:
            if settings == call.settings:
                added = _weight(call.parts - parts)
                # The earlier reply may come back sealed, in fewer bytes than it has tokens.
                tokens = usage.input + usage.output + added + call.hidden_tokens
                continues = weight - added >= 0.8 * _weight(parts)
                cached = usage.input if continues and usage.cache_read + usage.cache_write else 0
                sizes.append(Size(tokens, cached))
        return min(sizes, key=lambda size: size.tokens)


def _weight(parts: Counter[Part]) -> int:
    return sum(tokens * times for (_, tokens), times in parts.items())
