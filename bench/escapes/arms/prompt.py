"""The prompt that every arm gets for each kind of task, which users can replace."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from escapes.arms.arm import Scan
from escapes.errors import InputError
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.run import Mode
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import Workspace

# By the setting that replaces it, the files that each built-in prompt is made of.
_BUILT_IN = {
    "prompt": ("find_bugs.md", "answer.md"),
    "aimed_prompt": ("review_change.md", "answer.md"),
    "case_prompt": ("case.md",),
}
PROMPT_KEYS = tuple(_BUILT_IN)
_MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Prompt:
    replacements: dict[str, str]

    @classmethod
    def load(cls, workspace: Workspace, settings: ArmSettings) -> Self:
        paths = {key: path for key in PROMPT_KEYS if (path := getattr(settings, key)) is not None}
        return cls({key: _checked(workspace.resolve(path), _built_in(key)) for key, path in paths.items()})

    def identity(self, mode: Mode) -> dict[str, str]:
        return {"prompt": digest(self._template(mode))}

    def render(self, scan: Scan) -> str:
        target = scan.target
        values = {"product": target.product, "direction": target.direction, "commit": scan.commit}
        return _jinja().from_string(self._template(target.mode)).render(values | target.fields)

    def _template(self, mode: Mode) -> str:
        key = f"{mode}_prompt" if mode in ("aimed", "case") else "prompt"
        return self.replacements.get(key) or _built_in(key)


def _built_in(key: str) -> str:
    folder = files("escapes.arms") / "prompts"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in _BUILT_IN[key])


def _checked(path: Path, built_in: str) -> str:
    """It may use what the built-in one does and nothing else, so that no prompt can hint at an answer."""
    if path.is_file() and not 0 < path.stat().st_size <= _MOST_BYTES:
        raise InputError(f"{path} is empty or over {_MOST_BYTES // 10**6} MB: write a prompt there")
    template, fields = read_user_text(path), _fields(built_in)
    remedy = f"this prompt is a Jinja template that may use {', '.join(sorted(fields))}"
    try:
        if unknown := _fields(template) - fields:
            raise InputError(f"{path} uses {min(unknown)!r}: {remedy}")
        _jinja().from_string(template).render(dict.fromkeys(fields, ""))
    except TemplateError as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(f"{path}{line}: {error.message}; {remedy}") from None
    return template


def _fields(template: str) -> set[str]:
    return meta.find_undeclared_variables(_jinja().parse(template))


def _jinja() -> SandboxedEnvironment:
    return SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
