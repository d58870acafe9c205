"""The pairs that a person should look at."""

from collections.abc import Iterator

from escapes.match.pairs import MatchedRun, Pair, matched_runs, not_matched
from escapes.match.review.rulings import load_rulings
from escapes.match.settle import settle_label
from escapes.records.base import digest
from escapes.records.matching import JudgedPair
from escapes.workspace.layout import Workspace
from escapes.workspace.seal import load_set

_SHORTLIST = 10
_DISPUTED, _ON_A_JUDGES_WORD, _LOCATED, _UNDECIDED, _BEYOND_DOUBT = range(5)


def pairs_to_review(
    workspace: Workspace, label: str, *, everything: bool = False, again: bool = False
) -> list[Pair]:
    """Each once, the most doubtful first. Among equals the order is a hash, so that it tells no arm."""
    bugs = load_set(workspace)
    settle_label(workspace, label)
    runs = list(matched_runs(workspace, bugs, label))
    if not runs:
        raise not_matched(workspace, label)
    ruled = load_rulings(workspace)
    graded = [
        (doubt, pair)
        for run in runs
        for doubt, pair in _graded(run)
        if (pair.key in ruled if again else pair.key not in ruled and (everything or doubt < _BEYOND_DOUBT))
    ]
    graded.sort(key=lambda each: (each[0], digest([*each[1].key])))
    return list({pair.key: pair for _, pair in graded}.values())


def _graded(run: MatchedRun) -> Iterator[tuple[int, Pair]]:
    judged = {(each.rank, each.entry_id): each for each in run.matching.judged}
    caught = {
        match.entry_id for verdict in run.matching.verdicts for match in verdict.matches if match.is_catch
    }
    size = max(_SHORTLIST, len(judged) // (len(run.entries) or 1))
    for entry in run.entries:
        for place, pair in enumerate(run.closest(entry, size)):
            votes = judged.get((pair.finding.rank, entry.id))
            yield _doubt(pair, votes, is_open=entry.id not in caught, is_closest=place == 0), pair


def _doubt(pair: Pair, judged: JudgedPair | None, *, is_open: bool, is_closest: bool) -> int:
    if judged and {True, False} <= {pair.executed, *(vote.same for vote in judged.votes)}:
        return _DISPUTED
    if pair.executed is not None:
        return _BEYOND_DOUBT
    if judged and judged.same:
        return _ON_A_JUDGES_WORD
    if is_open and pair.is_located:
        return _LOCATED
    # With no judge, only a person can credit a finding that has neither a reproduction nor the place.
    is_undecided = judged.same is None if judged else is_open and is_closest and not pair.seen.located
    return _UNDECIDED if is_undecided else _BEYOND_DOUBT
