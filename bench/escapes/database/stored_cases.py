"""Each label's cases, and the sites that its runs report."""

from pathlib import Path

from escapes.database.drafting import Draft
from escapes.records.base import digest
from escapes.records.cases import CaseSuite, bare_symbol
from escapes.workspace.files import read_record


def offer_cases(draft: Draft, suite_files: list[Path]) -> None:
    """The runs must have been read: what each reported symbol comes to is offered too."""
    # A copy of a label's file under another name must not count twice.
    suites = [suite for path in suite_files if (suite := read_record(path, CaseSuite)).label == path.stem]
    rows = [
        case.model_dump(by_alias=False)
        | {"label": suite.label, "labels_hash": digest([[u.file, u.symbol, u.breaks] for u in case.units])}
        for suite in suites
        for case in suite.cases
    ]
    draft.offer_rows("cases", rows)
    written = draft.connection.execute(
        "SELECT DISTINCT symbol FROM stored.findings JOIN stored.runs USING (run_id)"
        " WHERE mode = 'case' AND symbol IS NOT NULL"
    ).fetchall()
    draft.offer_rows("symbols", ({"written": each, "bare": bare_symbol(each) or None} for (each,) in written))
