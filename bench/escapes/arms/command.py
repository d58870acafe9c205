"""An arm that is a shell command of the user's."""

from dataclasses import dataclass, replace
from typing import Self

from escapes.arms.arm import Answer, Scan, Spends, limits_identity, limits_of
from escapes.arms.ending import Ending, cut_short, remarks
from escapes.arms.findings_file import FindingsFile
from escapes.arms.metering import metered
from escapes.arms.mounts import checked_mounts, code_digest
from escapes.arms.prompt import Prompt
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import Reading
from escapes.arms.request import RunRequest
from escapes.arms.workbench import workbench
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.run import Identity, Mode
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Limits, Mount, Outcome, Sandbox
from escapes.workspace.layout import Workspace

# What a shell exits with when it can't find a program, or can't execute it.
_NOT_STARTED = (126, 127)


@dataclass(frozen=True)
class CommandArm:
    command: str
    mounts: list[Mount]
    prompt: Prompt
    limits: Limits
    unlimited: bool
    spends: Spends

    @classmethod
    def load(cls, workspace: Workspace, request: RunRequest, settings: ArmSettings) -> Self:
        return cls(
            settings.command or "",
            checked_mounts(workspace, request, settings.mounts),
            Prompt.load(workspace, settings),
            limits_of(settings),
            settings.all_findings,
            "always" if settings.model else "maybe",
        )

    def identity(self, mode: Mode) -> Identity:
        return {
            "prompt": self.prompt.identity(mode),
            "arm": {"command": digest(self.command), "mounted code": code_digest(self.mounts)},
            "caps": limits_identity(self.limits),
        }

    def scan(self, scan: Scan) -> Answer:
        with workbench(scan) as bench, scratch_folder(scan.scratch) as folder:
            answer = FindingsFile(folder)
            equipped = self._equip(bench.sandbox, answer)
            with metered(scan, equipped, answers_by_tool=True) as (sandbox, gateway), answer.watched():
                outcome = sandbox.run(self.command, self.prompt.render(scan))
            reading, problems = None, remarks(gateway.spending)
            try:
                reading = answer.read(scan.files, unlimited=scan.unlimited, cut_off=outcome.exit_code != 0)
            except Unreadable as error:
                problems.append(f"$ESCAPES_FINDINGS can't be read: {error}")
        ending = cut_short(scan, outcome, gateway.spending, reading) or _ending(outcome, reading)
        return bench.answer(ending, reading, problems, outcome.output)

    def _equip(self, sandbox: Sandbox, answer: FindingsFile) -> Sandbox:
        places = {f"ESCAPES_MOUNT_{number}": mount.target for number, mount in enumerate(self.mounts, 1)}
        return replace(
            sandbox,
            mounts=(*sandbox.mounts, *self.mounts, answer.mount),
            env={**sandbox.env, **places, "ESCAPES_FINDINGS": answer.path_inside},
            limits=self.limits,
        )


def _ending(outcome: Outcome, reading: Reading | None) -> Ending:
    last_words = outcome.stderr.strip().rpartition("\n")[2][-300:]
    if outcome.exit_code in _NOT_STARTED and reading is None:
        remedy = "list the program's folder under `mounts`"
        return Ending("fault", f"Its command could not start ({last_words}): {remedy}.")
    # Analysers exit with 1 to say that they have hits.
    if outcome.exit_code == 0 or (outcome.exit_code == 1 and reading and reading.is_sarif):
        return (
            Ending("finished")
            if reading
            else Ending("bad-answer", "It left no findings in $ESCAPES_FINDINGS.")
        )
    return Ending(
        "crashed", f"It exited with {outcome.exit_code}" + (f": {last_words}" if last_words else ".")
    )
