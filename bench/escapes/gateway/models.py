"""From a model's name to its price and its upstream, or to a refusal before any work is done."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from escapes.errors import InputError
from escapes.gateway.model_env import Upstream, Vendor, read_model_env
from escapes.gateway.prices import Tariff
from escapes.records.price_settings import Api, Price
from escapes.workspace.layout import CONFIG_FILE, Workspace

MODEL_ENV = "model.env"
_SEARCHES_THE_WEB = re.compile(r"\b(search|deep-research|sonar|online|compound)\b", re.IGNORECASE)


class Catalogue(Protocol):
    def get(self, name: str, api: Api) -> "Model": ...


@dataclass(frozen=True)
class Model:
    name: str
    api: Api
    upstream: Upstream
    tariff: Tariff

    @property
    def context_window(self) -> int | None:
        return self.tariff.context_window

    def worst_usd(self, input_tokens: int, output_tokens: int) -> float:
        """For one question through the client."""
        rates = self.tariff.rates(input_tokens)
        per_input = rates.dearest_input(cache_minutes=0 if self.api == "messages" else 5)
        return float(input_tokens * per_input + output_tokens * rates.output)

    def get(self, name: str, api: Api) -> "Model":
        """As a catalogue of one."""
        return self

    def identity(self) -> dict[str, str]:
        """What could change its answers, or how many of them a cap buys."""
        return {"model": self.name, "api": self.api, "prices": f"{self.tariff.prices} x {self.tariff.factor}"}


@dataclass(frozen=True)
class Models:
    upstreams: Mapping[Vendor, Upstream]
    prices: Mapping[str, Price]
    file_name: str = MODEL_ENV
    """Not its path, since arms see our refusals."""

    @classmethod
    def load(cls, workspace: Workspace, model_env: Path | None) -> Self:
        path = model_env or workspace.root / MODEL_ENV
        upstreams = read_model_env(path) if model_env or path.exists() else {}
        return cls(upstreams, workspace.config.prices, path.name)

    @property
    def has_keys(self) -> bool:
        return bool(self.upstreams)

    def get(self, name: str, api: Api | None = None) -> Model:
        if _SEARCHES_THE_WEB.search(name):
            raise InputError(f"{name} searches the web, where the answers are: choose another model")
        api = api or self._usual_api(name)
        vendor: Vendor = "ANTHROPIC" if api == "messages" else "OPENAI"
        upstream = self.upstreams.get(vendor)
        tariff = Tariff.listed(name, upstream.url if upstream else None)
        if name in self.prices:
            tariff = Tariff.given(self.prices[name], tariff, api)
        if tariff is None:
            raise InputError(
                f"The price of {name} is not known, so no cap could hold: check its spelling, or add "
                f'[prices."{name}"] to {CONFIG_FILE} with `input` and `output` in dollars per million tokens'
            )
        if upstream is None:
            raise InputError(
                f"{name} needs {vendor}_API_KEY in {self.file_name} (any value, for a server that asks for "
                "none). Keys are never taken from the environment"
            )
        return Model(name, api, upstream, tariff)

    def _usual_api(self, name: str) -> Api:
        if name in self.prices and (chosen := self.prices[name].api):
            return chosen
        listed = Tariff.listed(name, None)
        maker = listed.maker if listed else None
        if maker == "openai":
            return "responses"
        if maker == "anthropic" and ("ANTHROPIC" in self.upstreams or not self._has_other_host()):
            return "messages"
        return "messages" if list(self.upstreams) == ["ANTHROPIC"] else "chat"

    def _has_other_host(self) -> bool:
        return "OPENAI" in self.upstreams and "//api.openai.com/" not in self.upstreams["OPENAI"].url
