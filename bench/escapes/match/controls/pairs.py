"""The control trees of one change. Each pair stands for the product before it and after it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from escapes.code.paths import language, role
from escapes.git.repo import Repo
from escapes.match.controls.files import ChangedFile
from escapes.match.controls.stubs import hidden_files
from escapes.match.tree import Tree

_SYMLINK, _EXECUTABLE = "120000", "100755"
_REMOVED = b"!! the product's code has been removed )\n"


@dataclass(frozen=True)
class Controls:
    reading_alike: list[tuple[Tree, Tree]]
    """Those of a pair differ in behaviour alone, so a test of behaviour tells those of some pair apart."""
    unable_to_run: tuple[Tree, Tree] | None
    """They differ in text alone, so no test of behaviour does. Python's stubs leave no need for them."""


def without_code(repo: Repo, tree: Tree) -> Tree:
    """The same files, but none of the product's code can run."""
    code = (
        file.path
        for file in repo.files(tree.commit)
        if role(file.path) == "source" and (language(file.path) or file.mode == _EXECUTABLE)
    )
    return replace(tree, damage=dict.fromkeys(code, _REMOVED))


def controls_of(repo: Repo, before: Tree, after: Tree) -> Controls:
    """All have the tests and the version from before the change, and the docs and manifests from after it."""
    changed = _changed_files(repo, before.commit, after.commit)
    shared = _present({file.path: file.new for file in changed if role(file.path) == "other"})
    sources = [file for file in changed if role(file.path) == "source" and not file.is_incidental]
    python = [file for file in sources if file.is_python]
    others = [file for file in sources if not file.is_python]

    # Go compiles a package's tests together, so an old one that no longer compiles stops a finding's own.
    go_tests = [file.without_go_tests() for file in changed if file.path.endswith("_test.go")]
    variants = [others, [*others, *go_tests]] if go_tests else [others]

    def reading_alike(side: int, files: list[ChangedFile]) -> Tree:
        woven = _present({file.path: file.woven(side) for file in files})
        return replace(
            before,
            changes=shared | woven | {file.path: file.stub for file in python},
            hidden=hidden_files(_present({file.path: file.plain(side) for file in python})),
        )

    def unable_to_run(side: int) -> Tree:
        built_from = _present({file.path: file.plain(side) for file in others if file.builds_to_text})
        return replace(removed, changes=built_from, damage={**removed.damage, **inert[side]})

    removed = without_code(repo, before)
    inert = [_present({file.path: file.inert(side) for file in others}) for side in (0, 1)]
    return Controls(
        [(reading_alike(0, files), reading_alike(1, files)) for files in variants],
        (unable_to_run(0), unable_to_run(1)) if any(inert) else None,
    )


def _changed_files(repo: Repo, before: str, after: str) -> list[ChangedFile]:
    old, new = (
        {file.path: file.blob for file in repo.files(commit) if file.mode != _SYMLINK}
        for commit in (before, after)
    )
    paths = [path for path in sorted({*old, *new}) if old.get(path) != new.get(path)]
    blobs = repo.blobs([side[path] for path in paths for side in (old, new) if path in side])
    return [ChangedFile(path, blobs.get(old.get(path, "")), blobs.get(new.get(path, ""))) for path in paths]


def _present(files: Mapping[str, bytes | None]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if content is not None}
