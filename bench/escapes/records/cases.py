"""Labelled cases: a tree, a dependency bump, and the sites that the bump does and doesn't break."""

import posixpath
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from escapes.records.base import Record, Settings, Stored
from escapes.records.config import Moment
from escapes.records.names import ProductName

Kind = Literal["fixtures", "real"]
Confirmation = Literal["executed", "read"]
Trap = Literal[
    "same-name-method",
    "same-name-function",
    "import-path",
    "kept-overload",
    "replacement",
    "comment-or-string",
    "deprecated",
    "other",
]

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(?<=\w)<[^<>]*>")
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*(?:-\w+)*")


def bare_symbol(written: str) -> str:
    """The name without its qualifier or arguments: `render` for `ReactDOM.render(app)`. It may be empty."""
    text = written[:500]
    while text != (text := _BRACKETED.sub("", text)):
        pass
    names: list[str] = _NAME.findall(text.partition("(")[0])
    return names[-1] if names else ""


def whole_word(symbol: str) -> str:
    """A pattern for the symbol, where it is not part of a longer name."""
    return rf"(?<![\w$]){re.escape(symbol)}(?![\w$])"


def _symbol(written: str) -> str:
    if symbol := bare_symbol(written):
        return symbol
    raise ValueError(f"{written!r} holds no name: give the function, attribute or option that the site uses")


def _path_inside(written: str) -> str:
    path = posixpath.normpath(written.strip().replace("\\", "/"))
    if path.startswith("/") or path.split("/")[0] in (".", ".."):
        raise ValueError(f"{written!r} is not a file of the case's tree: give its path from the root")
    return path


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if text.strip():
        return text
    raise ValueError("it is empty: fill it in")


Words = Annotated[str, AfterValidator(_not_blank)]
Package = Annotated[str, Field(pattern=r"^(@[\w.-]+/)?\w[\w.-]*$")]
Version = Annotated[str, Field(pattern=r"^\d[\w.+!-]*$")]
Paths = Annotated[list[Annotated[str, AfterValidator(_path_inside)]], Field(min_length=1)]


class Bump(Settings):
    """A `[bump]` table, or a file of its own that several cases share."""

    registry: Literal["pypi", "npm"]
    packages: list[Package] = Field(min_length=1)
    """The dependency, and any that have to move with it."""
    old: Version
    new: Version
    as_of: Moment
    """A day on which both versions were out. Whatever else they need is installed as of then."""
    notes: str
    """The release notes: a Markdown file, by its path from this one."""
    helpers: dict[Package, Version] = {}
    """Other packages that probes and `run` commands need, the same under both versions."""
    probes: dict[str, Words] = {}
    """For a removed API that can't be looked up by name: code that ends well only where the API exists."""

    @model_validator(mode="after")
    def _moves(self) -> Self:
        if self.old == self.new:
            raise ValueError("`old` and `new` are the same version")
        return self


class Label(Settings):
    file: Annotated[Paths, BeforeValidator(_listed, json_schema_input_type=str | list[str])]
    """A path from the tree's root, or several that are labelled alike."""
    symbol: Annotated[str, AfterValidator(_symbol)]
    why: Words
    run: Words | None = None
    """A shell command that exercises the site. `escapes cases check` runs it under both versions."""
    executed: Words | None = None
    """What was run under both versions to confirm the label, where `run` can't repeat it."""

    @property
    def confirmed(self) -> Confirmation:
        return "executed" if self.run or self.executed else "read"


class NearMiss(Label):
    trap: Trap
    """Why it looks broken."""


class Labeller(Settings):
    kind: Literal["model", "person"]
    name: Words | None = None


class Case(Settings):
    """`case.toml`. The case is named after the folder that holds it."""

    format_version: Literal[1] = 1
    labelled_by: Labeller
    bump: Annotated[
        Annotated[Bump, Tag("table")] | Annotated[str, Tag("path")],
        Discriminator(lambda value: "path" if isinstance(value, str) else "table"),
    ]
    """A table, or the path of a TOML file that holds one."""
    folder: str | None = None
    """A fixture's files, by their path from this one."""
    repo: ProductName | None = None
    commit: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{40}$"), AfterValidator(str.lower)] | None = None
    setup: str | None = None
    """Replaces the detected way to install the tree's dependencies for an arm."""
    negative: bool = False
    """The bump breaks nothing here, so the right answer is silence."""
    breaks: list[Label] = []
    near_misses: list[NearMiss] = []

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if bool(self.folder) == bool(self.repo) or bool(self.repo) != bool(self.commit):
            raise ValueError("give either `folder`, or `repo` with its full `commit`")
        if self.negative and self.breaks:
            raise ValueError("a negative case breaks nothing: remove `negative`, or its [[breaks]]")
        if not self.negative and not self.breaks:
            raise ValueError("it has no [[breaks]]: add them, or say `negative = true`")
        return self


class Unit(Record):
    """What is scored: one symbol in one file, however often it stands there."""

    file: str
    symbol: str
    breaks: bool
    trap: Trap | None
    confirmed: Confirmation
    why: str


class LabelledCase(Record):
    name: str
    kind: Kind
    task: str
    """A digest of all that an arm is given. It stands as the commit of the case's runs."""
    source: str
    """The path of its `case.toml`, from the workspace."""
    repo: str | None
    commit: str | None
    bump: str
    labelled_by: Literal["model", "person"]
    labeller: str | None
    negative: bool
    units: list[Unit]


class CaseSuite(Stored):
    """The cases that a label's runs are scored on."""

    label: str
    cases: list[LabelledCase]
