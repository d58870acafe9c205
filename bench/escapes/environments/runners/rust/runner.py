"""Running Cargo's targets one at a time, so that one which won't compile hides no other."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace

from escapes.environments.runners.formats import cargo
from escapes.environments.runners.parts import Part, joined, wanted
from escapes.environments.runners.protocol import Report, Result
from escapes.environments.runners.running import ending, transcript
from escapes.sandbox.sandbox import Sandbox

_STARTED = re.compile(r"^test (\S+)(?: - should panic)? \.\.\. (.*)", re.M)
# What a test's child processes print lands between its name and its verdict.
_INTERRUPTED = re.compile(
    r"^(test \S+(?: - should panic)? \.\.\. )(?:(?!\ntest ).)*?(ok|FAILED|ignored)$", re.M | re.S
)
_MOST_CRASHES = 5
_COMPILE_SECONDS = 1800


@dataclass(frozen=True, order=True)
class Target:
    folder: str
    kind: str
    name: str = ""
    features: tuple[str, ...] = ()

    @property
    def prefix(self) -> str:
        return "/".join(filter(None, [self.folder, self.kind, self.name])) + "::"

    @property
    def command(self) -> str:
        choice = f"--{self.kind}={self.name}" if self.name else f"--{self.kind}"
        return (
            f"cd {shlex.quote(self.folder or '.')} && {shlex.join(['cargo', 'test', choice, *self.features])}"
        )


@dataclass(frozen=True)
class CargoTests:
    targets: tuple[Target, ...]

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        sandbox = replace(sandbox, env={**sandbox.env, "RUST_BACKTRACE": "0", "INSTA_UPDATE": "no"})
        chosen = [(target, wanted(target.prefix, only)) for target in self.targets]
        return joined([_run(sandbox, target, names) for target, names in chosen if names or not only])


def _run(sandbox: Sandbox, target: Target, only: list[str]) -> Part:
    # Apart, so that a slow compiler is never taken for a test that hangs.
    command = f"{target.command} --no-run"
    outcome = replace(sandbox, limits=replace(sandbox.limits, seconds=_COMPILE_SECONDS)).run(command)
    log = transcript(command, outcome)
    if outcome.exit_code != 0:
        return Part(target.prefix, {}, cargo.read(outcome).broken.get(""), log)
    results: dict[str, Result] = {}
    for _ in range(_MOST_CRASHES):
        # On one thread, a test's name is printed before it starts.
        arguments = ["--test-threads=1", "--exact", *only, *(f"--skip={name}" for name in results)]
        command = f"{target.command} -- {shlex.join(arguments)}"
        outcome = sandbox.run(command)
        log += transcript(command, outcome)
        head, heading, failures = outcome.stdout.partition("\nfailures:\n")
        text = _INTERRUPTED.sub(r"\1\2", head)
        results |= cargo.read(replace(outcome, stdout=text + heading + failures, stderr="")).results
        started = _STARTED.findall(text)
        if "\ntest result: " in outcome.stdout or not started or started[-1][0] in results:
            break
        # Its last words, such as that the stack overflowed, lie between Cargo's own.
        said = re.split(r"(?m)^ +Running .*$", outcome.stderr)[-1].partition("error: test failed")[0]
        results[started[-1][0]] = Result(passed=False, detail=f"{said}{ending(outcome)}")
        if outcome.exceeded:
            break
    return Part(target.prefix, results, None, log)
