"""Runs each analyser that applies on the product's own source, and ranks the hits."""

from collections import Counter
from dataclasses import dataclass

from escapes.arms.arm import Answer, Scan, Spends, limits_of
from escapes.arms.programs import Program
from escapes.arms.reading.reader import Reading
from escapes.arms.static.analyser import Analyser
from escapes.arms.static.clippy import CLIPPY
from escapes.arms.static.oxlint import OXLINT
from escapes.arms.static.ruff import RUFF
from escapes.arms.static.running import analyse, root_of
from escapes.arms.static.semgrep import semgrep
from escapes.arms.static.staticcheck import STATICCHECK
from escapes.code.paths import language, role
from escapes.errors import InputError, MissingTool
from escapes.git.repo import TreeFile
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.findings import Finding
from escapes.records.run import Identity, Mode
from escapes.sandbox.sandbox import Limits
from escapes.workspace.layout import Workspace

# A stray script does not make a product in another language one that was analysed, nor one to compile.
_LEAST_SHARE = 0.1
_LINK = "120000"


@dataclass(frozen=True)
class StaticArm:
    analysers: tuple[Analyser, ...]
    limits: Limits
    unlimited = True
    spends: Spends = "never"

    def identity(self, mode: Mode) -> Identity:
        parts = {"semgrep rules": "none"}
        for each in self.analysers:
            parts[f"{each.name} rules"] = digest([each.arguments, {**each.config}, str(each.tiers)])
            if program := each.find():
                parts[f"{each.name} version"] = program.version()
        return {"arm": parts}

    def scan(self, scan: Scan) -> Answer:
        sources = [file for file in scan.repo.files(scan.commit) if _is_code(file)]
        shares = self._share_out(scan, sources)
        programs = {analyser: _program(analyser) for analyser in shares}
        results = {each: analyse(scan, each, programs[each], shares[each], self.limits) for each in shares}
        hits = [(each.tier(hit.rule) or 0, hit) for each, result in results.items() for hit in result.hits]
        if scan.change:
            changed = scan.change.paths()
            hits = [(tier, hit) for tier, hit in hits if changed.intersection(hit.files)]
        covered = {file for files in shares.values() for file in files}
        prepared = {each.is_prepared for each in results.values()} - {None}
        return Answer(
            "finished",
            Reading(_best_first(hits), [problem for each in results.values() for problem in each.problems]),
            detail=f"The analysers cover {len(covered)} of {len(sources)} source files.",
            environment=("prepared" if all(prepared) else "bare") if prepared else None,
            tool_version=", ".join(f"{each.name} {found.version()}" for each, found in programs.items()),
        )

    def _share_out(self, scan: Scan, sources: list[TreeFile]) -> dict[Analyser, list[TreeFile]]:
        shares, least = {}, max(1, _LEAST_SHARE * len(sources))
        for each in self.analysers:
            files = [file for file in sources if file.path.endswith(each.suffixes)]
            files = [file for file in files if root_of(each, file.path, scan.files)]
            if len(files) >= (least if each.manifest else 1):
                shares[each] = files
        if sum(map(len, shares.values())) < least:
            commonest = Counter(language(file.path) for file in sources).most_common(1)
            raise InputError(
                f"The static arm has no analyser for {scan.key.product}, "
                f"{f'which is mostly {commonest[0][0]}' if commonest else 'where it sees no source code'}. "
                "Give it `semgrep_rules`, run an analyser as a command arm, or leave it out with --product."
            )
        return shares


def load(workspace: Workspace, settings: ArmSettings) -> StaticArm:
    own = [semgrep(workspace, settings.semgrep_rules)] if settings.semgrep_rules else []
    return StaticArm((RUFF, OXLINT, STATICCHECK, CLIPPY, *own), limits_of(settings))


def _is_code(file: TreeFile) -> bool:
    return file.mode != _LINK and language(file.path) is not None and role(file.path) == "source"


def _program(analyser: Analyser) -> Program:
    if program := analyser.find():
        return program
    raise MissingTool(
        f"The static arm needs {analyser.name} on PATH for this product: run `{analyser.remedy}`"
    )


def _best_first(hits: list[tuple[int, Finding]]) -> list[Finding]:
    """By tier, then rare rules first: one that fires everywhere has met the product's habit, not a slip."""
    frequency = Counter(hit.rule for _, hit in hits)

    def order(pair: tuple[int, Finding]) -> tuple[int, int, list[str], int, str]:
        tier, hit = pair
        return tier, frequency[hit.rule], hit.files, (hit.location and hit.location.line) or 0, hit.failure

    ranked = enumerate(sorted(hits, key=order), 1)
    return [hit.model_copy(update={"id": f"f{rank}"}) for rank, (_, hit) in ranked]
