"""Runs one arm on one commit, once."""

from datetime import UTC, datetime

from escapes.arms.arm import Answer, Scan, ScanFault
from escapes.arms.labels import check_label, hashes_of, identity_of
from escapes.arms.plan import RunRequest
from escapes.arms.registry import load_arm
from escapes.git.repo import Repo
from escapes.records.run import Run, RunKey
from escapes.workspace.files import write_bytes
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import load_run, save_run, transcript_file


def run_scan(workspace: Workspace, request: RunRequest, key: RunKey) -> Run:
    """Returns the stored run if it is done. A fault is stored, to mark the label, and raised."""
    arm = load_arm(workspace, request.arm, request.model_env)
    with locked(workspace.run(key)):
        identity = identity_of(arm, request.cap(workspace))
        check_label(workspace, key.label, key.arm, identity)
        if (stored := load_run(workspace, key)) and stored.status != "fault":
            return stored
        started_at = datetime.now(UTC)

        def store(answer: Answer) -> Run:
            write_bytes(transcript_file(workspace, key), answer.transcript.encode(errors="replace"))
            run = Run(
                **key.model_dump(include=set(RunKey.model_fields)),
                status=answer.status,
                detail=answer.detail,
                source="run",
                started_at=started_at,
                finished_at=datetime.now(UTC),
                cost_usd=answer.cost_usd,
                cap_usd=request.cap(workspace) if arm.takes_cap else None,
                tool_version=answer.tool_version,
                unlimited=arm.unlimited,
                hashes=hashes_of(identity),
                identity=identity,
                environment=answer.environment,
                problems=list(answer.reading.problems),
            )
            return save_run(workspace, run, answer.reading.findings)

        scan = Scan(key, workspace.product(key.product), Repo(workspace.clone(key.product)), workspace.cache)
        try:
            answer = arm.scan(scan)
        except Exception as error:
            store(Answer("fault", detail=str(error), cost_usd=None))
            raise
        run = store(answer)
    if run.status == "fault":
        raise ScanFault(f"{key.arm} on {key.product}: {run.detail}")
    return run
