"""Bringing stored votes and rulings to bear on what execution and location found. It asks nobody."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from escapes.match.assign import assign
from escapes.match.judge.ballots import judge_hash, majority, panel_file, seats, votes_folder
from escapes.match.pairs import MatchedRun, Pair, finding_hash, matched_runs
from escapes.match.review.rulings import Rulings, load_rulings
from escapes.records.base import digest
from escapes.records.judgement import Panel
from escapes.records.matching import JudgedPair, Matching, Observation
from escapes.records.run import Run
from escapes.records.sealed_set import FrozenSet
from escapes.workspace.files import read_record, write_bytes, write_record
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import load_runs
from escapes.workspace.seal import load_set


def settle_label(workspace: Workspace, label: str) -> None:
    """Does nothing unless a vote or a ruling has come or gone since the last time."""
    with locked(_stamp(workspace, label)):
        _Opinions.of(workspace, label).settle_all()


def dismiss_judge(workspace: Workspace, label: str) -> None:
    """The label is scored without the judged rung from now on. The votes are kept."""
    panel_file(workspace, label).unlink(missing_ok=True)


def store_settled(workspace: Workspace, bugs: FrozenSet, run: Run, matching: Matching) -> Matching:
    """So that no reader ever sees a new matching without the votes and rulings that the old one had."""
    with locked(_stamp(workspace, run.label)):
        opinions = _Opinions.of(workspace, run.label)
        opinions.settle_all()
        settled = opinions.settle(MatchedRun.of(workspace, bugs, run, matching))
        write_record(workspace.matching(run), settled)
    return settled


def _stamp(workspace: Workspace, label: str) -> Path:
    return workspace.matchings / workspace.config.name / label / ".settled"


@dataclass(frozen=True)
class _Opinions:
    workspace: Workspace
    label: str
    panel: Panel | None
    rulings: Rulings

    @classmethod
    def of(cls, workspace: Workspace, label: str) -> "_Opinions":
        path = panel_file(workspace, label)
        return cls(
            workspace, label, read_record(path, Panel) if path.exists() else None, load_rulings(workspace)
        )

    def settle_all(self) -> None:
        stamp, fingerprint = _stamp(self.workspace, self.label), self._fingerprint()
        if (stamp.read_text() if stamp.exists() else "") == fingerprint:
            return
        write_bytes(stamp, b"unfinished")
        for run in matched_runs(self.workspace, load_set(self.workspace), self.label):
            if (settled := self.settle(run)) != run.matching:
                write_record(self.workspace.matching(settled), settled)
        write_bytes(stamp, fingerprint.encode())

    def settle(self, run: MatchedRun) -> Matching:
        matching, ruled = run.matching, self._ruled(run)
        judged = (
            [self._judged(self.panel, pair) for pair in run.shortlist(self.panel.shortlist)]
            if self.panel
            else []
        )
        answers = {(each.rank, each.entry_id): each.same for each in judged if each.same}
        # A verdict that rests only on an opinion goes when the opinion does.
        seen: dict[int, Observation] = {v.rank: v for v in matching.verdicts if v.located or v.trial}
        spoken_of = {rank for rank, _ in (*answers, *ruled)} - set(seen)
        seen |= {
            f.rank: Observation(rank=f.rank, finding_id=f.id) for f in run.findings if f.rank in spoken_of
        }
        return matching.model_copy(
            update={
                "verdicts": assign(seen.values(), matching.scored, matching.already_fixed, answers, ruled),
                "judge_hash": judge_hash(self.panel) if self.panel else None,
                "judged": judged,
                "incomplete": [*matching.faults, *_undecided(judged)],
            }
        )

    def _ruled(self, run: MatchedRun) -> dict[tuple[int, str], bool]:
        ids = {entry.id for entry in run.entries} & {entry_id for _, entry_id in self.rulings}
        return {
            (finding.rank, entry_id): ruling.same
            for finding in (run.findings if ids else [])
            for said in [finding_hash(finding)]
            for entry_id in ids
            if (ruling := self.rulings.get((said, entry_id)))
        }

    def _judged(self, panel: Panel, pair: Pair) -> JudgedPair:
        votes, ruling = (
            [seat.vote() for seat in seats(self.workspace, panel, pair)],
            self.rulings.get(pair.key),
        )
        return JudgedPair(
            rank=pair.finding.rank,
            entry_id=pair.entry.id,
            votes=votes,
            same=majority(votes),
            executed=pair.executed,
            ruled=ruling.same if ruling else None,
        )

    def _fingerprint(self) -> str:
        """Empty where there are no opinions. A vote never changes, so its name is enough."""
        parts = [f"{key} {ruling.same}" for key, ruling in sorted(self.rulings.items())]
        if self.panel:
            votes = (name for _, _, names in os.walk(votes_folder(self.workspace)) for name in names)
            parts += [judge_hash(self.panel), *sorted(votes)]
        if not parts:
            return ""
        # A matching that was passed over as stale is fresh again if its findings come back.
        findings = sorted(run.findings_hash for run in load_runs(self.workspace, self.label))
        return digest("\n".join([*parts, *findings]))


def _undecided(judged: list[JudgedPair]) -> list[str]:
    """A pair that execution or a person has decided only tests the judge, and leaves no score open."""
    open_pairs = [each for each in judged if (each.same, each.executed, each.ruled) == (None, None, None)]
    if not open_pairs:
        return []
    causes = Counter(vote.reason for each in open_pairs for vote in each.votes if vote.same is None)
    count = f"{len(open_pairs)} pair{'s' * (len(open_pairs) > 1)}"
    return [f"The judge left {count} undecided: {causes.most_common(1)[0][0]}"]
