"""People's rulings. Each is a file of its own, so that none is ever lost or written over."""

from datetime import UTC, datetime

from escapes.match.pairs import Pair
from escapes.records.base import digest
from escapes.records.judgement import Ruling
from escapes.workspace.files import read_record, write_record
from escapes.workspace.layout import Workspace, folder_name

Rulings = dict[tuple[str, str], Ruling]
"""By the key of a pair."""


def record_ruling(workspace: Workspace, pair: Pair, *, same: bool, by: str, why: str = "") -> None:
    ruling = Ruling(
        entry_id=pair.entry.id,
        finding_hash=pair.key[0],
        finding_title=pair.finding.title,
        same=same,
        by=by,
        why=why,
        ruled_at=datetime.now(UTC),
    )
    name = f"{pair.entry.issue.number}-{digest(ruling.canonical())[:16]}.json"
    write_record(workspace.rulings / folder_name(pair.entry.product) / name, ruling)


def load_rulings(workspace: Workspace) -> Rulings:
    """The latest on each pair."""
    rulings = [read_record(path, Ruling) for path in sorted(workspace.rulings.glob("*/*.json"))]
    return {(each.finding_hash, each.entry_id): each for each in sorted(rulings, key=lambda r: r.ruled_at)}
