"""Finds the findings in an answer: plain JSON, or JSON in prose, in a code fence, cut short or damaged."""

import json
import re
from typing import Any

from escapes.errors import InputError

# Models often leave real line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
# Each failed attempt costs a pass over the text.
_MOST_ATTEMPTS = 100
_SHAPE = 'give {"findings": [...]} or a SARIF 2.1 log'


class Unreadable(InputError):
    """An answer with no findings to take, which is not the same as an empty list of them."""


def find_document(text: str, problems: list[str]) -> list[Any] | dict[str, Any]:
    """A list of findings, or a SARIF log."""
    if text.strip() == "[]":
        return []
    values, damage = _json_values(text)
    documents = [document for document in map(_document, values) if document is not None]
    # An answer comes after its drafts and examples.
    last: list[Any] | dict[str, Any] = next((document for document in reversed(documents) if document), [])
    loose = [value for value in values if _is_finding(value)]
    if loose and damage:
        problems.append(f"{damage}; only what is whole was read")
    if isinstance(last, dict) or (documents and len(last) >= len(loose) and (last or not damage)):
        return last
    if not loose:
        raise Unreadable(f"{damage or 'it holds no findings'}: {_SHAPE}")
    return loose


def _json_values(text: str) -> tuple[list[Any], str]:
    """The outermost values that are whole, and the first damage that was met."""
    values, position, failures, damage = [], 0, 0, ""
    while failures < _MOST_ATTEMPTS and (opening := _OPENING.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
            values.append(value)
        except (ValueError, RecursionError) as error:
            position, failures = opening.start() + 1, failures + 1
            damage = damage or f"it is not valid JSON ({error})"
    return values, damage


def _document(value: Any) -> list[Any] | dict[str, Any] | None:
    if isinstance(value, list):
        return value if any(map(_is_finding, value)) else None
    if isinstance(findings := value.get("findings"), list):
        return findings
    return value if isinstance(value.get("runs"), list) else None


def _is_finding(value: Any) -> bool:
    return isinstance(value, dict) and ("title" in value or "failure" in value)
