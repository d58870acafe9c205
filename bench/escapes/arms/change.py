"""The change that brought a bug in, as a review bot would have met it: nothing later, and no hint."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from escapes.errors import EscapesError
from escapes.git.checkout import export_tree
from escapes.git.repo import Commit, Repo
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Mount, Sandbox

_BEFORE = "/run/escapes/before"
# In the sandbox, since the product's own code may already have touched this repository's settings.
_ADD_PARENT = f"""set -e
export GIT_INDEX_FILE=/tmp/index
export GIT_AUTHOR_DATE=2000-01-01T00:00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00:00Z
git() {{ command git -c user.name=snapshot -c user.email= -c core.logAllRefUpdates=false "$@"; }}
git --work-tree={_BEFORE} add --force --all
parent=$(git commit-tree -m "Before the change" "$(git write-tree)")
git update-ref HEAD "$(git commit-tree -p "$parent" 'HEAD^{{tree}}')"
"""


@dataclass(frozen=True)
class Change:
    repo: Repo
    commit: Commit

    def paths(self) -> set[str]:
        return set(map(os.fsdecode, self._compare("--name-only", "-z").split(b"\0")[:-1]))

    def diff(self) -> str:
        """Its message, and its patch."""
        patch = self._compare("--patch", "--find-renames", "--no-ext-diff", "--no-textconv")
        return f"{self.commit.message.strip()}\n\n{patch.decode(errors='replace')}"

    def show_in(self, sandbox: Sandbox, scratch: Path) -> None:
        """Gives a one-commit checkout a parent, so that `git show` prints the change."""
        with scratch_folder(scratch) as before:
            if self.commit.parents:
                export_tree(self.repo, self.commit.parents[0], before)
            sandbox = replace(sandbox, mounts=(*sandbox.mounts, Mount(before, _BEFORE)))
            outcome = sandbox.run(_ADD_PARENT, self.commit.message)
        if outcome.exit_code != 0:
            raise EscapesError(f"The change {self.commit.sha[:10]} can't be shown: {outcome.output[-500:]}")

    def _compare(self, *options: str) -> bytes:
        """A merge is compared with the branch that it landed on."""
        ends = (*self.commit.parents[:1], self.commit.sha)
        return self.repo.run("diff-tree", "-r", "--root", "--no-commit-id", *options, *ends)
