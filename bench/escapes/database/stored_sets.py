"""Each set of a workspace at the furthest that it has got: verified, assembled or frozen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from escapes.database.drafting import Draft, Row
from escapes.errors import SealBroken
from escapes.records.base import Record
from escapes.records.entry import Candidate, Entry, Verification
from escapes.records.run import Mode
from escapes.records.sealed_set import BugSet, SetSummary
from escapes.records.targets import entries_by_commit
from escapes.workspace.files import read_record, read_records
from escapes.workspace.layout import Workspace
from escapes.workspace.scans import check_scan, load_scans
from escapes.workspace.seal import CANDIDATES, ENTRIES, SUMMARY, check_seal


@dataclass(frozen=True)
class SetSource:
    name: str
    state: Literal["verified", "assembled", "frozen", "broken"]
    paths: list[Path]
    hash: str | None = None
    problem: str | None = None


def for_set(workspace: Workspace, name: str) -> Workspace:
    return replace(workspace, config=workspace.config.model_copy(update={"name": name}))


def find_sets(workspace: Workspace) -> list[SetSource]:
    folders = [*workspace.sets.glob("[!.]*/"), *workspace.builds.glob("[!.]*/")]
    altered = dict(_altered_scans(workspace))
    sources = (
        SetSource(name, "broken", [], problem=problem)
        if (problem := altered.get(name.partition("@")[0]))
        else _source(for_set(workspace, name))
        for name in sorted({folder.name for folder in folders})
    )
    return [source for source in sources if source]


def _altered_scans(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Whether a score is forward rests on the times in its runs, so a set is only as sound as its scan."""
    for scan in load_scans(workspace):
        try:
            check_scan(workspace, scan)
        except SealBroken as broken:
            yield scan.label, str(broken)


def _source(workspace: Workspace) -> SetSource | None:
    name = workspace.config.name
    if workspace.frozen_set.exists():
        try:
            return SetSource(name, "frozen", [workspace.frozen_set], hash=check_seal(workspace.frozen_set))
        except SealBroken as broken:
            return SetSource(name, "broken", [], problem=str(broken))
    verifications = (workspace.verification(product.repo) for product in workspace.config.products)
    verified = [path for path in verifications if path.exists()]
    assembled = workspace.assembled
    if assembled.exists() and all(path.stat().st_mtime <= assembled.stat().st_mtime for path in verified):
        return SetSource(name, "assembled", [assembled])
    return SetSource(name, "verified", verified) if verified else None


def offer_sets(draft: Draft, sources: list[SetSource]) -> None:
    """Of a set whose seal is broken, nothing gets in but that fact."""
    read = [(source, _read(source)) for source in sources if source.state != "broken"]
    summaries = {source.name: _summary(source, bugs) for source, bugs in read}
    draft.offer_rows("sets", (summaries.get(source.name, {}) | vars(source) for source in sources))
    tables: dict[str, list[tuple[SetSource, Sequence[Record]]]] = {
        "products": [(source, bugs.summary.products) for source, bugs in read],
        "funnel": [(source, bugs.summary.funnel) for source, bugs in read],
        "entries": [(source, bugs.entries) for source, bugs in read],
        "candidates": [(source, bugs.candidates) for source, bugs in read],
    }
    for variable, records in tables.items():
        rows = (
            record.model_dump() | {"setName": source.name, "position": position}
            for source, listed in records
            for position, record in enumerate(listed, 1)
        )
        draft.offer_rows(variable, rows)
    frozen = [(source.name, bugs) for source, bugs in read if source.state == "frozen"]
    draft.offer_rows("targets", (row for name, bugs in frozen for row in _targets(name, bugs)))


def _summary(source: SetSource, bugs: BugSet) -> Row:
    return bugs.summary.model_dump(include={"snapshot", "until"} if source.state == "verified" else None)


def _read(source: SetSource) -> BugSet:
    first = source.paths[0]
    if source.state == "frozen":
        return BugSet(
            summary=read_record(first / SUMMARY, SetSummary),
            entries=read_records(first / ENTRIES, Entry),
            candidates=read_records(first / CANDIDATES, Candidate),
        )
    if source.state == "assembled":
        return read_record(first, BugSet)
    parts = [read_record(path, Verification) for path in source.paths]
    # No cap has been applied yet, so the summary has only the window and the products.
    summary = SetSummary.model_construct(  # type: ignore[call-arg]
        snapshot=parts[0].snapshot, until=parts[0].until, products=[part.product for part in parts], funnel=[]
    )
    return BugSet(
        summary=summary,
        entries=[entry for part in parts for entry in part.entries],
        candidates=[candidate for part in parts for candidate in part.candidates],
    )


def _targets(name: str, bugs: BugSet) -> Iterator[Row]:
    for product in bugs.summary.products:
        own = bugs.model_copy(update={"entries": [e for e in bugs.entries if e.product == product.repo]})
        for mode in get_args(Mode):
            for commit, entries in entries_by_commit(own, product.repo, mode).items():
                ids = [entry.id for entry in entries]
                yield {"set_name": name, "mode": mode, "product": product.repo, "commit": commit, "ids": ids}
