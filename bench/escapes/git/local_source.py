"""Copying from a local git directory. Its files are copied, since a fetch dies on a missing blob."""

import os
import re
import shutil
from pathlib import Path

from escapes.errors import InputError
from escapes.git.repo import GitError, Repo
from escapes.workspace.files import write_bytes

_HEADS = "refs/heads/"
_USUAL_DEFAULTS = ("refs/heads/main", "refs/heads/master")


def copy_local(path: Path, clone: Repo, product: str) -> str:
    """Brings `clone` up to date with the git directory at `path`, and returns the default branch."""
    source = _open(path.resolve())
    # Refs are read first, so that every object they name is there to be copied.
    refs, default = _published(source, product)
    try:
        for store in _object_stores(source):
            _copy_objects(store, clone.path / "objects")
    except OSError as error:
        raise GitError(
            f"Can't copy {error.filename}: {error.strerror}. Put that right, and try again"
        ) from None
    _mark_shallow(source, clone)
    held = _refs(clone)
    # Apart, since git can't swap `a` for `a/b` in one step.
    for commands in (
        [f"delete {name}\n" for name in held if name not in refs],
        [f"update {name} {sha}\n" for name, sha in refs.items() if held.get(name) != sha],
    ):
        if commands:
            clone.run("update-ref", "--stdin", stdin=os.fsencode("".join(commands)))
    return default


def _open(path: Path) -> Repo:
    # The ceiling stops git from answering for a repository that merely holds this folder.
    ceiling = {"GIT_CEILING_DIRECTORIES": str(path.parent)}
    try:
        found = Repo(path).run("rev-parse", "--path-format=absolute", "--git-common-dir", env=ceiling)
    except GitError:
        raise InputError(f"{path} is not a git directory: name a clone's top folder, or a URL") from None
    return Repo(Path(os.fsdecode(found).removesuffix("\n")))


def _refs(repo: Repo, value: str = "objectname") -> dict[str, str]:
    patterns = ("refs/heads", "refs/remotes", "refs/tags")
    listing = os.fsdecode(repo.run("for-each-ref", f"--format=%(refname) %({value})", *patterns))
    return {name: target for name, _, target in (line.partition(" ") for line in listing.split("\n")[:-1])}


def _published(source: Repo, product: str) -> tuple[dict[str, str], str]:
    """Branches and tags, and the default branch.

    In someone's working clone, local branches may be stale or hold unpushed work, and HEAD may be any of
    them. So what the remote says comes first.
    """
    found = _refs(source)
    refs = {name: sha for name, sha in found.items() if not name.startswith("refs/remotes/")}
    remotes = [name.split("/")[2] for name in found if name not in refs]
    checked_out = _HEADS + source.text("branch", "--show-current").strip()
    defaults = [checked_out, *_USUAL_DEFAULTS]
    if remote := next(
        (it for it in (*_remotes_of(source, product), "origin", *remotes) if it in remotes), None
    ):
        prefix = f"refs/remotes/{remote}/"
        tracked = {
            _HEADS + name.removeprefix(prefix): found[name] for name in found if name.startswith(prefix)
        }
        tracked.pop(_HEADS + "HEAD", None)
        refs = {name: sha for name, sha in refs.items() if not _clashes(name, tracked)} | tracked
        if source.text("rev-parse", "--is-bare-repository").strip() == "false":
            defaults = [*_USUAL_DEFAULTS, checked_out]
        # Only the remote that was cloned has a HEAD. A fork's default is its parent's.
        targets = _refs(source, "symref")
        heads = (targets.get(f"refs/remotes/{name}/HEAD") for name in (remote, "origin"))
        defaults = [*(_HEADS + head.split("/", 3)[-1] for head in heads if head), *defaults]
    for name in defaults:
        if name in refs:
            return refs, name
    raise InputError(f"{source.path} has no default branch with a commit: check one out there")


def _remotes_of(source: Repo, product: str) -> list[str]:
    address = re.compile(
        rf"^(\S+)\t.*[/:]{re.escape(product)}(?:\.git)?/? \(fetch\)", re.IGNORECASE | re.MULTILINE
    )
    return address.findall(source.text("remote", "--verbose"))


def _clashes(name: str, others: dict[str, str]) -> bool:
    """Git can't hold both `a` and `a/b`."""
    return name.startswith(_HEADS) and any(
        other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in others
    )


def _object_stores(source: Repo) -> list[Path]:
    """Its own, and those that it borrows from."""
    stores = [source.path / "objects"]
    if (stores[0] / "info/alternates").exists():
        lines = os.fsdecode(source.run("count-objects", "-v")).splitlines()
        stores += [Path(line.removeprefix("alternate: ")) for line in lines if line.startswith("alternate: ")]
    return stores


def _copy_objects(store: Path, destination: Path) -> None:
    # Files are named by their content, and git sees a pack only once its index is there.
    for pattern in ("[0-9a-f][0-9a-f]/[0-9a-f]*", "pack/[!.]*.pack", "pack/[!.]*.idx"):
        for file in store.glob(pattern):
            copy = destination / file.relative_to(store)
            if not copy.exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(file, destination / "pack/tmp_copy").replace(copy)


def _mark_shallow(source: Repo, clone: Repo) -> None:
    """Our history ends where a source's did, unless we have the parents from another time."""
    files = [repo.path / "shallow" for repo in (source, clone)]
    ends = {sha for file in files if file.exists() for sha in file.read_text().split()}
    parents = {
        sha: [line[7:].decode() for line in commit.split(b"\n\n")[0].split(b"\n") if line[:7] == b"parent "]
        for sha, commit in clone.blobs(sorted(ends)).items()
    }
    held = clone.blobs([parent for shas in parents.values() for parent in shas])
    if cut := [sha for sha, shas in parents.items() if not held.keys() >= set(shas)]:
        write_bytes(clone.path / "shallow", "".join(f"{sha}\n" for sha in cut).encode())
    else:
        (clone.path / "shallow").unlink(missing_ok=True)
