"""Matching one product's runs against the frozen set, by the executed and located rungs."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from escapes.errors import InputError
from escapes.git.ancestry import ancestry
from escapes.match.assign import assign
from escapes.match.executed import Target, Tried, try_reproduction
from escapes.match.lab import Lab
from escapes.match.located import Locator
from escapes.match.settle import store_settled
from escapes.match.version import matcher_hash
from escapes.records.base import digest
from escapes.records.entry import Entry
from escapes.records.findings import RankedFinding
from escapes.records.matching import Matching, Observation
from escapes.records.run import Mode, Run, RunKey
from escapes.records.sealed_set import FrozenSet
from escapes.records.targets import entries_by_commit
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import load_findings, load_runs
from escapes.workspace.seal import load_set


def match_product(workspace: Workspace, label: str, product: str) -> list[Matching]:
    """A run on a commit that the set does not scan in that mode gets no matching, and so no score."""
    bugs, settings = load_set(workspace), workspace.product(product)
    lab = Lab(workspace, settings)
    scored = cache(lambda mode: entries_by_commit(bugs, settings.repo, mode))
    with locked(lab.folder), closing(lab):
        runs = [
            run
            for run in load_runs(workspace, label)
            if run.product == settings.repo and run.commit in scored(run.mode)
        ]
        if not runs:
            return []
        matcher = _Matcher(workspace, bugs, lab, settings.repo, scored)
        return [matcher.stored(run) or matcher.match(run) for run in runs]


class _Matcher:
    def __init__(
        self,
        workspace: Workspace,
        bugs: FrozenSet,
        lab: Lab,
        product: str,
        scored: Callable[[Mode], dict[str, list[Entry]]],
    ) -> None:
        self._workspace, self._bugs, self._lab, self._scored = workspace, bugs, lab, scored
        self._entries = [entry for entry in bugs.entries if entry.product == product]
        self._newest = lab.clone.commit("HEAD").sha
        self._locator = cache(lambda mode, commit: Locator(lab.clone, commit, scored(mode)[commit]))
        settings = [workspace.product(product).setup, workspace.config.reproduction_seconds]
        self._inputs = digest([bugs.hash, matcher_hash(), self._newest, *settings])

    def stored(self, run: Run) -> Matching | None:
        """Unless something has changed since, or a fault of ours may have gone."""
        try:
            matching = read_record(self._workspace.matching(run), Matching)
        except (FileNotFoundError, InputError):
            return None
        is_fresh = (matching.inputs_hash, matching.findings_hash) == (self._inputs, run.findings_hash)
        return matching if is_fresh and not matching.faults else None

    def match(self, run: Run) -> Matching:
        entries = self._scored(run.mode)[run.commit]
        target = self._target(run.commit, entries, run.mode)
        locator = self._locator(run.mode, run.commit)
        findings = load_findings(self._workspace, run)
        tried = self._try_all(target, findings, locator)
        observations = [
            Observation(
                rank=finding.rank,
                finding_id=finding.id,
                located=located,
                trial=result and result.trial,
                evidence=result.evidence if result else [],
            )
            for finding in findings
            for located, result in [(locator.entries_at(finding.location), tried.get(finding.rank))]
            if located or result
        ]
        already_fixed = [entry.id for entry in target.already_fixed]
        matching = Matching(
            **{name: getattr(run, name) for name in RunKey.model_fields},
            set_name=self._bugs.summary.name,
            set_hash=self._bugs.hash,
            findings_hash=run.findings_hash,
            matcher_hash=matcher_hash(),
            inputs_hash=self._inputs,
            matched_at=datetime.now(UTC),
            scored=[entry.id for entry in entries],
            already_fixed=already_fixed,
            verdicts=assign(observations, {entry.id for entry in entries}, already_fixed),
            located_by_chance=locator.by_chance(sum(bool(finding.location) for finding in findings)),
            faults=sorted({fault for each in tried.values() for fault in each.faults}),
        )
        return store_settled(self._workspace, self._bugs, run, matching)

    def _target(self, commit: str, scored: Sequence[Entry], mode: Mode) -> Target:
        history = ancestry(self._lab.clone)
        for each in (commit, *(entry.fix_sha for entry in self._entries)):
            history.load(each)
        entries = sorted(self._entries, key=lambda entry: history.depth[entry.fix_sha])
        unfixed = [entry for entry in entries if entry in scored and mode != "fixed"]
        fixed = [each for each in entries if each not in unfixed and history.contains(commit, each.fix_sha)]
        return Target(commit, unfixed, fixed, self._newest)

    def _try_all(
        self, target: Target, findings: Sequence[RankedFinding], locator: Locator
    ) -> dict[int, Tried]:
        """By rank. Findings that share a reproduction share its trial."""
        given = {
            finding.rank: finding.reproduction
            for finding in findings
            if finding.reproduction and finding.reproduction.command.strip()
        }
        distinct = {
            given[each.rank].canonical(): (_likeliest_first(target, each, locator), given[each.rank])
            for each in findings[::-1]
            if each.rank in given
        }
        with ThreadPoolExecutor(self._lab.workers) as pool:
            results = pool.map(lambda each: try_reproduction(self._lab, *each), distinct.values())
            tried = dict(zip(distinct, results, strict=True))
        return {rank: tried[reproduction.canonical()] for rank, reproduction in given.items()}


def _likeliest_first(target: Target, finding: RankedFinding, locator: Locator) -> Target:
    """This only saves runs: every fix is tried until one flips it."""
    located = locator.entries_at(finding.location)
    paths = {*finding.files, finding.location and finding.location.path}

    def distance(entry: Entry) -> tuple[bool, bool]:
        return entry.id not in located, paths.isdisjoint(site.path for site in entry.sites)

    return replace(target, unfixed=sorted(target.unfixed, key=distance))
