"""Runs each analyser that applies on the product's own source, and ranks the hits."""

from collections import Counter
from dataclasses import dataclass, replace

from escapes.arms.arm import Answer, Scan, ScanFault, Spends, limits_of
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import MOST_BYTES, Reading, read_findings
from escapes.arms.static.analyser import Analyser, Installation
from escapes.arms.static.oxlint import OXLINT
from escapes.arms.static.ruff import RUFF
from escapes.code.paths import language, role
from escapes.errors import InputError, MissingTool
from escapes.git.repo import TreeFile
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.findings import Finding
from escapes.records.run import Identity, Mode
from escapes.sandbox.files import scratch_folder, write_file
from escapes.sandbox.sandbox import Limits, Sandbox
from escapes.workspace.layout import Workspace

ANALYSERS = (RUFF, OXLINT)
# A stray script does not make a product in another language one that was analysed.
_LEAST_COVERED = 0.1
_LINK = "120000"


@dataclass(frozen=True)
class StaticArm:
    limits: Limits
    unlimited = True
    spends: Spends = "never"

    def identity(self, mode: Mode) -> Identity:
        parts = {}
        for analyser in ANALYSERS:
            parts[f"{analyser.name} rules"] = digest(
                [analyser.arguments, analyser.config, str(analyser.tiers)]
            )
            if installation := analyser.find():
                parts[f"{analyser.name} version"] = installation.version()
        return {"arm": parts}

    def scan(self, scan: Scan) -> Answer:
        sources = [file for file in scan.repo.files(scan.commit) if _is_code(file)]
        shares = _share_out(sources, scan.key.product)
        installed = {analyser: _installation(analyser) for analyser in shares}
        tiers = {rule: tier for each in shares for tier, rules in enumerate(each.tiers) for rule in rules}
        hits: list[Finding] = []
        problems: list[str] = []
        for analyser, files in shares.items():
            reading = self._analyse(scan, analyser, installed[analyser], files)
            hits += reading.findings
            problems += [f"{analyser.name}: {problem}" for problem in reading.problems]
        # What is not one of our rules is the analyser saying that it could not parse a file.
        if unparsed := sorted({path for hit in hits if hit.rule not in tiers for path in hit.files}):
            problems.append(f"files that could not be parsed: {len(unparsed)}, such as {unparsed[0]!r}")
        covered = sum(map(len, shares.values()))
        return Answer(
            "finished",
            Reading(_best_first([hit for hit in hits if hit.rule in tiers], tiers), problems),
            detail=f"The analysers cover {covered} of {len(sources)} source files.",
            environment="bare",
            tool_version=", ".join(f"{each.name} {found.version()}" for each, found in installed.items()),
        )

    def _analyse(self, scan: Scan, analyser: Analyser, found: Installation, files: list[TreeFile]) -> Reading:
        """On a copy of these files alone, so that no settings or ignore file of the product's is in sight."""
        contents = scan.repo.blobs([file.blob for file in files])
        with scratch_folder(scan.scratch) as folder:
            for file in files:
                if file.blob in contents:
                    write_file(folder, file.path, analyser.unsuppress(contents[file.blob]))
            sandbox = Sandbox(folder, found.mounts, limits=replace(self.limits, output_bytes=MOST_BYTES))
            outcome = sandbox.run(
                f"cat >/tmp/config.json; {found.inside} {analyser.arguments}", analyser.config
            )
        try:
            if outcome.exceeded or outcome.exit_code not in (0, 1):
                raise Unreadable(
                    f"it went over its {outcome.exceeded} limit" if outcome.exceeded else "it crashed"
                )
            reading = read_findings(outcome.stdout, scan.files, unlimited=True)
        except Unreadable as error:
            raise ScanFault(
                f"{analyser.name} failed on {scan.key.product} (exit code {outcome.exit_code}; {error}). "
                f"Check that it is up to date (`{analyser.remedy}`). It said: {outcome.output[-500:]}"
            ) from None
        absent = [f"the clone lacks {file.path!r}" for file in files if file.blob not in contents]
        return replace(reading, problems=[*reading.problems, *absent])


def load(workspace: Workspace, settings: ArmSettings) -> StaticArm:
    return StaticArm(limits_of(settings))


def _is_code(file: TreeFile) -> bool:
    return file.mode != _LINK and language(file.path) is not None and role(file.path) == "source"


def _share_out(sources: list[TreeFile], product: str) -> dict[Analyser, list[TreeFile]]:
    shares = {each: [file for file in sources if file.path.endswith(each.suffixes)] for each in ANALYSERS}
    if sum(map(len, shares.values())) < max(1, _LEAST_COVERED * len(sources)):
        commonest = Counter(language(file.path) for file in sources).most_common(1)
        raise InputError(
            f"The static arm has no analyser for {product}, "
            f"{f'which is mostly {commonest[0][0]}' if commonest else 'where it sees no source code'}. "
            "Run an analyser for it as a command arm that writes SARIF, or leave it out with --product."
        )
    return {analyser: files for analyser, files in shares.items() if files}


def _installation(analyser: Analyser) -> Installation:
    if installation := analyser.find():
        return installation
    raise MissingTool(f"The static arm needs {analyser.name} for this product: run `{analyser.remedy}`")


def _best_first(hits: list[Finding], tiers: dict[str, int]) -> list[Finding]:
    """By tier, then rare rules first: one that fires everywhere has met the product's habit, not a slip."""
    frequency = Counter(hit.rule for hit in hits)

    def order(hit: Finding) -> tuple[int, int, list[str], int, str]:
        line = hit.location.line if hit.location else None
        return tiers[hit.rule or ""], frequency[hit.rule], hit.files, line or 0, hit.failure

    return [hit.model_copy(update={"id": f"f{rank}"}) for rank, hit in enumerate(sorted(hits, key=order), 1)]
