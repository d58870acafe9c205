"""The arm `plain-llm`."""

import time
from dataclasses import dataclass
from importlib.resources import files

from escapes.arms.arm import Answer, Scan, Spends, limits_of, progress_folder
from escapes.arms.ending import Ending, out_of_money, remarks
from escapes.arms.plain_llm.asking import Allowance, Asking
from escapes.arms.plain_llm.merging import chosen, interleaved
from escapes.arms.plain_llm.questions import BUGS, SITES
from escapes.arms.plain_llm.sources import Piece, ranked_pieces
from escapes.arms.prompt import Prompt
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import FINDINGS_THAT_COUNT, Reading, read_findings
from escapes.gateway.budget import CapReached, ProviderFault
from escapes.gateway.client import connect
from escapes.gateway.models import Models
from escapes.records.arm_settings import ArmSettings
from escapes.records.base import digest
from escapes.records.findings import Finding
from escapes.records.portion import Portion
from escapes.records.run import Identity, Mode
from escapes.workspace.layout import Workspace

# Of the money and of the time.
_SHARE_FOR_MERGING = 0.1


def load(workspace: Workspace, settings: ArmSettings) -> "PlainLlmArm":
    prompt, seconds = Prompt.load(workspace, settings), limits_of(settings).seconds
    return PlainLlmArm(settings.model or "", settings.effort, prompt, seconds)


@dataclass(frozen=True)
class PlainLlmArm:
    model: str
    effort: str | None
    prompt: Prompt
    seconds: float
    unlimited = False
    spends: Spends = "always"

    def identity(self, mode: Mode) -> Identity:
        modules = [each for each in files("escapes.arms.plain_llm").iterdir() if each.name.endswith(".py")]
        return {
            "prompt": self.prompt.identity(mode),
            "arm": {"code": digest({each.name: digest(each.read_bytes()) for each in modules})},
            "caps": {"time limit": f"{self.seconds:g} s"},
        }

    def scan(self, scan: Scan) -> Answer:
        model = Models.load(scan.workspace, scan.model_env).get(self.model)
        task, pieces, cap = self.prompt.render(scan), ranked_pieces(scan), scan.budget.cap_usd
        asked = digest([task, self.model, self.effort, self.identity(scan.key.mode)["arm"]["code"]])
        with connect(scan.budget, model) as client:
            allowance, end = Allowance(client, cap), time.monotonic() + self.seconds
            asking = Asking(
                allowance,
                task,
                allowance.share_of(scan.diff, cap * (1 - _SHARE_FOR_MERGING)),
                SITES if scan.key.mode == "case" else BUGS,
                self.effort,
                deadline=end - self.seconds * _SHARE_FOR_MERGING,
                folder=progress_folder(scan.workspace, scan.key) / asked[:16],
            )
            portions = asking.read(pieces, kept_usd=0 if scan.unlimited else cap * _SHARE_FOR_MERGING)
            lost = client.spending.usd - sum(portion.cost_usd for portion in portions)
            answers, problems = _read_answers(scan, portions)
            findings = interleaved(answers)
            if sum(map(bool, answers)) > 1 and not (scan.unlimited or asking.fault):
                try:
                    findings = chosen(findings, allowance, self.effort, end - time.monotonic())
                except ProviderFault as fault:
                    asking.fault = str(fault)
                except (CapReached, TimeoutError, ValueError) as error:
                    problems.append(f"its findings are taken from each answer in turn, unmerged: {error}")
        asking.fault = client.gateway.meter.halted or asking.fault
        ending = _ending(asking, portions, answers, out_of_money(scan, lost))
        reading = Reading(_numbered(findings, scan.unlimited), [*problems, *remarks(client.spending)])
        detail = f"{ending.detail} {_coverage(pieces, portions)}".strip()
        return Answer(ending.status, reading, detail, _transcript(task, portions))


def _read_answers(scan: Scan, portions: list[Portion]) -> tuple[list[list[Finding]], list[str]]:
    answers, problems = [], []
    for number, portion in enumerate(portions, 1):
        notes = ["the output limit cut it short"] if portion.truncated else []
        try:
            reading = read_findings(portion.answer, scan.files, unlimited=scan.unlimited)
            answers.append(list(reading.findings))
            notes += reading.problems
        except Unreadable as error:
            notes.append(str(error))
        problems += [f"answer {number}: {note}" for note in notes]
    return answers, problems


def _numbered(findings: list[Finding], unlimited: bool) -> list[Finding]:
    counted = findings if unlimited else findings[:FINDINGS_THAT_COUNT]
    return [finding.model_copy(update={"id": f"f{place}"}) for place, finding in enumerate(counted, 1)]


def _ending(
    asking: Asking, portions: list[Portion], answers: list[list[Finding]], if_capped: Ending
) -> Ending:
    if asking.fault:
        return Ending("fault", f"{asking.fault.rstrip('.')}. Run it again to go on from its last answer.")
    if portions and not answers:
        return Ending("bad-answer", "None of its answers holds findings.")
    if asking.ran_out == "time":
        return Ending("timed-out", "It reached its time limit.")
    return if_capped if asking.ran_out else Ending("finished")


def _coverage(pieces: list[Piece], portions: list[Portion]) -> str:
    done = {name for portion in portions for name in portion.pieces}
    lines = {piece.name: piece.text.count("\n") for piece in pieces}
    return f"It was shown {sum(lines[name] for name in done):,} of {sum(lines.values()):,} lines of source."


def _transcript(task: str, portions: list[Portion]) -> str:
    """The pieces are named and not quoted, since the commit has them."""
    parts = [f"# Shown\n{' '.join(each.pieces)}\n\n# Answer\n{each.answer}" for each in portions]
    return "\n\n".join([f"# Task\n{task}", *parts])
