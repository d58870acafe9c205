"""What all records share: their spelling in JSON, their version and their canonical bytes."""

import hashlib
import json
from datetime import UTC
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, JsonValue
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


def canonical_json(value: JsonValue) -> bytes:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace")


def digest(content: bytes | JsonValue) -> str:
    """The SHA-256 of some bytes, or of a value's canonical JSON."""
    return hashlib.sha256(content if isinstance(content, bytes) else canonical_json(content)).hexdigest()
