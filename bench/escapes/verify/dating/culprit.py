"""The first guess at the commit that brought a fault in."""

import re
from collections import defaultdict
from itertools import islice

from escapes.git.blame import Blame
from escapes.git.versions import Among, Versions
from escapes.verify.dating.edits import Edit
from escapes.verify.dating.suspects import Suspects, rare_names

_DAY = 24 * 3600
# Most faults are found young, so a commit's weight is divided by its age, plus these few days.
_GRACE_DAYS = 10
_NAME_WEIGHT = 0.1
_RECENT_DAYS, _RECENT_CHANGES, _MOST_FILES = 120, 3, 4
_NAMED = re.compile(
    r"(?:\b(?:regress(?:ion|ed)|broken?|(?:bug|fault|crash|error|problem|issue|this)(?: \w+){0,2} introduced)"
    r" (?:(?:introduced|caused) )?(?:in|by|since|with|from)"
    r"|\bbisect\w* (?:\w+ ){0,3}to|first bad commit(?: is)?:?"
    r"|^Fixes:(?=\s+[0-9a-f]{7}))\s+(?:commit |PR |pull request )?`?"
    r"(?:(?:\S+/commit/)?(?P<sha>[0-9a-f]{7,40})|(?:#|GH-)(?P<pull>\d{1,9}))\b",
    re.IGNORECASE | re.MULTILINE,
)


def named_culprit(versions: Versions, pre_fix: str, words: str) -> str | None:
    """The commit or pull request that the report or the fix blames, if they blame just one."""
    repo, named = versions.repo, set()
    for found in islice(_NAMED.finditer(words), 5):
        if found["sha"]:
            named.add(repo.resolve(found["sha"]))
        else:
            landed = rf"^Merge pull request #{found['pull']} |\((?:#|GH-){found['pull']}\)$"
            commits = repo.log("--fixed-strings", f"--grep={found['pull']}", pre_fix, "--")
            named.update(it.sha for it in commits if re.search(landed, it.message.partition("\n")[0]))
    held = [sha for sha in named if sha and repo.is_ancestor(sha, pre_fix)]
    return held[0] if len(held) == 1 else None


def likeliest_culprit(
    blame: Blame, pre_fix: str, edits: list[Edit], suspects: Suspects, found_at: float, unlikely: Among
) -> str | None:
    """None if only innocent commits are suspect, or if the clone's history ends too soon to say.

    An `unlikely` commit is no suspect for a neighbouring line or a single name, which are often chance.
    """
    versions = blame.versions
    weights: dict[str, float] = defaultdict(float)

    def age(commit: str) -> float:
        return max(found_at - versions.graph.seconds[commit], 0) / _DAY

    def score(commit: str) -> float:
        return weights[commit] / (age(commit) + _GRACE_DAYS)

    # A change to what the fix deals with may break lines that it never touched, or delete one.
    for edit in edits[:_MOST_FILES]:
        if edit.change.old_path and (names := rare_names(edit)):
            recent = versions.uses_changed(
                pre_fix, edit.change.path, names, lambda it: age(it) > _RECENT_DAYS
            )
            for commit, count in islice(recent, _RECENT_CHANGES):
                if not blame.innocent(commit) and (count > 1 or not unlikely(commit)):
                    weights[commit] += count * _NAME_WEIGHT

    unplaced, unsure = sum(suspects.weights.values()), set()
    for blamed in blame.newest_first(pre_fix):
        weight = sum(suspects.weights[line] for line in blamed.lines)
        unplaced -= weight
        if blame.innocent(blamed.commit) or (unlikely(blamed.commit) and blamed.commit not in weights):
            continue
        weights[blamed.commit] += weight
        if blamed.or_earlier:
            unsure.add(blamed.commit)
        # The other lines are older still, and together they could not change the answer.
        if unplaced / (age(blamed.commit) + _GRACE_DAYS) <= max(map(score, weights)):
            break
    best = max(weights, key=lambda it: (score(it), versions.graph.depth[it], it), default=None)
    return None if best in unsure else best
