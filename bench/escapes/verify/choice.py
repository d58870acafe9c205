"""Rule 3: which of the changes that claim to fix an issue is the fix."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from escapes.records.tracker import Change, HowLinked, Issue
from escapes.verify.landing import Landing, changes_source, land, name_of, syncs_branches
from escapes.verify.mainline import Mainline
from escapes.verify.rejection import Rejection

# A merge and the close that it causes are stamped by different clocks.
_SLACK = timedelta(minutes=5)
_BY_GITHUB: set[HowLinked] = {"closing-reference", "closing-commit"}


@dataclass(frozen=True)
class Choice:
    landing: Landing
    how_linked: list[HowLinked]
    first_attempt: Landing
    """The fault is dated from here: blame of a second fix would stop at the first, or at its revert."""


def choose_fix(mainline: Mainline, issue: Issue) -> Choice:
    landings = _without_reverts(mainline, _landings(mainline, issue))
    attempts = _without_passengers(landings)
    if len(attempts) > 1:
        attempts = [it for it in attempts if changes_source(mainline.repo, it.pre_fix, it.fix)] or attempts
    kept = [it for it in attempts if not mainline.standing_revert(it.commits, it.change.pull)]
    if not kept:
        revert = mainline.standing_revert(attempts[-1].commits, attempts[-1].change.pull) or ""
        raise Rejection(3, f"{name_of(attempts[-1].change)} was reverted by {revert[:10]}")
    if issue.reopened_at and max(issue.reopened_at) > max(it.change.merged_at for it in landings):
        raise Rejection(3, f"it was reopened after {name_of(kept[-1].change)}, and no later change is linked")

    best = min(kept, key=lambda landing: _preference(mainline, issue, landing))
    if not issue.reopened_at:
        best = _with_neighbours(best, kept)
    links = {how for it in landings if it.fix in best.commits for how in it.change.how_linked}
    first = next(it for it in attempts if _distance(mainline, it) <= _distance(mainline, best))
    return Choice(best, sorted(links), best if first.fix in best.commits else first)


def _landings(mainline: Mainline, issue: Issue) -> list[Landing]:
    """Oldest first."""
    # Words written before the issue existed meant some other tracker's number.
    changes = [
        change
        for change in issue.changes
        if change.merged_at >= issue.created_at or _BY_GITHUB.intersection(change.how_linked)
    ]
    if not changes:
        raise Rejection(3, _why_unlinked(issue))
    landings, rejections = [], []
    for change in sorted(changes, key=lambda change: (change.merged_at, change.url)):
        try:
            landings.append(land(mainline, _unwrapped(change, issue)))
        except Rejection as rejection:
            rejections.append(rejection)
    if not landings:
        raise max(rejections, key=lambda rejection: rejection.rule)
    return landings


def _why_unlinked(issue: Issue) -> str:
    if issue.changes:
        return "the only changes that name it were merged before it was reported"
    if issue.incomplete:
        return "no merged change is linked to it, though the tracker withheld part of it"
    return "no merged change is linked to it"


def _unwrapped(change: Change, issue: Issue) -> Change:
    """A pull request that syncs branches closes issues through the commits that it carries."""
    if change.pull and syncs_branches(change.title):
        for commit in change.commits:
            if re.search(rf"(?:#|GH-|/issues/){issue.number}\b", commit.message, re.IGNORECASE):
                url = f"{change.url.rpartition('/pull/')[0]}/commit/{commit.sha}"
                title = commit.message.partition("\n")[0]
                return Change(
                    how_linked=change.how_linked,
                    url=url,
                    sha=commit.sha,
                    merged_at=change.merged_at,
                    title=title,
                )
    return change


def _without_reverts(mainline: Mainline, landings: list[Landing]) -> list[Landing]:
    """A revert quotes the title of the fix that it undoes, and so seems to claim the issue too."""
    kept: list[Landing] = []
    for landing in landings:
        undoers = {sha for it in kept for sha in mainline.reverts(it.commits, it.change.pull)}
        if not landing.change.title.lower().startswith("revert") or undoers.isdisjoint(landing.commits):
            kept.append(landing)
    return kept


def _without_passengers(landings: list[Landing]) -> list[Landing]:
    """Where one landing holds another: a pull request beats its own commits, and loses to one that it
    only carried from another branch."""
    pulls = [it for it in landings if it.change.pull]
    pulls = [it for it in pulls if not any(other.fix in it.commits[1:] for other in pulls)]
    covered = {sha for it in pulls for sha in it.commits}
    kept = []
    for landing in landings:
        if landing in pulls or (not landing.change.pull and covered.isdisjoint(landing.commits)):
            kept.append(landing)
            covered.update(landing.commits)
    return kept


def _distance(mainline: Mainline, landing: Landing) -> int:
    """0: made on the default branch. 1: merged up into it. 2: only on a stable branch."""
    return int("stable-branch" in landing.change.how_linked) if mainline.arrival(landing.fix) else 2


def _preference(mainline: Mainline, issue: Issue, landing: Landing) -> tuple[bool, bool, bool, int, float]:
    """The change that finally closed the issue, over its backports, failed attempts and follow-ups."""
    distance, merged_at = _distance(mainline, landing), landing.change.merged_at
    follow_up = issue.closed_at is None or merged_at > issue.closed_at + _SLACK
    order = merged_at.timestamp() if follow_up else -merged_at.timestamp()
    return distance == 2, merged_at < issue.created_at, follow_up, distance, order


def _with_neighbours(landing: Landing, others: list[Landing]) -> Landing:
    """Bare commits in a row that each name the issue are one fix."""
    if landing.change.pull:
        return landing
    bare = [other for other in others if not other.change.pull]
    while earlier := next((other for other in bare if other.fix == landing.pre_fix), None):
        landing = replace(landing, pre_fix=earlier.pre_fix, commits=landing.commits + earlier.commits)
    while later := next((other for other in bare if other.pre_fix == landing.fix), None):
        landing = replace(later, pre_fix=landing.pre_fix, commits=later.commits + landing.commits)
    return landing
