"""The commit that first makes a failing reproduction pass."""

from collections.abc import Sequence
from dataclasses import replace

from escapes.environments.environment import EnvironmentFailed
from escapes.git.repo import Repo
from escapes.match.experiment import Experiment
from escapes.match.running import Refused
from escapes.match.tree import Tree


def passing_at_newest(experiment: Experiment, scanned: Tree, newest: str) -> Tree | None:
    """No score needs the newest commit's own environment, so failing that we try the scanned one's."""
    for dependencies_of in (newest, scanned.commit):
        tree = Tree(newest, dependencies_of)
        try:
            return tree if experiment.passes(tree, "on the newest commit") else None
        except (EnvironmentFailed, Refused):
            continue
    return None


def first_flip(experiment: Experiment, repo: Repo, scanned: str, passing: Tree) -> tuple[Tree, Tree] | None:
    """Two neighbours between `scanned` and `passing`: it fails on the first and passes on the second."""
    line = _line(repo, scanned, passing.commit)
    trees = [replace(passing, commit=commit) for commit in line]
    while len(trees) > 2:
        middle = len(trees) // 2
        try:
            passes = experiment.passes(trees[middle], "looking for the commit that makes it pass")
        except (EnvironmentFailed, Refused):
            del trees[middle]
        else:
            trees = trees[: middle + 1] if passes else trees[middle:]
    if len(trees) < 2 or experiment.passes(trees[0], "before the commit that makes it pass"):
        return None
    return trees[0], trees[1]


def _line(repo: Repo, start: str, end: str) -> Sequence[str]:
    """`start`, and the first parents of `end` that descend from it, oldest first."""
    later = set(repo.text("rev-list", "--ancestry-path", f"{start}..{end}", "--").split())
    firsts = repo.text("rev-list", "--first-parent", "--reverse", f"{start}..{end}", "--").split()
    return [start, *(commit for commit in firsts if commit in later)]
