"""One analyser on its share of a product's files."""

import posixpath
import shlex
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from escapes.arms.arm import Scan, ScanFault
from escapes.arms.programs import Program
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import MOST_BYTES
from escapes.arms.static.analyser import Analyser, hit
from escapes.arms.workbench import Workbench, workbench
from escapes.git.repo import TreeFile
from escapes.records.findings import Finding
from escapes.sandbox.files import scratch_folder, write_file
from escapes.sandbox.sandbox import CHECKOUT, Limits, Mount, Sandbox


@dataclass(frozen=True)
class Analysis:
    hits: list[Finding]
    problems: list[str]
    is_prepared: bool | None
    """None if it has no use for the product's dependencies."""


class _Failed(Exception):
    pass


def analyse(
    scan: Scan, analyser: Analyser, program: Program, files: list[TreeFile], limits: Limits
) -> Analysis:
    """A part that fails is a problem. If most of the files are in such parts, it is a fault."""
    hits: list[Finding] = []
    failures, failed_files = [], 0
    with _bench(scan, analyser, files) as bench, scratch_folder(scan.scratch) as config:
        for name, text in analyser.config.items():
            write_file(config, name, text)
        mounts = (*bench.sandbox.mounts, *program.mounts, Mount(config, "/tmp/config"))
        limits = replace(limits, output_bytes=MOST_BYTES)
        sandbox = replace(bench.sandbox, mounts=mounts, limits=limits, raises_if_killed=True)
        roots = [root_of(analyser, file.path, scan.files) or "." for file in files]
        for root in sorted(set(roots)):
            try:
                hits += _run(sandbox, analyser, program, root, scan.files)
            except _Failed as error:
                failures.append(f"{analyser.name} failed in {root!r}: {error}")
                failed_files += roots.count(root)
        absent = [file.path for file in files if not (sandbox.checkout / file.path).exists()]
    if failed_files * 2 > len(files):
        remedy = bench.why_bare or f"Check its rules, and that it is up to date (`{analyser.remedy}`)."
        raise ScanFault(f"{scan.key.product}: {failures[0]} {remedy}")
    problems = [*failures, *(f"{analyser.name}: the clone lacks {path!r}" for path in absent[:20])]
    if unread := sorted({each.files[0] for each in hits if each.files and analyser.tier(each.rule) is None}):
        verb = "compiled" if analyser.manifest else "parsed"
        problems.append(f"files that could not be {verb}: {len(unread)}, such as {unread[0]!r}")
    ours = {file.path for file in files}
    kept = [each for each in hits if analyser.tier(each.rule) is not None and ours.intersection(each.files)]
    # A file that two crates share is checked twice.
    distinct = {each.canonical(): each for each in kept}
    is_prepared = bench.environment == "prepared" if analyser.manifest else None
    return Analysis(list(distinct.values()), problems, is_prepared)


def root_of(analyser: Analyser, path: str, files: Set[str]) -> str | None:
    """The folder in which to run the analyser for this file, if it can be analysed."""
    if not analyser.manifest:
        return "."
    roots = [
        str(folder) for folder in PurePosixPath(path).parents if str(folder / analyser.manifest) in files
    ]
    return roots[-1 if analyser.nests else 0] if roots else None


@contextmanager
def _bench(scan: Scan, analyser: Analyser, files: list[TreeFile]) -> Iterator[Workbench]:
    """Unless it compiles, a copy of these files alone, so that no settings or ignore file is in sight."""
    if analyser.manifest:
        with workbench(scan) as bench:
            yield bench
        return
    contents = scan.repo.blobs([file.blob for file in files])
    with scratch_folder(scan.scratch) as folder:
        for file in files:
            if file.blob in contents:
                write_file(folder, file.path, contents[file.blob])
        yield Workbench(Sandbox(folder), "bare")


def _run(sandbox: Sandbox, analyser: Analyser, program: Program, root: str, files: Set[str]) -> list[Finding]:
    outcome = sandbox.run(
        f"{analyser.prelude}\ncd ./{shlex.quote(root)} && {program.command} {analyser.arguments}"
    )
    if outcome.exceeded:
        raise _Failed(f"it went over its limit on {outcome.exceeded}.")
    said = f"it exited with {outcome.exit_code}. {outcome.stderr.strip()[-500:]}".strip()
    try:
        hits = analyser.read(outcome.stdout, files)
    except (Unreadable, ValueError, LookupError) as error:
        raise _Failed(f"{said} ({error})") from None
    if outcome.exit_code not in analyser.exit_codes:
        raise _Failed(said)
    if not analyser.manifest:
        return hits
    if outcome.exit_code != 0 and all(analyser.tier(each.rule) is None for each in hits):
        cause = hits[0].failure[:300] if hits else outcome.stderr.strip()[-500:]
        raise _Failed(f"the code does not compile ({cause}).")
    return [_from_the_top(each, root) for each in hits]


def _from_the_top(found: Finding, root: str) -> Finding:
    path = posixpath.relpath(posixpath.join(CHECKOUT, root, found.files[0]), CHECKOUT)
    return hit(found.rule, found.failure, path, found.location.line if found.location else None)
