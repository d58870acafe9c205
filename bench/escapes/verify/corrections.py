"""People's corrections: one file an issue, which only grows. They outlast any one set."""

from datetime import datetime
from pathlib import Path

from escapes.errors import InputError
from escapes.records.entry import Correction, Entry, Liveness
from escapes.verify.mined import load_tracker
from escapes.workspace.files import json_lines, read_records, write_bytes
from escapes.workspace.layout import Workspace, folder_name
from escapes.workspace.locks import locked

_LIVE = {"yes": True, "no": False, "unknown": None}


def record_correction(workspace: Workspace, product: str, issue: int, correction: Correction) -> None:
    if not (correction.classes or correction.severity or correction.live or correction.bug is not None):
        raise InputError("There is nothing to correct: give --class, --severity, --bug, --not-bug or --live")
    if not (correction.by.strip() and correction.why.strip()):
        raise InputError("A correction must say who made it and why: fill in --by and --why")
    if issue not in {
        mined.number for mined in load_tracker(workspace, workspace.product(product).repo).issues
    }:
        raise InputError(f"{product}#{issue} is not a closed issue of the window: check the number")
    if correction.live:
        correction = correction.model_copy(update={"snapshot": workspace.config.snapshot})
    path = _folder(workspace, product) / f"{issue}.jsonl"
    with locked(path):
        earlier = read_records(path, Correction) if path.exists() else []
        write_bytes(path, json_lines([*earlier, correction]))


def load_corrections(workspace: Workspace, product: str) -> dict[int, list[Correction]]:
    paths = _folder(workspace, product).glob("*.jsonl")
    return {int(path.stem): read_records(path, Correction) for path in paths if path.stem.isdecimal()}


def ruling_on_bug(corrections: list[Correction]) -> Correction | None:
    return next((it for it in reversed(corrections) if it.bug is not None), None)


def corrected(entry: Entry, corrections: list[Correction], snapshot: datetime) -> Entry:
    update: dict[str, object] = {"corrections": corrections}
    for correction in corrections:
        if correction.classes:
            update["classes"] = correction.classes
        if correction.severity:
            update["severity"] = correction.severity
        if correction.live and correction.snapshot == snapshot:
            why = f"corrected by {correction.by}: {correction.why}"
            update["snapshot"] = Liveness(live=_LIVE[correction.live], basis="history", why=why)
    return entry.model_copy(update=update)


def _folder(workspace: Workspace, product: str) -> Path:
    return workspace.corrections / folder_name(product)
