"""A one-product study that goes through every stage, as the flows call them."""

import json

from escapes.arms.importing import Import, import_findings
from escapes.arms.plan import check_request, targets_of
from escapes.arms.request import RunRequest
from escapes.arms.spending import total_cap
from escapes.arms.stage import run_scan
from escapes.database.build import refresh
from escapes.match.judge.stage import judge_label
from escapes.match.settle import settle_label
from escapes.match.stage import match_product
from escapes.mine.cloning import clone_product
from escapes.mine.stage import mine_product
from escapes.records.results import Results
from escapes.report.stage import write_report
from escapes.score.stage import score_label
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.verify.stage import verify_product
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import load_runs
from escapes.workspace.scans import begin_scan, load_scans, seal_scan
from escapes.workspace.seal import load_set
from support.forward import workspace_with_an_unreported_bug
from support.model_server import Reply, answer
from support.scans import asks

LABEL, SCAN, MODEL = "first", "scan", "claude-haiku-4-5"
CALLS_A_SCAN = 2
_EXECUTED = {
    "title": "A value is cut at its second equals sign",
    "failure": "The rest is lost.",
    "location": {"path": "layers/syntax.py", "line": 4},
    # It writes to its checkout, so that a full disk makes it fail.
    "reproduction": {
        "command": "python3 -c \"from layers.load import load; print(load('a=b=c'))\" >out && grep b=c out"
    },
}
_JUDGED = {"title": "Settings leak from one tenant to the next", "failure": "A later load has earlier keys."}


def lay_out(folder):
    folder.mkdir(parents=True)
    (folder / "found.json").write_text(json.dumps({"findings": [_EXECUTED]}))
    (folder / "elsewhere.json").write_text(json.dumps({"findings": [_JUDGED]}))
    # It leaves a child behind, for the sandbox to end.
    command = f'sleep 600 & {asks(CALLS_A_SCAN)} && cat "$ESCAPES_MOUNT_1" >"$ESCAPES_FINDINGS"'
    arms = {"paid": {"command": command, "mounts": ["found.json"], "model": MODEL}}
    return workspace_with_an_unreported_bug(
        folder, arms=arms, judge={"model": MODEL}, cap_usd=5, total_cap_usd=20, workers=2
    )


def model(request):
    """The arm's model, and a judge that knows one pair when it sees it."""
    if not is_a_vote(request):
        return Reply("Hello", output_tokens=2000)
    same = "tenant's settings" in request.text and _JUDGED["title"] in request.text
    return answer({"reason": "Compared.", "verdict": "same" if same else "different"})


def is_a_vote(request):
    return "verdict" in request.text


def _run(workspace, product, label=LABEL):
    request, total = RunRequest(arm="paid", label=label), total_cap(workspace)
    check_request(workspace, request)
    for job in request.jobs(targets_of(workspace, product, "snapshot")):
        run_scan(workspace, job, total)
    refresh(workspace)


def _freeze(workspace, _):
    freeze(workspace)
    refresh(workspace)


def _import(workspace, product):
    import_findings(workspace, product, Import(workspace.root / "elsewhere.json", "other", LABEL))


def _match(workspace, product):
    clone_product(workspace, product)
    match_product(workspace, LABEL, product.repo)
    refresh(workspace)


def _score(workspace, _):
    sitting = judge_label(workspace, LABEL)
    settle_label(workspace, LABEL)
    score_label(workspace, LABEL)
    if sitting.missing:
        raise OSError(sitting.summary())


def _scan(workspace, product):
    begin_scan(workspace, SCAN, lambda: {product.repo: clone_product(workspace, product).commit("HEAD").sha})
    try:
        _run(Workspace.open(workspace.root, SCAN), product, SCAN)
    finally:
        seal_scan(workspace, SCAN)


STAGES = {
    "mine": mine_product,
    "verify": lambda workspace, product: verify_product(workspace, product, execute=True),
    "assemble": lambda workspace, _: assemble(workspace),
    "freeze": _freeze,
    "run": _run,
    "import": _import,
    "match": _match,
    "score": _score,
    "report": lambda workspace, _: write_report(workspace),
    "scan": _scan,
}


def outcome(workspace):
    """All that must not depend on what went wrong on the way. Only costs and times may."""
    varying = {"costUsd", "usdPerCatch", "measuredAt", "matchedAt"}
    blocks = read_record(workspace.results, Results).blocks
    found = {
        "set": load_set(workspace).hash,
        "scores": [_without(varying, block.model_dump(mode="json")) for block in blocks],
        "runs": [
            (run.label, run.arm, run.status, run.environment, run.findings_hash)
            for label in (LABEL, SCAN)
            for run in load_runs(workspace, label)
        ],
        "scans": [(scan.commits, [*scan.seal.runs]) for scan in load_scans(workspace)],
        "pages": sorted(str(page.relative_to(workspace.report)) for page in workspace.report.rglob("*.html")),
    }
    return json.dumps(found, indent=1).splitlines()


def _without(keys, value):
    if isinstance(value, dict):
        return {key: _without(keys, each) for key, each in value.items() if key not in keys}
    return [_without(keys, each) for each in value] if isinstance(value, list) else value
