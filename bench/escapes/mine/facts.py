"""What a source says about a tracker. Both sources say it alike, and links are drawn from this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from escapes.git.repo import Commit
from escapes.records.base import Instant, Record
from escapes.records.tracker import Issue, PullCommit


class Closing(Record):
    """One time that an issue was closed."""

    at: Instant
    actor: str | None
    commit: str | None = None
    """The commit of this repository that closed it."""

    def follows(self, merged_at: Instant) -> bool:
        """GitHub closes an issue within moments of the merge that fixes it."""
        return timedelta(0) <= self.at - merged_at <= timedelta(seconds=5)


class ClosedIssue(Record):
    issue: Issue
    """Without its changes."""
    closings: list[Closing] = []
    linked_pulls: list[int] = []
    """The pull requests of this repository that GitHub itself links to it, merged or not."""


class MergedPull(Record):
    number: int
    url: str
    title: str
    body: str
    merged_at: Instant
    merged_by: str | None
    sha: str | None
    head_sha: str | None
    base_branch: str | None
    labels: list[str]


@dataclass(frozen=True)
class Facts:
    issues: list[ClosedIssue]
    """Reported since the snapshot."""
    pulls: list[MergedPull]
    """Merged since the snapshot."""
    commits_of: Callable[[list[int]], Mapping[int, list[PullCommit]]]
    """The commits of some pull requests, oldest first. They cost too much to get for all."""
    withheld: int = 0


def pull_commit(commit: Commit) -> PullCommit:
    return PullCommit(sha=commit.sha, authored_at=commit.authored_at, message=commit.message.strip())


def login(name: str | None) -> str | None:
    """REST calls a deleted account `ghost` and adds `[bot]` to an app's name; GraphQL does neither."""
    return None if name in (None, "ghost") else str(name).removesuffix("[bot]")


def repository_of(url: str) -> str:
    """The web address of the repository that an issue or a pull request is in."""
    return url.rsplit("/", 2)[0]


def name_in(url: str) -> str:
    """`owner/name`, from the address of an issue, a pull request or a commit."""
    return "/".join(url.lower().split("/")[-4:-2])
