"""Runs one arm on one commit, once."""

from dataclasses import replace
from datetime import UTC, datetime, time
from pathlib import Path

from escapes.arms.arm import Answer, Scan, ScanFault, progress_folder
from escapes.arms.ending import KILLED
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
        scan = replace(scan, was_killed=bool(stored and stored.detail.startswith(KILLED)))
        with claiming_label(workspace, request, started := _started(scan, identity)):
            if request.new_cap:
                _set_aside(scan, started)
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


def _set_aside(scan: Scan, started: Run) -> None:
    """The ledger goes last, so that a kill can't leave a whole cap beside work that an earlier one bought."""
    for place in (progress_folder(scan.workspace, scan.key), scan.ledger):
        if place.exists():
            _retire(place, started)


def _retire(place: Path, started: Run) -> None:
    place.replace(place.with_stem(f"{place.stem}-before-{started.started_at:%Y%m%dT%H%M%S%f}"))


def _store(scan: Scan, started: Run, answer: Answer) -> Run:
    transcript = transcript_file(scan.workspace, scan.key)
    if transcript.exists() and transcript.stat().st_size:  # an earlier attempt's, which was paid for too
        _retire(transcript, started)
    write_bytes(transcript, answer.transcript.encode(errors="replace"))
    set_aside = sum(map(spent, scan.ledger.parent.glob(f"{scan.ledger.stem}-before-*.jsonl")))
    notes = (
        [f"${set_aside:.4f} more was spent under earlier caps, and is not in the cost"] if set_aside else []
    )
    ending = {
        "status": answer.status,
        "detail": answer.detail,
        "finished_at": datetime.now(UTC),
        "cost_usd": spent(scan.ledger),
        "tool_version": answer.tool_version,
        "environment": answer.environment,
        "problems": [*answer.reading.problems, *notes],
    }
    return save_run(scan.workspace, started.model_copy(update=ending), answer.reading.findings)
