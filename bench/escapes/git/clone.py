"""Our own bare clone of a product, kept in step with a URL or a local git directory."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from escapes.errors import InputError
from escapes.git.local_source import copy_local
from escapes.git.repo import GitError, Repo
from escapes.workspace.locks import locked

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|[^/:]+:")
# No object is ever dropped, so the commits that a frozen set names outlive a force-push.
_CONFIG = "[gc]\n\tauto = 0\n\tpruneExpire = never\n[maintenance]\n\tauto = false\n"
_NETWORK_VARIABLE = re.compile(
    r"(?i:(https?|all|no)_proxy)|HOME|SSH_AUTH_SOCK|GIT_SSH(_COMMAND)?|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)"
)
_CREDENTIAL_HELPER = '!f() { echo username=x-access-token; echo "password=$ESCAPES_GIT_TOKEN"; }; f'


def is_url(source: str) -> bool:
    """As git tells them apart: `scheme://…` or `host:path`."""
    return bool(_URL.match(source))


def sync_clone(source: str, destination: Path, token: str | None = None, *, product: str = "") -> Repo:
    """HEAD is the default branch and all branches are under refs/heads. `source` is only read.

    `product` picks the remote to follow, where a local source has several.
    """
    with locked(destination):
        if destination.exists():
            _update(Repo(destination), source, token, product)
            return Repo(destination)
        draft = Repo(destination.with_name(f".{destination.name}.draft"))
        shutil.rmtree(draft.path, ignore_errors=True)
        try:
            draft.path.mkdir()
            draft.run("init", "--quiet", "--bare", "--template=")
            with (draft.path / "config").open("a") as config:
                config.write(_CONFIG)
            _update(draft, source, token, product)
            draft.path.rename(destination)
        finally:
            shutil.rmtree(draft.path, ignore_errors=True)
    return Repo(destination)


def _update(clone: Repo, source: str, token: str | None, product: str) -> None:
    # We hold the only lock that counts, so these were left by a git that was killed.
    for pattern in ("*.lock", "refs/**/*.lock", "objects/info/**/*.lock", "objects/pack/tmp_*"):
        for leftover in clone.path.glob(pattern):
            leftover.unlink()
    if source.startswith("file://"):
        source = unquote(urlsplit(source).path)
    default = _fetch(clone, source, token) if is_url(source) else copy_local(Path(source), clone, product)
    clone.run("symbolic-ref", "HEAD", default)
    # It speeds up every question of ancestry. Only new commits are added.
    clone.run("commit-graph", "write", "--reachable", "--split", "--no-progress")


def _fetch(clone: Repo, url: str, token: str | None) -> str:
    """Returns the default branch."""
    env = {name: value for name, value in os.environ.items() if _NETWORK_VARIABLE.fullmatch(name)}
    settings = {"remote.source.url": url, "http.lowSpeedLimit": "1", "http.lowSpeedTime": "300"}
    if token:
        # Unlike an extra header, a helper for one origin doesn't follow a redirect to another.
        parts = urlsplit(url)
        settings[f"credential.{parts.scheme}://{parts.netloc}.helper"] = _CREDENTIAL_HELPER
        env["ESCAPES_GIT_TOKEN"] = token
    env["GIT_CONFIG_COUNT"] = str(len(settings))
    for index, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    shown = re.sub(r"(?<=://)[^/]*@", "", url)
    try:
        head = clone.run("ls-remote", "--symref", "source", "HEAD", env=env).decode(errors="replace")
        if not (default := re.match(r"ref: (refs/heads/\S+)\tHEAD\n", head)):
            raise InputError(f"{shown} has no default branch: check that it isn't empty")
        depth = "--unshallow" if (clone.path / "shallow").exists() else "--update-shallow"
        options = ("--quiet", "--prune", depth, "--no-write-fetch-head", "--no-tags")
        refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        clone.run("fetch", *options, "source", *refs, env=env)
    except GitError as error:
        cause = str(error).partition(f"{clone.path}: ")[2].replace(url, shown)
        raise GitError(
            f"Can't fetch {shown}: {cause}\nCheck the address and, if the repository is private, "
            "GITHUB_TOKEN; or set `clone` to a local git directory."
        ) from None
    return default[1]
