"""The JSON Schema of every file that is stored, or that a person or an arm writes."""

import importlib
import json
import pkgutil
import re
import sys
from pathlib import Path

from pydantic import BaseModel

from escapes import records
from escapes.records.base import Stored
from escapes.records.cases import Bump, Case
from escapes.records.config import Config
from escapes.records.findings import FindingsFile


def schemas() -> dict[str, str]:
    """The text of each schema, by file name."""
    models: set[type[BaseModel]] = {Bump, Case, Config, FindingsFile}
    for found in pkgutil.iter_modules(records.__path__):
        members = vars(importlib.import_module(f"{records.__name__}.{found.name}")).values()
        models |= {each for each in members if isinstance(each, type) and issubclass(each, Stored)}
    return {
        _file_name(model): json.dumps(model.model_json_schema(), indent=2) + "\n"
        for model in models - {Stored}
    }


def _file_name(model: type[BaseModel]) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "-", model.__name__).lower() + ".schema.json"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for stale in folder.glob("*.schema.json"):
        stale.unlink()
    for name, text in schemas().items():
        (folder / name).write_text(text)
