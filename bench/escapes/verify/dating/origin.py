"""When a fault came in, and whether it was there at the snapshot and at the report."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property

from escapes.code.comments import code_lines
from escapes.git.ancestry import ancestry
from escapes.git.blame import Blame
from escapes.git.objects import open_objects
from escapes.git.repo import Repo
from escapes.git.versions import Versions
from escapes.records.entry import Liveness
from escapes.verify.dating.culprit import likeliest_culprit, named_culprit
from escapes.verify.dating.edits import read_fix
from escapes.verify.dating.lateness import was_merged_before, was_not_there
from escapes.verify.dating.presence import has_the_text, places_held
from escapes.verify.dating.suspects import find_suspects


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
    """`words` are the report and the fix's description, which may name the culprit."""
    graph = ancestry(repo)
    # Loading the head first reads the graph once for all fixes.
    head = (repo.resolve("HEAD") if reported_at or fix not in graph.parents else None) or fix
    for commit in (head, pre_fix, fix, snapshot_sha or head):
        graph.load(commit)
    at_report = graph.last_before(head, reported_at) if reported_at else None
    with open_objects(repo) as objects:
        fault = _Fault(Versions(repo, graph, objects), pre_fix, fix, snapshot_sha, at_report)
        found_at = reported_at.timestamp() if reported_at else graph.seconds[fix]
        culprit = fault.culprit(words, found_at)
        escaped = fault.escaped(culprit, found_at)
        if escaped is False:
            culprit = fault.newest_change()
        live, why = fault.live(culprit, escaped)
        return Origin(
            culprit,
            datetime.fromtimestamp(graph.seconds[culprit], UTC) if culprit else None,
            Liveness(live=live, basis="history", why=why),
            escaped,
            fault.snapshot_paths(),
        )


class _Fault:
    """`at_report` is where the default branch stood when the fault was reported."""

    def __init__(
        self, versions: Versions, pre_fix: str, fix: str, snapshot: str | None, at_report: str | None
    ) -> None:
        self._versions, self._pre_fix = versions, pre_fix
        self._snapshot, self._at_report = snapshot, at_report
        self._in_snapshot = versions.graph.arrivals(snapshot) if snapshot else {}
        self._edits = read_fix(versions.repo, pre_fix, fix).edits
        self._suspects = find_suspects(self._edits)
        self._places = self._suspects.places
        self._blame = Blame(versions, code_lines, self._suspects.parts, cache(self._is_after_the_report))
        placed = {line: self._suspects.parts[line] for place in self._places for line in place}
        self._places_blame = replace(self._blame, parts=placed)

    @cached_property
    def _held(self) -> set[bool | None]:
        """Whether the snapshot has each of the fault's places."""
        if not self._snapshot:
            return set()
        return places_held(self._places_blame, self._pre_fix, self._places, self._in_snapshot.__contains__)

    def culprit(self, words: str, found_at: float) -> str | None:
        named = named_culprit(self._versions, self._pre_fix, words)
        if named and not self._is_after_the_report(named):
            return named

        def unlikely(commit: str) -> bool:
            return commit not in self._in_snapshot and self._held == {True}

        return likeliest_culprit(self._blame, self._pre_fix, self._edits, self._suspects, found_at, unlikely)

    def newest_change(self) -> str:
        return next(self._places_blame.newest_first(self._pre_fix)).commit

    def escaped(self, culprit: str | None, found_at: float) -> bool | None:
        if not (self._at_report and self._places):
            return None
        if True in self._held:
            return True
        held = places_held(
            self._places_blame, self._pre_fix, self._places, lambda it: not self._blame.innocent(it)
        )
        if held == {False}:
            author = self.newest_change()
            if was_merged_before(self._versions, author, self._pre_fix, found_at):
                return True
            if all(
                was_not_there(self._versions, self._at_report, self._pre_fix, it, author)
                for it in self._edits
            ):
                return False
        return True if culprit or True in held else None

    def live(self, culprit: str | None, escaped: bool | None) -> tuple[bool | None, str]:
        if not self._snapshot:
            return None, "no snapshot was given"
        if not self._places:
            return None, "the fix only adds new files"
        held = self._held
        if None in held:
            return None, "the clone lacks part of the history of the lines that the fix changed"
        if len(held) > 1:
            return None, "the fix changed lines from both before and after the snapshot"
        if self._at_report and escaped is None:
            return None, "the lines that the fix changed were rewritten after the report"
        live = held == {True}
        age = f"the lines that the fix changed are {'older' if live else 'younger'} than the snapshot"
        if culprit and (culprit in self._in_snapshot) != live:
            return None, f"{age}, but {culprit[:10]}, the likeliest to have brought the fault, is not"
        if live and not (
            self._versions.graph.contains(self._pre_fix, self._snapshot)
            or has_the_text(self._versions, self._snapshot, self._edits, self._places)
        ):
            return None, "the fix was made on another branch, and the snapshot has other lines in its place"
        return live, age

    def snapshot_paths(self) -> dict[str, str]:
        paths = [edit.change.old_path for edit in self._edits if edit.change.old_path]
        then = {
            path: self._snapshot and self._versions.path_at(self._snapshot, self._pre_fix, path)
            for path in paths
        }
        return {path: old for path, old in then.items() if old and old != path}

    def _is_after_the_report(self, commit: str) -> bool:
        if not self._at_report or commit in self._in_snapshot:
            return False
        return not self._versions.graph.contains(self._at_report, commit)
