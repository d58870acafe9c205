"""A conversation as one text of a given size, for an agent that can't afford to send it whole."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from escapes.gateway.apis.dialect import Json, is_system

_NOT_WORDS = {
    *("type", "id", "role", "status", "call_id", "tool_use_id", "tool_call_id", "cache_control", "tools"),
    *("signature", "encrypted_content", "data", "source", "image_url"),
}
_PREFACE = "\n\n# Your work so far, with parts left out"
_SHORTEST = 200


def transcript(turns: list[Json], size: int) -> str:
    """In at most `size` bytes of JSON: the task, then what the agent said, then what it saw, latest first."""
    turns = [turn for turn in turns if not is_system(turn)]
    start = next((place for place, turn in enumerate(turns) if _is_own(turn)), len(turns))
    task = "\n\n".join(_words(turns[:start]))
    text = _shortened(task, size // 2 if turns[start:] else size - _size(_PREFACE)) + _PREFACE
    room = size - _size(text)
    kept = {}
    for place in sorted(range(start, len(turns)), key=lambda place: (not _is_own(turns[place]), -place)):
        if room < _SHORTEST:
            break
        if words := "\n".join(_words(turns[place])):
            heading = "You" if _is_own(turns[place]) else "Result"
            kept[place] = _shortened(f"\n\n## {heading}\n{words}", min(room, max(size // 8, _SHORTEST)))
            room -= _size(kept[place])
    return text + "".join(kept[place] for place in sorted(kept))


def _is_own(turn: Json) -> bool:
    return turn.get("role") == "assistant" or str(turn.get("type")).endswith(("_call", "reasoning"))


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, dict):
        yield from _words([each for name, each in value.items() if name not in _NOT_WORDS])
    elif isinstance(value, list):
        for each in value:
            yield from _words(each)


def _shortened(text: str, size: int) -> str:
    """Its start and its end."""
    shown, half = text, len(text) // 2
    while half and _size(shown) > size:
        half = max(min(half - 1, half * size // _size(shown)), 0)
        shown = f"{text[:half]}\n[…]\n{text[-half:]}" if half else ""
    return shown


def _size(text: str) -> int:
    return len(to_json(text))
