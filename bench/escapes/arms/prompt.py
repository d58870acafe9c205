"""The one prompt that every arm gets, which users can replace."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Self

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from escapes.arms.arm import Scan
from escapes.errors import InputError
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import Workspace

# Nothing else is filled in, so no prompt can hint at an answer.
_FIELDS = ("product", "direction", "commit")


@dataclass(frozen=True)
class Prompt:
    template: str

    @classmethod
    def load(cls, workspace: Workspace, replacement: str | None) -> Self:
        if replacement is None:
            return cls((files("escapes.arms") / "prompts/find_bugs.md").read_text(encoding="utf-8"))
        path = workspace.resolve(replacement)
        template = read_user_text(path)
        remedy = "a prompt is a Jinja template that may use {{ product }}, {{ direction }} and {{ commit }}"
        try:
            if unknown := meta.find_undeclared_variables(_jinja().parse(template)) - set(_FIELDS):
                raise InputError(f"{path} uses {min(unknown)!r}: {remedy}")
            _jinja().from_string(template).render(dict.fromkeys(_FIELDS, ""))
        except TemplateError as error:
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            raise InputError(f"{path}{line}: {error.message}; {remedy}") from None
        return cls(template)

    def render(self, scan: Scan) -> str:
        values = (scan.product.repo, scan.product.direction, scan.key.commit)
        return _jinja().from_string(self.template).render(dict(zip(_FIELDS, values, strict=True)))


def _jinja() -> SandboxedEnvironment:
    return SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
