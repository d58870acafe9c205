"""The stage: `results.json` and the stored evidence become a site that opens from disk."""

from collections.abc import Collection
from pathlib import Path

from escapes.errors import InputError
from escapes.records.results import Results, ScoredSet
from escapes.report.evidence import Evidence
from escapes.report.folder import replace_site
from escapes.report.pages import site_files
from escapes.report.public import totals_only
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.seal import load_set


def write_report(workspace: Workspace) -> Path:
    """The whole site, which gives the answers away. Returns its first page."""
    results, evidence = _read(workspace)
    return replace_site(workspace.report, site_files(results, _home(workspace, results), evidence))


def write_public_report(workspace: Workspace, folder: Path, known_arms: Collection[str] = ()) -> Path:
    """`known_arms` have the same names for every user, which so say nothing about the set."""
    results, _ = _read(workspace)
    totals = totals_only(results, workspace.config, known_arms)
    return replace_site(folder, site_files(totals, _home(workspace, results), evidence=None))


def _read(workspace: Workspace) -> tuple[Results, dict[str, Evidence]]:
    if not workspace.results.exists():
        raise InputError("Nothing has been scored: run `escapes score --label L`, or `escapes bench`")
    results = read_record(workspace.results, Results)
    return results, {scored.hash: _evidence(workspace, scored) for scored in results.sets}


def _evidence(workspace: Workspace, scored: ScoredSet) -> Evidence:
    """It checks the seal, so that no score against an altered set is published."""
    of_set = Workspace.open(workspace.root, scored.name)
    if not of_set.frozen_set.exists():
        raise InputError(
            f"{workspace.results} has scores against set {scored.name}, which has been deleted: "
            "restore the set, or delete that file and score each label again"
        )
    bugs = load_set(of_set)
    if bugs.hash != scored.hash:
        raise InputError(f"Set {scored.name} was frozen anew after it was scored: run `escapes score` again")
    return Evidence(of_set, bugs)


def _home(workspace: Workspace, results: Results) -> str | None:
    """The hash of the set that the site opens on."""
    return next((each.hash for each in results.sets if each.name == workspace.config.name), None)
