"""What stands behind a bug's page: its entry, its fix, and each catch's finding and runs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from escapes.git.repo import GitError, Repo
from escapes.records.base import digest
from escapes.records.entry import Entry
from escapes.records.findings import RankedFinding
from escapes.records.matching import Match, Matching, Verdict, Vote
from escapes.records.results import Block, Outcome
from escapes.records.run import RunKey
from escapes.records.sealed_set import FrozenSet
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import findings_file, load_run


@dataclass(frozen=True)
class Catch:
    finding: RankedFinding
    verdict: Verdict
    match: Match
    votes: list[Vote]


@dataclass(frozen=True)
class Attempt:
    """One repeat of one arm, at one bug."""

    block: Block
    outcome: Outcome
    catch: Catch | None
    """None for a miss, and for a catch whose run or matching has changed since it was scored."""


@dataclass(frozen=True)
class Dossier:
    entry: Entry
    diff: str | None
    attempts: list[Attempt]


@dataclass(frozen=True)
class Evidence:
    workspace: Workspace
    bugs: FrozenSet

    def dossiers(self, blocks: list[Block]) -> Iterator[Dossier]:
        cells = defaultdict(list)
        for block in blocks:
            for outcome in block.outcomes:
                cells[outcome.entry_id].append((block, outcome))
        for product, group in groupby(self.bugs.entries, key=lambda entry: entry.product):
            entries = list(group)
            for entry, diff in zip(entries, self._diffs(product, entries), strict=True):
                attempts = [Attempt(*cell, self._catch(product, *cell)) for cell in cells[entry.id]]
                yield Dossier(entry, diff, attempts)

    def _diffs(self, product: str, entries: list[Entry]) -> list[str | None]:
        """Of the source alone, in one call for the product. The site is still made if the clone has gone."""
        clone = self.workspace.clone(product)
        pairs = "".join(f"{entry.fix_sha} {entry.pre_fix_sha}\n" for entry in entries)
        paths = sorted({site.path for entry in entries for site in entry.sites})
        options = ("--stdin", "--always", "--patch", "--format=%x00")
        try:
            output = Repo(clone).text("diff-tree", *options, "--", *paths, stdin=pairs.encode())
        except GitError:
            output = ""
        # A line of a patch starts with a sign or a space, so only a header can be this.
        diffs: list[str | None] = [each.strip("\n") for each in f"\n{output}".split("\n\0")[1:]]
        return diffs if len(diffs) == len(entries) else [None] * len(entries)

    def _catch(self, product: str, block: Block, outcome: Outcome) -> Catch | None:
        if not outcome.caught or not outcome.rank:
            return None
        key = RunKey(
            label=block.label,
            arm=block.arm,
            product=product,
            mode=block.mode,
            commit=outcome.commit,
            repeat=outcome.repeat,
        )
        try:
            run, matching = load_run(self.workspace, key), read_record(self.workspace.matching(key), Matching)
            findings = findings_file(self.workspace, run).read_bytes() if run else b""
        except FileNotFoundError:
            return None
        if digest(findings) != matching.findings_hash:
            return None
        pair = (outcome.rank, outcome.entry_id)
        for verdict in matching.verdicts:
            for match in verdict.matches:
                if (verdict.rank, match.entry_id) == pair and match.is_catch and match.rung == outcome.rung:
                    finding = RankedFinding.model_validate_json(findings.splitlines()[outcome.rank - 1])
                    judged = [each for each in matching.judged if (each.rank, each.entry_id) == pair]
                    return Catch(finding, verdict, match, [vote for each in judged for vote in each.votes])
        return None
