"""What all records share: their spelling in JSON, their version and their canonical bytes."""

import hashlib
import json
from datetime import UTC
from typing import Annotated, Literal, get_args

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    JsonValue,
    ValidationInfo,
    field_validator,
)
from pydantic.alias_generators import to_camel

# Held in UTC, so that one instant has one spelling and hashes the same everywhere.
Instant = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]


class Record(BaseModel):
    """An immutable value, in snake case for Python and camel case for JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        frozen=True,
        defer_build=True,
    )

    def canonical(self) -> bytes:
        return canonical_json(self.model_dump(mode="json"))


class Stored(Record):
    """A record that is a file, or a line of one."""

    format_version: Literal[1] = 1


class Settings(BaseModel):
    """A table that a person writes by hand, where an unknown key is a misspelling."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, frozen=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, info: ValidationInfo) -> object:
        """A choice may be in any letter case, and `true` is not the number 1."""
        kind = cls.model_fields[info.field_name or ""].annotation
        parts = [part for each in (kind, *get_args(kind)) for part in (each, *get_args(each))]
        if isinstance(value, bool) and bool not in parts:
            raise ValueError("it can't be true or false")
        choices = {part.lower(): part for part in parts if isinstance(part, str)}
        return choices.get(value.strip().lower(), value) if isinstance(value, str) else value


def canonical_json(value: JsonValue) -> bytes:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace")


def digest(content: bytes | JsonValue) -> str:
    """The SHA-256 of some bytes, or of a value's canonical JSON."""
    return hashlib.sha256(content if isinstance(content, bytes) else canonical_json(content)).hexdigest()
