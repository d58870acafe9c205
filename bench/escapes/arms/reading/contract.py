"""One finding of a findings file, in any of the spellings that models and people give it."""

import re
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from escapes.records.findings import Finding
from escapes.workspace.files import describe

_PLACE = re.compile(r"(?P<path>.+?)(?::|#L)(?P<line>\d{1,9})(?:[:-]L?\d+)*")
_FIRST_NUMBER = re.compile(r"\d{1,9}(?!\d)")
_ESSENTIAL = {"id", "title", "failure"}


def to_finding(item: Any, problems: list[str]) -> Finding:
    """An unusable optional field is dropped and reported. Raises ValueError if nothing usable is left."""
    if not isinstance(item, dict):
        raise ValueError("it is not an object")
    title, failure = _words(item.get("title")), _words(item.get("failure") or item.get("reason"))
    if not (title or failure):
        raise ValueError("it has neither a `title` nor a `failure` in words")
    fields = {
        "id": str(item["id"]).strip() if isinstance(item.get("id"), str | int) else "",
        "title": title or failure.splitlines()[0],
        "failure": failure or title,
        "steps": item.get("steps"),
        "reproduction": _reproduction(item.get("reproduction")),
        "files": [files] if isinstance(files := item.get("files") or [], str) else files,
        "location": _location(item.get("location")),
        "patch": item.get("patch") or None,
    }
    problems += _oversights(item, fields)
    try:
        return Finding.model_validate(fields)
    except ValidationError as error:
        unusable = {str(fault["loc"][0]) for fault in error.errors()}
        if unusable & _ESSENTIAL:
            raise ValueError(describe(error)) from None
        problems.append(f"is kept without its {' and '.join(sorted(unusable))} ({describe(error)})")
        return Finding.model_validate({name: fields[name] for name in fields.keys() - unusable})


def _oversights(item: dict[str, Any], fields: dict[str, Any]) -> list[str]:
    """More fields are welcome, but one that is nearly ours would lose a reproduction in silence."""
    missing = [name for name in fields if name not in item]
    notes = [
        f"has the key {key!r}, which is not read: it may mean `{meant}`"
        for key in item
        if key not in fields and len(key) < 20
        for meant in get_close_matches(key.lower(), missing, n=1, cutoff=0.8)
    ]
    given = item.get("location")
    if isinstance(given, dict) and given.get("line") and fields["location"]["line"] is None:
        notes.append("is kept without its line, which is no number from 1")
    return notes


def _words(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _reproduction(value: Any) -> Any:
    if not isinstance(value, dict):
        return value or None
    if not any(value.values()):
        return None
    files = value.get("files") or {}
    # A strict JSON schema can't describe a map, so models that are held to one give a list.
    if isinstance(files, list) and all(isinstance(file, dict) and _words(file.get("path")) for file in files):
        files = {file["path"]: file.get("content") for file in files}
    command = value.get("command")
    return {
        "command": command if _words(command) else None,
        "files": files,
        "setup": value.get("setup") or None,
    }


def _location(value: Any) -> Any:
    if isinstance(value, str):
        value = {"path": value}
    if not isinstance(value, dict) or not any(value.values()):
        return None if isinstance(value, dict) else value
    path, line = value.get("path") or value.get("file"), value.get("line")
    if place := _PLACE.fullmatch(_words(path)):
        path, line = place["path"], line or place["line"]
    return {"path": path, "line": line_number(line), "symbol": value.get("symbol") or None}


def line_number(value: Any) -> int | None:
    """The first line of `12`, `"12"`, `"12-15"` or `[12, 15]`."""
    found = _FIRST_NUMBER.match(str(value).lstrip("[L "))
    return (int(found[0]) or None) if found else None
