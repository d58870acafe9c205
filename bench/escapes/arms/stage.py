"""Runs one arm on one commit, once."""

from datetime import UTC, datetime, time

from escapes.arms.arm import Answer, Scan, ScanFault
from escapes.arms.labels import check_label, claiming_label, counts_all, hashes_of, identity_of
from escapes.arms.registry import load_arm, settings_of
from escapes.arms.request import Job
from escapes.gateway.budget import TotalCap
from escapes.gateway.ledger import spent
from escapes.records.run import Identity, Run
from escapes.workspace.files import write_bytes
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import load_run, save_run, transcript_file


def run_scan(workspace: Workspace, job: Job, total: TotalCap | None = None) -> Run:
    """Returns the stored run if it is done. A fault is stored, to mark the label, and raised."""
    request, key = job.request, job.key
    arm = load_arm(workspace, request)
    cap = None if arm.spends == "never" else request.cap(workspace)
    model = settings_of(workspace, key.arm).model
    scan = Scan(workspace, key, job.target, counts_all(arm, key.mode), cap, request.model_env, model, total)
    with locked(workspace.run(key)):
        identity = identity_of(workspace, request, arm)
        if (stored := load_run(workspace, key)) and stored.status != "fault":
            check_label(workspace, request, identity)
            return stored
        with claiming_label(workspace, request, started := _started(scan, identity)):
            try:
                answer = arm.scan(scan)
            except Exception as error:
                _store(scan, started, Answer("fault", detail=str(error)))
                raise
            run = _store(scan, started, answer)
    if run.status == "fault":
        raise ScanFault(f"{key.arm} on {key.product}: {run.detail}")
    return run


def _started(scan: Scan, identity: Identity) -> Run:
    """What stays on record if we are killed."""
    now, cutoff = datetime.now(UTC), settings_of(scan.workspace, scan.key.arm).training_cutoff
    return Run(
        **dict(scan.key),
        status="fault",
        detail="It is still running, or was interrupted: run it again to finish it.",
        source="run",
        started_at=now,
        finished_at=now,
        cap_usd=scan.cap_usd,
        model=scan.model,
        training_cutoff=datetime.combine(cutoff, time(), UTC) if cutoff else None,
        unlimited=scan.unlimited,
        hashes=hashes_of(identity),
        identity=identity,
    )


def _store(scan: Scan, started: Run, answer: Answer) -> Run:
    transcript = transcript_file(scan.workspace, scan.key)
    if transcript.exists() and transcript.stat().st_size:  # an earlier attempt's, which was paid for too
        transcript.replace(transcript.with_stem(f"transcript-before-{started.started_at:%Y%m%dT%H%M%S%f}"))
    write_bytes(transcript, answer.transcript.encode(errors="replace"))
    ending = {
        "status": answer.status,
        "detail": answer.detail,
        "finished_at": datetime.now(UTC),
        "cost_usd": spent(scan.ledger),
        "tool_version": answer.tool_version,
        "environment": answer.environment,
        "problems": list(answer.reading.problems),
    }
    return save_run(scan.workspace, started.model_copy(update=ending), answer.reading.findings)
