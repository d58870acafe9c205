"""Keeping `results.json`, where scoring one label leaves the others as they are."""

from pathlib import Path

from escapes.errors import InputError
from escapes.records.regression import Series
from escapes.records.results import ForwardTrend, Results, Scores
from escapes.workspace.files import read_record, write_record


def merge_results(path: Path, scores: Scores, series: list[Series], trends: list[ForwardTrend]) -> None:
    """The caller holds the lock on `path`. Series and trends span labels, so they are replaced whole."""
    try:
        earlier = read_record(path, Results) if path.exists() else Results()
    except InputError as error:
        raise InputError(f"{error}. Delete it, and score each label again.") from None
    sets = {each.name: each for each in [*earlier.sets, scores.set] if each}
    hashes = {each.hash for each in sets.values()}
    replaced = {block.key for block in scores.blocks}
    # A set that was deleted and frozen anew takes the scores against its namesake with it.
    kept = [block for block in earlier.blocks if block.key not in replaced and block.set_hash in hashes]
    # The sort is stable, so the arms of one table stay in the order of their ranks.
    blocks = sorted(scores.blocks + kept, key=lambda block: (block.set_name, block.label, block.mode))
    in_order = [sets[name] for name in sorted(sets)]
    cases = [block for block in earlier.cases if block.label != scores.label] + scores.cases
    cases.sort(key=lambda block: block.label)
    results = Results(sets=in_order, blocks=blocks, cases=cases, series=series, forward_trends=trends)
    write_record(path, results)
