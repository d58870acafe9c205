"""Runs an agent's command-line program in the sandbox, through the gateway."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from escapes.arms.agents.cli import STATE, TOOL_CALL, AgentCli
from escapes.arms.agents.compaction import compaction_point
from escapes.arms.arm import Answer, Scan, Spends, limits_identity, limits_of
from escapes.arms.ending import Ending, cut_short, remarks
from escapes.arms.metering import metered
from escapes.arms.programs import Program, find_program
from escapes.arms.prompt import Prompt
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import Reading, read_findings
from escapes.arms.workbench import workbench
from escapes.errors import InputError, MissingTool
from escapes.gateway.models import Models
from escapes.gateway.server import Gateway
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.price_settings import Api
from escapes.records.run import Identity, Mode, RunStatus
from escapes.sandbox.files import scratch_folder, write_file
from escapes.sandbox.sandbox import Limits, Mount, Outcome, Sandbox
from escapes.workspace.layout import CONFIG_FILE, Workspace

T = TypeVar("T")

_GO_ON = "You were interrupted. Go on."
_SECONDS_FOR_A_LAST_ANSWER = 180


@dataclass(frozen=True)
class AgentArm:
    cli: AgentCli
    program: Program
    prompt: Prompt
    limits: Limits
    compacts_early: bool
    unlimited = False
    spends: Spends = "always"

    @classmethod
    def load(cls, cli: AgentCli, workspace: Workspace, settings: ArmSettings) -> Self:
        if settings.effort not in cli.efforts:
            raise InputError(
                f"{CONFIG_FILE}: {cli.program} has no effort {settings.effort!r}: "
                f"choose from {', '.join(cli.efforts)}"
            )
        program = find_program(cli.program, cli.npm_package)
        if not program or program.version() == "unknown":
            cause = "does not start in the sandbox" if program else "is not on PATH"
            raise MissingTool(f"`{cli.program}` {cause}: run `npm install --global {cli.npm_package}`")
        prompt = Prompt.load(workspace, settings)
        return cls(cli, program, prompt, limits_of(settings), bool(settings.early_compaction))

    @property
    def api(self) -> Api:
        return self.cli.api

    def identity(self, mode: Mode) -> Identity:
        settings = digest([self.cli.start, self.cli.resume, {**self.cli.env}, {**self.cli.files}])
        return {
            "prompt": self.prompt.identity(mode),
            "arm": {"version": self.program.version(), "command": settings},
            "caps": limits_identity(self.limits),
        }

    def scan(self, scan: Scan) -> Answer:
        cli = self._set_up_for(scan)
        with workbench(scan) as bench, scratch_folder(scan.scratch) as state:
            for name, text in cli.files.items():
                write_file(state, name, text)
            mounts = (*bench.sandbox.mounts, *self.program.mounts, Mount(state, STATE, writable=True))
            env = {**bench.sandbox.env, **cli.env}
            equipped = replace(bench.sandbox, mounts=mounts, env=env, limits=self.limits)
            with metered(scan, equipped, answers_by_tool=False) as (sandbox, gateway):
                outcomes = self._converse(scan, sandbox, gateway)
        # A resumed session may have had too little money to repeat all of an earlier answer.
        readings = [reading for each in reversed(outcomes) if (reading := self._read(scan, each))]
        reading = max(readings, key=lambda each: len(each.findings), default=None)
        outcome, transcript = outcomes[-1], "".join(each.output for each in outcomes)
        # Unlike a command, it never exits well on a provider's error.
        cut = cut_short(scan, outcome, gateway.spending, reading, is_final=outcome.exit_code == 0)
        ending = cut or self._ending(outcome, reading, gateway)
        answer = bench.answer(ending, reading, remarks(gateway.spending), transcript)
        return replace(answer, tool_version=f"{self.cli.program} {self.program.version()}")

    def _set_up_for(self, scan: Scan) -> AgentCli:
        model = Models.load(scan.workspace, scan.model_env).get(scan.model or "", self.api)
        point = compaction_point(model, scan.cap_usd or 0) if self.compacts_early else None
        return self.cli.compacting(self.cli, point) if point else self.cli

    def _converse(self, scan: Scan, sandbox: Sandbox, gateway: Gateway) -> list[Outcome]:
        """The gateway asks for the last answer, but only of a program that calls again.

        One that is waiting on a tool at its time limit does not, nor one that gives up when a reply is cut
        short for lack of money. Its session is taken up again, whatever it has said on the way.
        """
        arguments, prompt, outcomes = self.cli.start, self.prompt.render(scan), list[Outcome]()
        while True:
            calls = gateway.spending.calls
            outcomes.append(outcome := sandbox.run(f"{self.program.command} {arguments}", prompt))
            spending = gateway.spending
            was_cut = outcome.exceeded == "time" or (spending.ran_out == "money" and outcome.exit_code != 0)
            left = self.limits.seconds - sum(each.seconds for each in outcomes)
            seconds = left if left > 0 else left + min(self.limits.seconds, _SECONDS_FOR_A_LAST_ANSWER)
            if not was_cut or spending.calls == calls or spending.fault or seconds <= 0:
                return outcomes
            sandbox = replace(sandbox, limits=replace(self.limits, seconds=seconds))
            arguments, prompt = self.cli.resume, _GO_ON

    def _read(self, scan: Scan, outcome: Outcome) -> Reading | None:
        """The last findings that it gave. A long answer comes in pieces, and more work may follow one."""
        for text in reversed("".join(_in_events(outcome, self.cli.said)).split(TOOL_CALL)):
            with suppress(Unreadable):
                return read_findings(text, scan.files, unlimited=scan.unlimited)
        return None

    def _ending(self, outcome: Outcome, reading: Reading | None, gateway: Gateway) -> Ending:
        if outcome.exit_code == 0:
            return Ending("finished") if reading else Ending("bad-answer", "Its answer holds no findings.")
        errors = [outcome.stderr.strip(), *filter(None, _in_events(outcome, self.cli.error))]
        # One that never reached its model was wrongly started, which says nothing about it as a bug finder.
        status: RunStatus = "crashed" if gateway.spending.calls else "fault"
        return Ending(status, f"It exited with {outcome.exit_code}: {errors[-1][-300:]}")


def _in_events(outcome: Outcome, pick: Callable[[Any], T]) -> Iterator[T]:
    """A line may be cut short, or be no event."""
    for line in outcome.stdout.split("\n"):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            yield pick(json.loads(line))
