"""The scripted provider's own tokenizer, cache and prices. It shares nothing with the gateway."""

import json
import math
from dataclasses import dataclass
from fractions import Fraction

# Dollars per million tokens: input, output, cache read, cache write, cache write for an hour.
PRICES = {
    "claude-opus-5-6": ("4", "20", "0.2", "5", "8"),
    "claude-sonnet-5-6": ("2", "10", "0.1", "2.5", "4"),
    "claude-haiku-4-5": ("1", "5", "0.1", "1.25", "2"),
    "gpt-6.3-astra": ("8", "40", "0.4", "10", "10"),
    "gpt-6.2-sol": ("2", "10", "0.1", "2.5", "2.5"),
    "gpt-5.5": ("5", "30", "0.5", "5", "5"),
}
ANY_OTHER = ("1", "5", "1", "1", "1")
LONG_CONTEXT = 272_000
IMAGE_TOKENS = 4000


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    read: int
    written: int
    for_an_hour: bool
    truncated: bool

    def cost(self, model):
        plain, output, read, write, hour = map(Fraction, PRICES.get(model, ANY_OTHER))
        given = (self.input - self.read - self.written) * plain + self.read * read
        given += self.written * (hour if self.for_an_hour else write)
        if model.startswith("gpt-") and self.input > LONG_CONTEXT:
            given, output = given * 2, output * Fraction(3, 2)
        return (given + self.output * output) / 1_000_000


def prefixes(body, bytes_per_token):
    """A hash and a count of tokens for each start of the prompt that could be cached."""
    turns = body.get("messages") or body["input"]
    head = [body.get(name) for name in ("model", "tools", "system", "instructions")]
    mark, tokens, found = 0, 300 if body.get("tools") else 10, []
    for part in [head, *([turns] if isinstance(turns, str) else turns)]:
        text = json.dumps(part, ensure_ascii=False, separators=(",", ":"))
        text = text.replace(',"cache_control":{"type":"ephemeral"}', "")
        mark = hash((mark, text))
        tokens += math.ceil(len(text.encode()) / bytes_per_token)
        tokens += IMAGE_TOKENS * (text.count('"type":"base64"') + text.count('"data:image/'))
        found.append((mark, tokens))
    return found
