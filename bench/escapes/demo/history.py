"""Turns a story into a real git repository. The same story gives the same SHAs on every machine."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from escapes.demo.story import Change, Story
from escapes.git.repo import Repo

BRANCH = "main"
MAINTAINER = "maintainer-1"


@dataclass(frozen=True)
class Draft:
    """A commit that has no parents yet."""

    message: str
    tree: dict[str, str]
    authored_at: datetime
    committed_at: datetime


@dataclass(frozen=True)
class Landing:
    """The commits that a change became."""

    change: Change
    base: str | None
    proposed: dict[str, Draft]
    """The commits as their author pushed them, by SHA."""
    sha: str
    """The head of the default branch afterwards."""


def write_history(story: Story, clone: Path) -> list[Landing]:
    """Makes `clone` a bare repository, or moves one on to a longer story."""
    clone.mkdir(parents=True, exist_ok=True)
    repo = Repo(clone)
    repo.run("init", "--bare", "--template=", "--object-format=sha1", f"--initial-branch={BRANCH}")
    landings: list[Landing] = []
    tree: dict[str, str] = {}
    for change in story.changes:
        drafts = []
        for place, commit in enumerate(change.commits):
            tree = commit.applied_to(tree)
            written_at = change.at - timedelta(hours=len(change.commits) - place)
            drafts.append(Draft(commit.message, tree, written_at, written_at))
        landings.append(_land(repo, change, drafts, landings[-1].sha if landings else None))
    repo.run("update-ref", f"refs/heads/{BRANCH}", landings[-1].sha)
    return landings


def _land(repo: Repo, change: Change, drafts: list[Draft], base: str | None) -> Landing:
    """As GitHub does it, for each of its three merge buttons."""
    parents, pull = [base] if base else [], change.pull
    shas = _commit(repo, f"refs/pull/{pull.number}/head" if pull else f"refs/heads/{BRANCH}", drafts, parents)
    proposed = dict(zip(shas, drafts, strict=True))
    if not pull:
        return Landing(change, base, proposed, shas[-1])
    whole = Draft(f"{pull.title} (#{pull.number})", drafts[-1].tree, change.at, change.at)
    match pull.landed_by:
        case "merge":
            message = f"Merge pull request #{pull.number} from fixtures/patch-{pull.number}\n\n{pull.title}"
            landed, parents = [replace(whole, message=message)], [*parents, shas[-1]]
        case "squash":
            landed = [whole]
        case "rebase":
            landed = [replace(draft, committed_at=change.at) for draft in drafts]
    return Landing(change, base, proposed, _commit(repo, f"refs/heads/{BRANCH}", landed, parents)[-1])


def _commit(repo: Repo, ref: str, drafts: list[Draft], parents: list[str]) -> list[str]:
    """Writes a chain of commits, the first of them on `parents`, and returns their SHAs."""
    lines = []
    for mark, draft in enumerate(drafts, start=1):
        lines += [f"commit {ref}", f"mark :{mark}"]
        for role, moment in (("author", draft.authored_at), ("committer", draft.committed_at)):
            lines.append(f"{role} {MAINTAINER} <{MAINTAINER}@example.invalid> {moment.timestamp():.0f} +0000")
        lines.append(_data(f"{draft.message}\n"))
        if mark == 1:
            lines += [f"{word} {sha}" for word, sha in zip(("from", "merge"), parents, strict=False)]
        for path, text in draft.tree.items():
            lines += [f"M 100644 inline {path}", _data(text)]
        lines += ["", f"get-mark :{mark}"]
    return repo.text("fast-import", "--force", "--quiet", stdin="\n".join([*lines, ""]).encode()).split()


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"
