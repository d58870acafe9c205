"""What may be published without giving the set away: totals, and the set's hash."""

import re
from collections.abc import Collection
from typing import Any

from escapes.records.config import Config
from escapes.records.results import Results

# These name products or bugs, or date them. A language can name a product too.
_PRIVATE_LISTS = {"products", "bugs", "outcomes", "gaps", "forward_by_day", "left_out", "details"}
_PUBLIC_BREAKDOWNS = {"rung", "class", "severity", "direction", "cutoff"}
# Users choose these, and often after a product.
_NAMES = {"name", "set_name", "label", "labels", "arm", "other_arm", "tied_with", "model", "tool_version"}
# Any text under another key is blanked, so that a field added later is private until it is listed here.
_OWN_WORDS = {
    *("hash", "hashes", "set_hash", "suite_hash", "version", "part", "step", "mode", "source", "dimension"),
    *("value", "verdict", "reason", "metric", "unit", "item", "kind", "trap", "labelled_by"),
}


def totals_only(results: Results, config: Config, known_arms: Collection[str]) -> Results:
    products = {each.product for scored in results.sets for each in scored.products}
    mask = _Mask(products | {each.repo for each in config.products}, known_arms)

    def public(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: public(each, key if key == "hashes" else name) for name, each in value.items()}
        if isinstance(value, list):
            if key == "breakdowns":
                value = [each for each in value if each["dimension"] in _PUBLIC_BREAKDOWNS]
            return [] if key in _PRIVATE_LISTS else [public(each, key) for each in value]
        if isinstance(value, str) and key not in _OWN_WORDS:
            return mask(value) if key in _NAMES else ""
        return value

    return Results.model_validate(public(results.model_dump(by_alias=False), ""))


class _Mask:
    """Hides a whole name that holds a product's owner or name. Names that differ stay different."""

    def __init__(self, products: Collection[str], exempt: Collection[str]) -> None:
        self._secrets = {_words(part) for product in products for part in product.split("/")}
        self._aliases = {name: name for name in exempt}
        self._hidden = 0

    def __call__(self, name: str) -> str:
        if name not in self._aliases:
            tells = any(_holds(name, secret) for secret in self._secrets)
            self._hidden += tells
            self._aliases[name] = f"unnamed-{self._hidden}" if tells else name
        return self._aliases[name]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+|[0-9]+", name.lower()))


def _holds(name: str, secret: str) -> bool:
    """As whole words or, where it is too long to be there by chance, run into others."""
    words, joined = _words(name), secret.replace(" ", "")
    return f" {secret} " in f" {words} " or (len(joined) > 4 and joined in words.replace(" ", ""))
