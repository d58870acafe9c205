"""What the judge is asked, and how its answer is read."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from escapes.errors import EscapesError
from escapes.match.texts import clipped, finding_parts
from escapes.records.base import digest
from escapes.records.findings import Finding

_LONGEST_REPORT = 12_000
_FENCED = re.compile(r"\A```(?:json)?\s*(.*?)\s*```\Z", re.S)


class NoVerdict(EscapesError):
    """The judge failed on one pair. That is never taken for "different"."""


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    reason: str = Field(description="The user's failure, the finding's failure, and how they compare.")
    verdict: Literal["same", "different"]


@cache
def instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")


def prompt_hash() -> str:
    return digest(instructions())


def question(report: str, fix: str | None, finding: Finding) -> str:
    """As JSON, so that no text can close its own quotation. Nothing in it tells the arm."""
    parts: JsonValue = {
        "report": clipped(report, _LONGEST_REPORT),
        "fix": fix,
        "finding": {**finding_parts(finding)},
    }
    return json.dumps(parts, ensure_ascii=False, indent=1)


def read_answer(reply: str) -> Answer:
    """The whole reply must be the answer: one picked out of prose could be quoted from the finding."""
    try:
        fields = json.loads(_FENCED.sub(r"\1", reply.strip()), object_pairs_hook=_without_repeats)
        answer = Answer.model_validate(fields)
    except (ValueError, ValidationError, RecursionError):
        raise NoVerdict(f"its reply is not a reason and a verdict: {clipped(reply, 200)!r}") from None
    if not answer.reason.strip():
        raise NoVerdict("it gave a verdict with no reason")
    return answer


def _without_repeats(fields: list[tuple[str, object]]) -> dict[str, object]:
    if len(unique := dict(fields)) < len(fields):
        raise ValueError("a key is repeated")
    return unique
