"""A finding beside an entry: what a judge or a person is asked about."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from escapes.errors import InputError
from escapes.match.judge.similarity import Similarity
from escapes.match.texts import finding_parts
from escapes.records.base import digest
from escapes.records.entry import Entry
from escapes.records.findings import Finding, RankedFinding
from escapes.records.matching import Matching, Observation
from escapes.records.run import Run
from escapes.records.sealed_set import FrozenSet
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import load_findings, load_runs


def finding_hash(finding: Finding) -> str:
    """Of what a judge or a person is shown of it."""
    return digest({**finding_parts(finding)})


@dataclass(frozen=True)
class Pair:
    finding: RankedFinding
    entry: Entry
    seen: Observation

    @cached_property
    def key(self) -> tuple[str, str]:
        """The same wherever the same finding meets the same entry."""
        return finding_hash(self.finding), self.entry.id

    @property
    def executed(self) -> bool | None:
        """Whether they are the same failure, if execution can tell."""
        return {"flips": True, "no-difference": False}.get(self.seen.effect(self.entry.id))

    @property
    def is_located(self) -> bool:
        return self.entry.id in self.seen.located


@dataclass(frozen=True)
class MatchedRun:
    matching: Matching
    findings: list[RankedFinding]
    entries: list[Entry]
    """Those that it is scored against, and those that it would be a false alarm to name."""

    @classmethod
    def of(cls, workspace: Workspace, bugs: FrozenSet, run: Run, matching: Matching) -> "MatchedRun":
        ids = {*matching.scored, *matching.already_fixed}
        return cls(matching, load_findings(workspace, run), [each for each in bugs.entries if each.id in ids])

    def pair(self, finding: RankedFinding, entry: Entry) -> Pair:
        seen = self._seen.get(finding.rank) or Observation(rank=finding.rank, finding_id=finding.id)
        return Pair(finding, entry, seen)

    def shortlist(self, size: int) -> list[Pair]:
        return [pair for entry in self.entries for pair in self.closest(entry, size)]

    def closest(self, entry: Entry, size: int) -> list[Pair]:
        """The most similar findings, then the most similar located ones, then any that its fix flips."""
        order = [self.findings[at] for at in self._similarity.ranking(_words_of_entry(entry))]
        seen = [(finding, self._seen[finding.rank]) for finding in order if finding.rank in self._seen]
        located = [finding for finding, each in seen if entry.id in each.located]
        flipped = [finding for finding, each in seen if each.effect(entry.id) == "flips"]
        chosen = {finding.rank: finding for finding in (*order[:size], *located[:size], *flipped)}
        return [self.pair(finding, entry) for finding in chosen.values()]

    @cached_property
    def _seen(self) -> Mapping[int, Observation]:
        return {verdict.rank: verdict for verdict in self.matching.verdicts}

    @cached_property
    def _similarity(self) -> Similarity:
        return Similarity([_words_of_finding(finding) for finding in self.findings])


def matched_runs(workspace: Workspace, bugs: FrozenSet, label: str) -> Iterator[MatchedRun]:
    """Less any that must first be matched again, which the scores show as a gap."""
    for run in load_runs(workspace, label):
        with suppress(FileNotFoundError, InputError):
            matching = read_record(workspace.matching(run), Matching)
            if (matching.set_hash, matching.findings_hash) == (bugs.hash, run.findings_hash):
                yield MatchedRun.of(workspace, bugs, run, matching)


def not_matched(workspace: Workspace, label: str) -> InputError:
    return InputError(
        f"No run with the label {label} is matched against set {workspace.config.name}: "
        f"run `escapes match --label {label}`"
    )


def _words_of_finding(finding: Finding) -> str:
    return " ".join(text for heading, text in finding_parts(finding).items() if heading != "reproduction")


def _words_of_entry(entry: Entry) -> str:
    sites = {f"{site.path} {site.symbol or ''}" for site in entry.sites}
    return " ".join([entry.issue.user_words, entry.fix.title, *sorted(sites)])
