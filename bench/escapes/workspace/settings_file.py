"""A TOML file that a person wrote, with each mistake told in TOML's own terms."""

import tomllib
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from escapes.errors import InputError
from escapes.records.base import Settings
from escapes.workspace.files import describe, read_user_text

S = TypeVar("S", bound=Settings)

_TABLE = "it should be a table, with a header in [brackets] and its keys below"
_CAUSES = {
    "missing": "this key is missing",
    "string_type": "it should be text, in quotes",
    "list_type": "it should be a list, as in key = [...], or have each header in [[double brackets]]",
    "float_parsing": "it should be a plain number, such as 2.5",
    "date_from_datetime_parsing": "it should be a date, such as 2026-01-31",
    "dict_type": _TABLE,
    "model_type": _TABLE,
}
_PATTERNS = {
    r"\S": "it is empty: fill it in, or take the key out",
    r"^\S+$": "it should be one word, with no spaces",
    r"^[a-z]+$": "it should be one word in lower case",
    "^https?://": "it should start with https://",
}


def read_settings(path: Path, kind: type[S], **overrides: object) -> S:
    try:
        return kind.model_validate(tomllib.loads(read_user_text(path)) | overrides)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InputError(f"{path}: {describe(error, partial(_cause, kind))}") from None


def _cause(kind: type[Settings], fault: ErrorDetails) -> str | None:
    if fault["type"] == "extra_forbidden":
        return f"unknown key; {_advice(kind, fault)}"
    return _CAUSES.get(fault["type"]) or _PATTERNS.get(fault.get("ctx", {}).get("pattern", ""))


def _advice(kind: type[Settings], fault: ErrorDetails) -> str:
    *tables, key = map(str, fault["loc"])
    schemas = kind.model_json_schema().get("$defs", {}).values()
    inner = {name for schema in schemas for name in schema.get("properties", ())}
    if key in kind.model_fields:
        return "move it to the top of the file, above the first table"
    if key in inner:
        return "it belongs in another table"
    if close := get_close_matches(key.lower(), inner if tables else kind.model_fields, n=1, cutoff=0.7):
        return f"did you mean `{close[0]}`?"
    if len(tables) > 1 and isinstance(fault["input"], dict):
        return f'a name with a dot needs quotes, as in [{tables[0]}."{".".join([*tables[1:], key])}"]'
    return "check its spelling"
