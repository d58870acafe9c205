"""Asks about as many pieces as the money and the time allow."""

import json
import time
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from escapes.arms.plain_llm.questions import READING, about_files
from escapes.arms.plain_llm.sources import Piece
from escapes.gateway.budget import CapReached, ProviderFault, Shortage
from escapes.gateway.client import Client
from escapes.records.base import digest
from escapes.records.portion import Portion
from escapes.workspace.files import read_record, write_record

_AT_ONCE = 4
# About 50,000 tokens: models read a longer text less closely.
_MOST_BYTES = 200_000
_MOST_OUTPUT_TOKENS = 16_000
_LEAST_OUTPUT_TOKENS = 256
_USUAL_WINDOW = 32_000
_BYTES_PER_TOKEN = 2.5
# The rest of a request, and what the provider adds to it.
_ENVELOPE_BYTES = 3000


@dataclass(frozen=True)
class Allowance:
    """How large a question and its answer may be."""

    client: Client
    cap_usd: float

    @cached_property
    def output_tokens(self) -> int:
        price = self.client.model.worst_usd(0, 1)
        share = int(self.cap_usd / 5 / price) if price else _MOST_OUTPUT_TOKENS
        return max(min(share, _MOST_OUTPUT_TOKENS, self._window // 4), _LEAST_OUTPUT_TOKENS)

    @property
    def left_usd(self) -> float:
        return self.cap_usd - self.client.spending.usd

    def worst_usd(self, prompt: str, output_tokens: int) -> float:
        return self.client.model.worst_usd(_size(prompt), output_tokens)

    def covers(self, prompt: str, output_tokens: int, usd: float) -> bool:
        most = min(_MOST_BYTES, (self._window - output_tokens) * _BYTES_PER_TOKEN)
        return _size(prompt) <= most and self.worst_usd(prompt, output_tokens) <= usd

    def share_of(self, text: str, usd: float) -> str:
        """Its start, if the whole would take more than half of a question."""
        count = bisect_right(
            range(min(len(text), _MOST_BYTES)), False, key=lambda end: not self._covers_twice(text[:end], usd)
        )
        return text if count == len(text) else f"{text[:count]}\n[The rest is left out.]"

    def _covers_twice(self, text: str, usd: float) -> bool:
        return self.covers(text * 2, self.output_tokens, usd)

    @property
    def _window(self) -> int:
        return self.client.model.context_window or _USUAL_WINDOW


@dataclass
class Asking:
    allowance: Allowance
    task: str
    diff: str
    schema: dict[str, Any]
    effort: str | None
    deadline: float
    folder: Path
    """Where answers are kept as they come."""
    ran_out: Shortage | None = field(default=None, init=False)
    fault: str = field(default="", init=False)

    def read(self, pieces: Sequence[Piece], kept_usd: float) -> list[Portion]:
        """In the order of their pieces. `kept_usd` is not spent, unless one question covers them all."""
        places = {piece.name: place for place, piece in enumerate(pieces)}
        earlier = (read_record(path, Portion) for path in self.folder.glob("*.json"))
        portions = [portion for portion in earlier if places.keys() >= set(portion.pieces)]
        done = {name for portion in portions for name in portion.pieces}
        unread = [piece for piece in pieces if piece.name not in done]
        if not portions and self._fitting(unread, self.allowance.left_usd) == len(unread):
            kept_usd = 0
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            while unread and not (self.ran_out or self.fault):
                wave = self._next_wave(unread, self.allowance.left_usd - kept_usd)
                self.ran_out = None if wave else "money"
                portions += filter(None, pool.map(self._ask, wave))
                unread = unread[sum(map(len, wave)) :]
        return sorted(portions, key=lambda portion: places[portion.pieces[0]])

    def _next_wave(self, pieces: list[Piece], usd: float) -> list[list[Piece]]:
        """Calls cost less than their worst case, so a small question waits for the change from the others."""
        wave: list[list[Piece]] = []
        while len(wave) < _AT_ONCE and (count := self._fitting(pieces, usd)):
            if wave and count < self._fitting(pieces, float("inf")):
                break
            wave.append(pieces[:count])
            usd -= self.allowance.worst_usd(self._prompt(pieces[:count]), self.allowance.output_tokens)
            pieces = pieces[count:]
        return wave

    def _fitting(self, pieces: list[Piece], usd: float) -> int:
        def is_too_much(count: int) -> bool:
            return not self.allowance.covers(self._prompt(pieces[:count]), self.allowance.output_tokens, usd)

        most = bisect_right(list(accumulate(len(piece.text) for piece in pieces)), _MOST_BYTES)
        return bisect_right(range(1, most + 1), False, key=is_too_much)

    def _prompt(self, pieces: list[Piece]) -> str:
        return about_files(self.task, self.diff, pieces)

    def _ask(self, pieces: list[Piece]) -> Portion | None:
        try:
            reply = self.allowance.client.ask(
                self._prompt(pieces),
                self.schema,
                system=READING,
                max_output_tokens=self.allowance.output_tokens,
                effort=self.effort,
                seconds=self.deadline - time.monotonic(),
            )
        except CapReached:
            self.ran_out = "money"
        except TimeoutError:
            self.ran_out = "time"
        except ProviderFault as fault:
            self.fault = str(fault)
        else:
            names = [piece.name for piece in pieces]
            portion = Portion(
                pieces=names, answer=reply.text, truncated=reply.truncated, cost_usd=reply.cost_usd
            )
            write_record(self.folder / f"{digest(names[0])}.json", portion)
            return portion
        return None


def _size(prompt: str) -> int:
    """In bytes as it is sent, which is what the gateway must assume that it has in tokens."""
    return len(json.dumps(prompt, ensure_ascii=False).encode(errors="replace")) + _ENVELOPE_BYTES
