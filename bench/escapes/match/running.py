"""One run of a reproduction. It may add to the product's files, but not alter them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from escapes.code.paths import role
from escapes.errors import EscapesError
from escapes.git.repo import Repo
from escapes.match.tree import HIDDEN, Tree
from escapes.records.findings import Reproduction
from escapes.sandbox.files import UnsafeFile, make_folder, read_file, write_file
from escapes.sandbox.sandbox import CHECKOUT, HOME, Mount, Outcome, Sandbox

_LARGEST_SOURCE = 50_000_000
_EXPORTS = f"{HOME}/.setup-exports"
# Built JavaScript is text that a reproduction may read, so it stays, but throws before it does anything.
_DISABLE_BUILT = """\
built() { git ls-files -z --others --exclude-from=.git/info/exclude -- "$@"; }
built '*.js' '*.[cm]js' | xargs -0r sed -i '0,/^[^#]/s//throw 0;&/' --
built ':!*.js' ':!*.[cm]js' | xargs -0r rm -f --"""


class Refused(EscapesError):
    """The reproduction is at fault, and was not run."""


def own_files(repo: Repo, commit: str, files: Mapping[str, str]) -> dict[str, str]:
    """By plain relative paths, and less any that only repeats a file of the product."""
    kept = {}
    for name, content in files.items():
        path = PurePosixPath(name.removeprefix(f"{CHECKOUT}/"))
        if path.is_absolute() or {"..", ".git"} & set(path.parts) or not path.parts or "\0" in name:
            raise Refused(f"Its file {name!r} lies outside the checkout.")
        if role(str(path)) == "test" or repo.read(commit, str(path)) != content.encode(errors="replace"):
            kept[str(path)] = content
    return kept


def run_on(repo: Repo, tree: Tree, sandbox: Sandbox, reproduction: Reproduction, scratch: Path) -> Outcome:
    """`sandbox` holds a fresh copy of the tree."""
    for path, content in reproduction.files.items():
        if role(path) != "test" and os.path.lexists(sandbox.checkout / path):
            raise Refused(f"Its file {path!r} would replace a file of the product.")
        try:
            write_file(sandbox.checkout, path, content, executable=True)
        except UnsafeFile as error:
            raise Refused(f"Its file {error}") from None
    if not reproduction.setup:
        return sandbox.run(reproduction.command)
    lasting = [Mount(make_folder(scratch, path.lstrip("/")), path, writable=True) for path in ("/tmp", HOME)]
    sandbox = replace(sandbox, mounts=(*lasting, *sandbox.mounts))
    sources = [file.path for file in repo.files(tree.commit) if role(file.path) == "source"]
    before = _state(sandbox.checkout, sources)
    # What needs a registry fails here, and has been done already.
    sandbox.run(f"trap 'unset PWD OLDPWD; export -p >{_EXPORTS}' EXIT\n{reproduction.setup}")
    if altered := [
        path for path, state in _state(sandbox.checkout, sources).items() if state != before[path]
    ]:
        raise Refused(f"Its setup alters the product's {altered[0]!r}.")
    return sandbox.run(f". {_EXPORTS} 2>/dev/null; {reproduction.command}")


def shaped(tree: Tree, sandbox: Sandbox, scratch: Path) -> Sandbox:
    """From a built copy of the tree's commit and changes, to the whole tree."""
    if tree.damage:
        sandbox.run(_DISABLE_BUILT)
    for path, content in tree.damage.items():
        executable = os.access(sandbox.checkout / path, os.X_OK)
        write_file(sandbox.checkout, path, content, executable=executable)
    # Every tree has this folder, so that its presence does not give a control away.
    hidden = make_folder(scratch, "hidden")
    for path, content in tree.hidden.items():
        write_file(hidden, path, content)
    return replace(sandbox, mounts=(*sandbox.mounts, Mount(hidden, HIDDEN)))


def _state(checkout: Path, paths: Iterable[str]) -> dict[str, int | None]:
    state: dict[str, int | None] = {}
    for path in paths:
        try:
            state[path] = hash(read_file(checkout, path, _LARGEST_SOURCE))
        except UnsafeFile:
            state[path] = None
    return state
