"""Which commit an arm must scan for an entry to be scored in each mode."""

from escapes.records.entry import Entry
from escapes.records.run import Mode
from escapes.records.sealed_set import BugSet


def entries_by_commit(bugs: BugSet, product: str, mode: Mode) -> dict[str, list[Entry]]:
    """The commits of `product` that `mode` scans, each with the entries that it is scored against."""
    snapshot_sha = next((each.snapshot_sha for each in bugs.summary.products if each.repo == product), None)
    found: dict[str, list[Entry]] = {snapshot_sha: []} if snapshot_sha and mode == "snapshot" else {}
    for entry in (entry for entry in bugs.entries if entry.product == product):
        commit = {
            "snapshot": snapshot_sha if entry.snapshot.live else None,
            "pre-fix": entry.pre_fix_sha,
            "fixed": entry.fix_sha,
            "aimed": entry.introduced_sha,
        }.get(mode)
        if commit:
            found.setdefault(commit, []).append(entry)
    return found
