"""How much to ask for at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from escapes.mine.github.client import Client
from escapes.mine.github.replies import Answer, TooHeavy


@dataclass
class Pace:
    """Halves a page that is too heavy. It grows back, but later after each failure: timeouts cost points."""

    size: int
    most: int
    _patience: int = 1
    _streak: int = 0

    def ask(self, client: Client, query: str, variables: Callable[[int], dict[str, Any]]) -> Answer:
        """`variables` is given the page's size."""
        if self._streak >= self._patience:
            self.size, self._streak = min(self.size * 2, self.most), 0
        while True:
            try:
                answer = client.ask(query, variables(self.size), can_shrink=self.size > 1)
            except TooHeavy:
                self.size, self._streak, self._patience = self.size // 2, 0, min(self._patience * 2, 16)
            else:
                self._streak += 1
                return answer
