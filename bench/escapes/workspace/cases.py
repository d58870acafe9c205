"""The labelled cases that each label is scored on, as they were when it last ran."""

from pathlib import Path

from escapes.records.cases import CaseSuite
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace


def suite_file(workspace: Workspace, label: str) -> Path:
    return workspace.sealed / "cases" / f"{label}.json"


def suite_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.sealed / "cases").glob("*.json"))


def load_suite(workspace: Workspace, label: str) -> CaseSuite:
    path = suite_file(workspace, label)
    return read_record(path, CaseSuite) if path.exists() else CaseSuite(label=label, cases=[])
