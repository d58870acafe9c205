"""When a fault came in, and whether it was there at the snapshot and at the report."""

from dataclasses import dataclass
from datetime import UTC, datetime

from escapes.code.comments import code_lines
from escapes.git.ancestry import ancestry
from escapes.git.blame import Blame
from escapes.git.objects import open_objects
from escapes.git.repo import Repo
from escapes.records.entry import Liveness
from escapes.verify.dating.edits import read_fix
from escapes.verify.dating.suspects import neighbouring_lines, removed_lines


@dataclass(frozen=True)
class Origin:
    introduced_sha: str | None
    introduced_at: datetime | None
    liveness: Liveness
    escaped: bool | None
    """Whether the fault was on the default branch before the report; None if history can't tell."""
    snapshot_paths: dict[str, str]
    """For each fixed file that had another name at the snapshot, that name."""


def date_fault(
    repo: Repo,
    pre_fix: str,
    fix: str,
    *,
    snapshot_sha: str | None,
    reported_at: datetime | None,
    words: str = "",
) -> Origin:
    edits = read_fix(repo, pre_fix, fix).edits
    graph, head = ancestry(repo), repo.resolve("HEAD") or pre_fix
    for commit in (head, pre_fix, snapshot_sha or head):
        graph.load(commit)
    removed = removed_lines(edits)
    with open_objects(repo) as objects:
        blame = Blame(repo, graph, objects, code_lines)
        blamed = list(blame.newest_first(pre_fix, removed or neighbouring_lines(edits)))
        paths = {
            e.change.path: blame.path_at(snapshot_sha, pre_fix, e.change.path) for e in edits if snapshot_sha
        }

    def present(commit: str | None) -> bool | None:
        verdicts = {graph.contains(commit, each.commit) for each in blamed if commit}
        return verdicts.pop() if len(verdicts) == 1 else None

    introduced = blamed[0].commit if blamed else None
    escaped = present(reported_at and graph.last_before(head, reported_at))
    return Origin(
        introduced,
        datetime.fromtimestamp(graph.seconds[introduced], UTC) if introduced else None,
        Liveness(
            live=present(snapshot_sha), basis="history", why="from the age of the lines that the fix changed"
        ),
        escaped if removed else escaped or None,
        {path: old for path, old in paths.items() if old and old != path},
    )
