"""What tokens cost: the user's own prices, or else those of genai-prices."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Self

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelPrice, TieredPrices, calc_unit_price

from escapes.gateway.ledger import dollars
from escapes.records.ledger import Usage
from escapes.records.price_settings import Api, Price

# Charges that no limit on tokens bounds.
_UNBOUNDED = ("requests_kcount", "output_citation_mtok", "output_reasoning_mtok")
# What writing to the cache usually costs, against plain input. Taking it for less would overspend.
_WRITE_FACTOR, _HOUR_WRITE_FACTOR = Decimal("1.25"), 2
# Anthropic and OpenAI charge this much more for calls that are kept to one region.
REGIONAL_FACTOR = Decimal("1.1")
_REGIONAL_URL = re.compile(r"https://\w+\.api\.openai\.com/")


@dataclass(frozen=True)
class Rates:
    """Dollars per token."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    cache_write: Decimal
    cache_write_1h: Decimal

    def dearest_input(self, cache_minutes: int) -> Decimal:
        """Nothing promises a cache hit, so any token may be read afresh or written for this long."""
        writes = [self.cache_write] * (cache_minutes > 0) + [self.cache_write_1h] * (cache_minutes > 5)
        return max(self.input, self.cache_read, *writes)


@dataclass(frozen=True)
class Tariff:
    prices: ModelPrice
    maker: str | None = None
    """The provider whose price list this is from."""
    context_window: int | None = None
    max_output_tokens: int | None = None
    is_users: bool = False
    """The user gave it, so it holds any surcharge on their account."""
    factor: Decimal = Decimal(1)

    @classmethod
    def given(cls, price: Price, listed: "Tariff | None", api: Api) -> Self:
        rates = price.model_dump(include=set(Rates.__annotations__), exclude_none=True)
        prices = {f"{name}_mtok": dollars(rate) for name, rate in rates.items()}
        if api == "messages" or (listed and listed.prices.cache_write_mtok):
            prices.setdefault("cache_write_mtok", dollars(price.input) * _WRITE_FACTOR)
        if api == "messages":
            prices.setdefault("cache_write_1h_mtok", dollars(price.input) * _HOUR_WRITE_FACTOR)
        return cls(
            ModelPrice(**prices),
            listed.maker if listed else None,
            price.context_window or (listed.context_window if listed else None),
            price.max_output_tokens,
            is_users=True,
        )

    @classmethod
    def listed(cls, model: str, url: str | None) -> Self | None:
        """At the price of the provider at `url` if it is a known one, and else at its maker's."""
        snapshot = get_snapshot()
        try:
            provider = snapshot.find_provider(model.lower(), None, url)
        except LookupError:
            makers = cls.listed(model, None) if url else None
            is_regional = _REGIONAL_URL.match(url or "")
            return replace(makers, factor=REGIONAL_FACTOR) if makers and is_regional else makers
        found = provider.find_model(model.lower(), all_providers=snapshot.providers)
        if found is None:
            return None
        # Some prices follow the clock, and a run may last into the dearest hour.
        day = [found.get_prices(datetime.now(UTC) + timedelta(hours=hours)) for hours in range(25)]
        prices = max(day, key=lambda each: calc_unit_price(each.output_mtok, 1, 0, 1))
        if not (prices.input_mtok and prices.output_mtok) or any(getattr(prices, key) for key in _UNBOUNDED):
            return None
        return cls(prices, provider.id, found.context_window)

    def rates(self, input_tokens: int) -> Rates:
        """A long input makes every token of the call dearer, with some models."""

        def rate(price: Decimal | TieredPrices | None, otherwise: Decimal = Decimal(0)) -> Decimal:
            if price is None:
                return otherwise
            return calc_unit_price(price, 1, input_tokens, 1_000_000) * self.factor

        plain = rate(self.prices.input_mtok)
        write = rate(self.prices.cache_write_mtok, plain)
        read = rate(self.prices.cache_read_mtok, plain)
        for_an_hour = rate(self.prices.cache_write_1h_mtok, write)
        return Rates(plain, rate(self.prices.output_mtok), read, write, for_an_hour)

    def cost(self, usage: Usage) -> Decimal:
        rates = self.rates(usage.input)
        return (
            max(usage.input - usage.cache_read - usage.cache_write, 0) * rates.input
            + usage.cache_read * rates.cache_read
            + max(usage.cache_write - usage.cache_write_1h, 0) * rates.cache_write
            + usage.cache_write_1h * rates.cache_write_1h
            + usage.output * rates.output
        )
