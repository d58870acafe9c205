"""What OpenAI's two protocols share."""

from escapes.gateway.apis.dialect import Json, require, whole_number, without
from escapes.gateway.models import Model
from escapes.records.ledger import Usage

SHARED_FIELDS = {
    *("model", "stream", "stream_options", "tools", "tool_choice", "parallel_tool_calls", "store"),
    *("temperature", "top_p", "top_logprobs", "metadata", "user", "safety_identifier", "prompt_cache_key"),
    "service_tier",
}


def at_standard_price(body: Json, model: Model) -> Json:
    require("service tier", body.get("service_tier"), (None, "auto", "default"))
    # Left unsaid, the tier is the one set for the key's project, which may cost double.
    tier = {"service_tier": "default"} if model.tariff.maker == "openai" else {}
    return without(body, "service_tier") | tier


def read_usage(reported: Json, given: str, made: str) -> Usage:
    details = reported.get(f"{given}_details") or {}
    tokens = whole_number(reported[given])
    return Usage(
        input=tokens,
        # Some compatible servers count reasoning in the total alone.
        output=max(whole_number(reported[made]), whole_number(reported.get("total_tokens")) - tokens),
        cache_read=whole_number(details.get("cached_tokens")),
        cache_write=whole_number(details.get("cache_write_tokens")),
    )
