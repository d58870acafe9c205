"""Every merged change that claims to fix an issue. Choosing among them is left to `verify`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import get_args
from urllib.parse import urlsplit

from escapes.git.repo import Repo
from escapes.mine.branches import Branches
from escapes.mine.facts import ClosedIssue, Facts, MergedPull, name_in, repository_of
from escapes.mine.keywords import Keywords
from escapes.mine.owners import Owners
from escapes.records.tracker import Change, HowLinked, Issue

Ways = set[HowLinked]


def linked_issues(facts: Facts, product: str, repo: Repo, since: datetime) -> list[Issue]:
    if not facts.issues:
        return []
    linker = _Linker(facts, product, repo, since)
    changes = [linker.changes(closed) for closed in facts.issues]
    mergers = {pull.merged_by for pull in facts.pulls}
    for closed, its_changes in zip(facts.issues, changes, strict=True):
        mergers.update(_closed_by_merging(closed, its_changes))
    mergers.discard(None)
    return [
        closed.issue.model_copy(
            update={"changes": its_changes, "author_merges": closed.issue.author in mergers}
        )
        for closed, its_changes in zip(facts.issues, changes, strict=True)
    ]


def _closed_by_merging(closed: ClosedIssue, changes: list[Change]) -> Iterable[str | None]:
    """GitHub credits such a closing to whoever merged or pushed. Most dumps name mergers nowhere else."""
    for closing in closed.closings:
        if closing.commit or any(change.pull and closing.follows(change.merged_at) for change in changes):
            yield closing.actor


class _Linker:
    def __init__(self, facts: Facts, product: str, repo: Repo, since: datetime) -> None:
        self._pulls = {pull.number: pull for pull in facts.pulls}
        self._branches = Branches(repo, since, {pull.base_branch for pull in facts.pulls})
        self._owners = Owners(facts.pulls, self._branches)
        self._by_pull: dict[int, dict[int, Ways]] = defaultdict(lambda: defaultdict(set))
        self._by_commit: dict[int, dict[str, Ways]] = defaultdict(lambda: defaultdict(set))
        self._denials: set[tuple[int, int | str]] = set()
        urls = [closed.issue.url for closed in facts.issues] + [pull.url for pull in facts.pulls]
        keywords = Keywords(urlsplit(urls[0]).netloc.lower(), {product, *map(name_in, urls)})
        self._read_keywords(keywords, {closed.issue.number: closed.issue for closed in facts.issues})
        for closed in facts.issues:
            self._read_closings(closed)
        wanted = {number for links in self._by_pull.values() for number in links}
        for links in self._by_commit.values():
            wanted.update(pull.number for sha in links for pull in self._owners.possible(sha))
        listed = facts.commits_of(sorted(wanted))
        self._commits = {it: listed.get(it) or self._owners.rebased_commits(self._pulls[it]) for it in wanted}

    def _read_keywords(self, keywords: Keywords, issues: dict[int, Issue]) -> None:
        for pull in self._pulls.values():
            for number, fixes in (keywords.claims(pull.title) | keywords.claims(pull.body)).items():
                if not fixes:
                    self._denials.add((number, pull.number))
                elif number in issues:
                    self._by_pull[number][pull.number].add("pr-body")
        for sha, commit in self._branches.commits.items():
            for number, fixes in keywords.claims(commit.message, is_commit=True).items():
                if not fixes:
                    self._denials.add((number, sha))
                # An earlier commit can't have known the number, so it speaks of some other tracker.
                elif number in issues and commit.committed_at >= issues[number].created_at:
                    self._by_commit[number][sha].add("commit-message")

    def _read_closings(self, closed: ClosedIssue) -> None:
        """GitHub acts on "does not fix #1" as on "fixes #1". We don't."""
        number = closed.issue.number
        for pull in closed.linked_pulls:
            if pull in self._pulls and (number, pull) not in self._denials:
                self._by_pull[number].setdefault(pull, {"closing-reference"})
        for closing in closed.closings:
            if closing.commit and (number, closing.commit) not in self._denials:
                self._by_commit[number][closing.commit].add("closing-commit")

    def changes(self, closed: ClosedIssue) -> list[Change]:
        by_pull, changes = self._by_pull[closed.issue.number], []
        for sha, ways in self._by_commit[closed.issue.number].items():
            if pull := self._owners.owner(sha, self._commits):
                by_pull[pull.number] |= ways
            else:
                changes.append(self._commit_change(closed, sha, ways))
        changes += [self._pull_change(self._pulls[number], ways) for number, ways in by_pull.items()]
        return sorted(changes, key=lambda change: (change.merged_at, change.url))

    def _pull_change(self, pull: MergedPull, ways: Ways) -> Change:
        # The base's name alone would mislead where the default branch was renamed.
        bases = {pull.base_branch or self._branches.default, self._branches.line.get(pull.sha or "")}
        return Change(
            **pull.model_dump(by_alias=False, exclude={"number", "merged_by"}),
            how_linked=_in_order(ways, on_default=self._branches.default in bases),
            pull=pull.number,
            commits=self._commits[pull.number],
        )

    def _commit_change(self, closed: ClosedIssue, sha: str, ways: Ways) -> Change:
        landing = self._branches.way_in(sha)[-1]
        branch = self._branches.line.get(landing)
        if commit := self._branches.commits.get(sha):
            message, merged_at = commit.message, self._branches.commits[landing].committed_at
        else:
            message, merged_at = "", next(closing.at for closing in closed.closings if closing.commit == sha)
        title, _, body = message.partition("\n")
        return Change(
            how_linked=_in_order(ways, on_default=branch in (None, self._branches.default)),
            url=f"{repository_of(closed.issue.url)}/commit/{sha}",
            sha=sha,
            merged_at=merged_at,
            title=title,
            body=body.strip(),
            base_branch=branch,
        )


def _in_order(ways: Ways, *, on_default: bool) -> list[HowLinked]:
    return [way for way in get_args(HowLinked) if way in ways or (way == "stable-branch" and not on_default)]
