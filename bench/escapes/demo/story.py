"""A made-up product's past: what landed on its default branch, and what people reported."""

import tomllib
from importlib.resources import files
from typing import Literal, Self

from escapes.records.base import Settings
from escapes.records.config import Moment


class Edit(Settings):
    path: str
    old: str
    new: str


class Commit(Settings):
    message: str
    write: dict[str, str] = {}
    """Whole files, by path."""
    append: dict[str, str] = {}
    edits: list[Edit] = []

    def applied_to(self, before: dict[str, str]) -> dict[str, str]:
        tree = before | self.write
        for path, text in self.append.items():
            tree[path] += text
        for edit in self.edits:
            if tree[edit.path].count(edit.old) != 1:
                raise ValueError(f"{edit.path} must hold {edit.old!r} exactly once")
            tree[edit.path] = tree[edit.path].replace(edit.old, edit.new)
        return tree


class Pull(Settings):
    number: int
    title: str
    body: str = ""
    landed_by: Literal["merge", "squash", "rebase"]


class Change(Settings):
    """Commits that reached the default branch together: by a pull request, or else by a push."""

    at: Moment
    pull: Pull | None = None
    closes: list[int] = []
    commits: list[Commit]


class Issue(Settings):
    number: int
    at: Moment
    by: Literal["user", "maintainer", "bot"] = "user"
    title: str
    body: str
    labels: list[str] = ["bug"]
    declined_at: Moment | None = None
    """When it was closed with no change. Without this or a change that closes it, it is open."""


class Story(Settings):
    repo: str
    changes: list[Change]
    """Oldest first."""
    issues: list[Issue] = []

    def continued(self, changes: list[Change], issues: list[Issue]) -> Self:
        """The same product later on. Its earlier commits keep their SHAs."""
        return self.model_copy(update={"changes": self.changes + changes, "issues": self.issues + issues})


def bundled_story(name: str) -> Story:
    text = (files("escapes.demo") / "stories" / f"{name}.toml").read_text(encoding="utf-8")
    return Story.model_validate(tomllib.loads(text))
