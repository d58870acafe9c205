"""Takes the study through its stages under faults, and asserts all that must hold."""

import json
import os
import random
import shutil
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from escapes.gateway.ledger import spent
from escapes.sandbox.files import sweep
from escapes.workspace.layout import Workspace
from support.faults import study
from support.faults.disks import python_on_a_small_disk
from support.faults.strikes import Strike, ballast, start
from support.model_server import ModelServer
from support.prefect_server import wait_for

KINDS = ("kill", "child", "disk", "twice")
_VOTES_AT_ONCE = 8


@dataclass(frozen=True)
class Reference:
    """The study with nothing going wrong."""

    steps: dict
    calls: dict
    outcome: list


def reference(folder):
    workspace, steps, calls = study.lay_out(folder), {}, {}
    with ModelServer(study.model) as server:
        server.write_env(folder / "model.env")
        for stage in study.STAGES:
            ending = start(folder, stage)()
            assert not ending.error, ending.error
            steps[stage], calls[stage] = ending.steps, len(server.requests) - sum(calls.values())
    return Reference(steps, calls, study.outcome(workspace))


def play(folder, kinds, seed, clean):
    """Each stage meets each of `kinds`, which may repeat. Returns how many faults landed in each."""
    if "disk" not in kinds:
        return _play(folder, kinds, seed, clean)
    request = json.dumps([str(folder), kinds, seed, vars(clean)])
    return Counter(json.loads(python_on_a_small_disk(folder, "-m", __name__, stdin=request)))


def _play(folder, kinds, seed, clean):
    root, landed = folder / f"study-{os.getpid()}", Counter()
    workspace, chance = study.lay_out(root), random.Random(f"{kinds[0]} {seed}")
    with ModelServer(study.model) as server:
        server.write_env(root / "model.env")
        for stage in study.STAGES:
            calls = len(server.requests)
            strikes = [_draw(kind, chance, clean.steps[stage]) for kind in kinds if kind != "twice"]
            # Early ones first, since each leaves less of the stage for the next to strike.
            struck = sum(_strike(root, stage, each) for each in sorted(strikes, key=lambda each: each.step))
            landed[stage] = struck + ("twice" in kinds)
            kept = _lasting(root)
            _finish(root, _with_company(stage, chance) if "twice" in kinds else [stage])
            assert kept.items() <= _lasting(root).items(), f"finishing {stage} changed what was stored"
            # Only a cut-off scan's calls, and votes that were in flight, may be made again.
            lost = min(clean.calls[stage], _VOTES_AT_ONCE) * struck
            assert len(server.requests) - calls <= clean.calls[stage] + lost, f"{stage} paid twice"
        ledgers = [*workspace.runs.rglob("ledger*.jsonl"), *workspace.judgements.glob("ledgers/*.jsonl")]
        assert server.bill <= sum(map(spent, ledgers)) + 1e-9, "money was spent that no ledger holds"
    differences = "\n".join(unified_diff(clean.outcome, study.outcome(workspace), lineterm=""))
    assert not differences, differences
    sweep(workspace.cache)
    litter = [path for pattern in ("*.building", "escapes-scratch-*/") for path in root.rglob(pattern)]
    assert not litter + [draft for draft in root.rglob("*.draft") if draft.is_dir()], litter
    shutil.rmtree(root, ignore_errors=True)
    return landed


def _draw(kind, chance, steps):
    delay = chance.uniform(0.001, 0.05) if kind == "child" or chance.random() < 0.5 else 0
    return Strike(
        kind, 1 + int(steps * chance.random() ** 2), delay, chance.randint(1, 3), chance.choice([0, 0.2])
    )


def _strike(root, stage, strike):
    kept, ending = _lasting(root), start(root, stage, strike)()
    ballast(root).unlink(missing_ok=True)
    what = f"{stage} after {strike}: {ending.error}"
    wait_for(lambda: not _is_mounted_anywhere(root), seconds=30)
    assert "Traceback" not in ending.error, what
    assert strike.kind != "disk" or not ending.error or _names_the_disk(ending.error), what
    assert kept.items() <= _lasting(root).items(), what
    _assert_whole(root)
    return ending.struck


def _with_company(stage, chance):
    """The stage twice, beside one that is already done."""
    earlier = [*study.STAGES][: [*study.STAGES].index(stage)]
    return [stage, stage, *chance.sample(earlier, min(1, len(earlier)))]


def _finish(root, stages):
    for name, wait in [(name, start(root, name)) for name in stages]:
        assert not (error := wait().error), f"{name}, of {stages}: {error}"
    _assert_whole(root)


def _names_the_disk(message):
    return "disk is full" in message or "No space left on device" in message


def _lasting(root):
    """What was sealed or paid for."""
    sealed = Workspace.open(root).sealed
    runs = [path for path in sealed.glob("runs/*/paid/**/run.json") if b'"fault"' not in path.read_bytes()]
    files = [*sealed.glob("sets/*/*"), *sealed.glob("judgements/votes/*/*.json"), *runs]
    return {path: path.read_bytes() for path in files}


def _assert_whole(root):
    """A ledger may end in a torn line, which its next reader drops."""
    for path in (root / "sealed").rglob("[!.]*.json*"):
        if not any(part.startswith((".", "escapes-scratch-")) for part in path.relative_to(root).parts):
            *lines, last = path.read_bytes().split(b"\n")
            is_ledger = "ledger" in str(path.relative_to(root)) or path.parent.name == "spending"
            assert is_ledger or not last, f"{path} is half-written"
            for line in lines:
                json.loads(line)


def _is_mounted_anywhere(root):
    """Every sandbox has a folder of the workspace mounted."""
    for mounts in Path("/proc").glob("[0-9]*/mountinfo"):
        with suppress(OSError):
            if f"/{root.name}/sealed/" in mounts.read_text():
                return True
    return False


if __name__ == "__main__":
    place, *choices, fields = json.load(sys.stdin)
    print(json.dumps(_play(Path(place), *choices, Reference(**fields))))
