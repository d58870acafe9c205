"""Running the test functions of a fix's Go files, a package at a time."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from escapes.environments.ecosystems.go.modules import is_built
from escapes.environments.ecosystems.manifests import around
from escapes.environments.project import Project
from escapes.environments.runners.formats import go
from escapes.environments.runners.parts import Part, joined, wanted
from escapes.environments.runners.protocol import Report, Result, Runner
from escapes.environments.runners.running import ending, transcript
from escapes.environments.runners.selection import selections
from escapes.sandbox.sandbox import CHECKOUT, Sandbox

_FUNCTION = re.compile(rb"^func ((?:Test|Example|Fuzz)\w*)\(", re.M)
_TAG = re.compile(rb"^//(?:go:build| \+build) (\w+)\s*$", re.M)
_NOT_TO_SET = re.compile(
    r"ignore|race|cgo|windows|darwin|linux|unix|\w*bsd|plan9|solaris|js|wasm|386|a[mr][dm]\d*"
)
_NOT_INSTALLED = re.compile(
    r"GOPROXY=off|no required module|missing go\.sum|updates to go\.mod|requires go >="
)
_BINARY = ".git/escapes.test"
_MOST_CRASHES = 5
_COMPILE_SECONDS = 1800


@dataclass(frozen=True)
class Package:
    folder: str
    functions: tuple[str, ...]
    tags: tuple[str, ...]

    @property
    def prefix(self) -> str:
        return f"{self.folder or '.'}::"


@dataclass(frozen=True)
class GoTests:
    packages: tuple[Package, ...]

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        parts = []
        for package in self.packages:
            functions = {name.partition("/")[0] for name in wanted(package.prefix, only)}
            if functions or not only:
                parts.append(_run(sandbox, package, sorted(functions) or package.functions))
        return joined(parts)


def find_go(project: Project, tests: Sequence[str]) -> Iterator[Runner]:
    texts = project.read(*(path for path in project.files if path.endswith("_test.go") and is_built(path)))
    modules = {path for path, text in texts.items() if set(_FUNCTION.findall(text)) - {b"TestMain"}}
    if not modules:
        return
    # A changed table or helper may serve the other files of its package.
    folders = set(map(posixpath.dirname, modules))
    nearest = {folder for path in tests for folder in around(path, folders)[:1]}
    whole = [path for path in sorted(modules) if posixpath.dirname(path) in nearest]
    choices = filter(None, [*selections(project, tests, modules.__contains__), whole])
    yield from dict.fromkeys(GoTests(_packages({path: texts[path] for path in files})) for files in choices)


def _packages(texts: dict[str, bytes]) -> tuple[Package, ...]:
    functions: dict[str, list[str]] = defaultdict(list)
    tags: dict[str, set[str]] = defaultdict(set)
    for path, text in texts.items():
        functions[posixpath.dirname(path)] += map(bytes.decode, _FUNCTION.findall(text))
        tags[posixpath.dirname(path)] |= {
            it for it in map(bytes.decode, _TAG.findall(text)) if not _NOT_TO_SET.fullmatch(it)
        }
    return tuple(
        Package(folder, tuple(names), tuple(sorted(tags[folder]))) for folder, names in functions.items()
    )


def _run(sandbox: Sandbox, package: Package, functions: Sequence[str]) -> Part:
    # Apart, so that a slow compiler is never taken for a test that hangs.
    enter, binary = f"cd {shlex.quote(package.folder or '.')}", f"{CHECKOUT}/{_BINARY}"
    build = f"go test -c -vet=off -ldflags=-w -tags={','.join(package.tags)} -o {binary}"
    command = f"rm -f {binary}; {enter} && {build}"
    outcome = replace(sandbox, limits=replace(sandbox.limits, seconds=_COMPILE_SECONDS)).run(command)
    log = transcript(command, outcome)
    if outcome.exit_code != 0:
        # A dependency that this tree has and the fix dropped says nothing about the bug.
        is_broken = outcome.exit_code == 1 and not _NOT_INSTALLED.search(outcome.output)
        return Part(package.prefix, {}, outcome.output if is_broken else None, log)
    results: dict[str, Result] = {}
    for _ in range(_MOST_CRASHES):
        pattern = "|".join(name for name in functions if name not in results)
        command = (
            f"{enter} && {binary} -test.v -test.paniconexit0 -test.parallel=1 -test.run '^({pattern})$' 2>&1"
        )
        outcome = sandbox.run(command)
        log += transcript(command, outcome)
        has_finished = re.search(r"(?m)^(PASS|FAIL)$", outcome.stdout)
        last_words = "" if has_finished else ending(outcome)
        report = go.read(replace(outcome, stdout=f"{outcome.stdout}\n{last_words}\nFAIL\tpackage"))
        found = {name.removeprefix("package::"): result for name, result in report.results.items()}
        results |= found
        if has_finished or outcome.exceeded or not found:
            break
        # A fatal error names only the subtest, and its parent must not run again.
        for name in [name for name, result in found.items() if not result.passed]:
            results.setdefault(name.partition("/")[0], found[name])
    has_panicked_at_start = not results and outcome.exit_code == 2
    return Part(package.prefix, results, outcome.output if has_panicked_at_start else None, log)
