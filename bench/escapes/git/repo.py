"""Read-only questions to a git repository."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from escapes.errors import EscapesError
from escapes.workspace.machine import raise_if_machine_failed

# Neither the user's settings nor a repository's may change an answer, or run a program.
_ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_OPTIONS = ("-c", "core.quotePath=false", "-c", "core.fsmonitor=false", "-c", "safe.directory=*")


class GitError(EscapesError):
    pass


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    authored_at: datetime
    committed_at: datetime
    message: str


@dataclass(frozen=True)
class TreeFile:
    path: str
    mode: str
    blob: str


@dataclass(frozen=True)
class Repo:
    path: Path

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = subprocess.run(self._command(args), input=stdin, capture_output=True, env=_environment(env))
        raise_if_machine_failed(done, self.path)
        if done.returncode:
            raise GitError(
                f"git {args[0]} failed in {self.path}: {done.stderr.decode(errors='replace').strip()}"
            )
        return done.stdout

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        """A command that answers many questions through its pipes."""
        pipe = subprocess.PIPE
        return subprocess.Popen(
            self._command(args), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=_environment(None)
        )

    def _command(self, args: tuple[str, ...]) -> list[str]:
        return ["git", "-C", str(self.path), *_OPTIONS, *args]

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.run(*args, stdin=stdin).decode(errors="replace")

    def resolve(self, revision: str) -> str | None:
        """The full SHA of a commit, if this repository has it."""
        try:
            return self.text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        except GitError:
            return None

    def log(self, *args: str) -> list[Commit]:
        commits = []
        for record in self.text("log", "-z", "--format=%H%n%P%n%at%n%ct%n%B", *args).split("\0")[:-1]:
            sha, parents, authored, committed, message = record.split("\n", 4)
            commits.append(
                Commit(sha, tuple(parents.split()), _instant(authored), _instant(committed), message)
            )
        return commits

    def commit(self, sha: str) -> Commit:
        return self.log("-1", "--end-of-options", sha, "--")[0]

    def commit_before(self, instant: datetime) -> str | None:
        """The last first-parent commit of the default branch before `instant`."""
        lines = (
            line.split()
            for line in self.text("rev-list", "--first-parent", "--timestamp", "HEAD").splitlines()
        )
        return next((sha for seconds, sha in lines if _instant(seconds) < instant), None)

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository").strip() == "true"

    def state(self) -> str:
        """It changes when a ref moves, and when history is deepened or missing blobs arrive."""
        refs = self.text("for-each-ref", "--format=%(HEAD) %(refname) %(objectname)")
        return f"{refs}{self.text('count-objects', '-v')}{self.is_shallow()}"

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return not self.run("rev-list", "-1", ancestor, f"^{descendant}", "--")

    def files(self, commit: str) -> list[TreeFile]:
        """Regular files and symbolic links, but not submodules."""
        files = []
        for record in self.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            details, path = record.split(b"\t", 1)
            mode, kind, blob = details.decode().split()
            if kind == "blob":
                files.append(TreeFile(os.fsdecode(path), mode, blob))
        return files

    def read(self, commit: str, path: str) -> bytes | None:
        """A file's content, unless the commit has no such file or this clone lacks its blob."""
        try:
            return self.run("cat-file", "blob", f"{commit}:{path}")
        except GitError:
            return None

    def blobs(self, names: list[str]) -> dict[str, bytes]:
        """Many blobs at once, by SHA. Those that this clone lacks are left out."""
        output = self.run("cat-file", "--batch", stdin="".join(f"{name}\n" for name in names).encode())
        found, start = {}, 0
        for name in names:
            end = output.index(b"\n", start)
            header, start = output[start:end], end + 1
            if not header.endswith(b" missing"):
                size = int(header.split()[-1])
                found[name], start = output[start : start + size], start + size + 1
        return found


def _environment(extra: Mapping[str, str] | None) -> dict[str, str]:
    return {"PATH": os.environ.get("PATH", os.defpath), **_ISOLATED, **(extra or {})}


def _instant(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds or 0), UTC)
