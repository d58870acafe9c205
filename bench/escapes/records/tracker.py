"""What `mine` hands to `verify`: the same records from GitHub's API and from a dump."""

from typing import Literal

from escapes.records.base import Instant, Record, Stored

HowLinked = Literal["closing-reference", "closing-commit", "pr-body", "commit-message", "stable-branch"]
"""`closing-reference`: GitHub links the pull request though its text names no issue, as when linked by hand.
`stable-branch` comes beside another way, and says that the change went to a branch other than the default."""


class PullCommit(Record):
    sha: str
    authored_at: Instant
    message: str


class Change(Record):
    """A merged pull request, or a bare commit, that claims to fix an issue."""

    how_linked: list[HowLinked]
    url: str
    sha: str | None
    """The commit that landed it: a pull request's merge, squash or last rebased commit.
    For a bare commit, that commit, even if a later merge brought it in."""
    merged_at: Instant
    title: str = ""
    body: str = ""
    pull: int | None = None
    base_branch: str | None = None
    head_sha: str | None = None
    commits: list[PullCommit] = []
    """Oldest first. If the source lists none, those that a rebase visibly left; else empty."""
    labels: list[str] = []


class Issue(Record):
    """A closed issue, in the words that it was opened with."""

    number: int
    url: str
    title: str
    body: str
    words_are_original: bool | None = True
    """False if the body was edited and its first version is gone; null if the source can't tell."""
    created_at: Instant
    closed_at: Instant | None = None
    reopened_at: list[Instant] = []
    author: str | None = None
    author_association: str | None = None
    author_is_bot: bool = False
    author_merges: bool = False
    """The author has merged pull requests here, whatever their association says."""
    labels: list[str] = []
    issue_type: str | None = None
    state_reason: str | None = None
    duplicate_of: str | None = None
    """The original's URL."""
    reactions: int = 0
    comments: int = 0
    incomplete: bool = False
    """The source withheld part of it."""
    changes: list[Change] = []
    """Oldest first."""


class Tracker(Stored):
    """One product's closed issues that were reported in a window."""

    product: str
    since: Instant
    until: Instant | None
    issues: list[Issue]
    withheld: int = 0
    """Issues and pull requests that GitHub listed but would not show to this token."""
