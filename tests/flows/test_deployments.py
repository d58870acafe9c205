"""Every deployment, on a real Prefect server with a process worker."""

import time
from datetime import UTC, datetime, timedelta

import httpx
import yaml

from escapes.workspace.scans import load_scans
from support.cli import rows
from support.forward import report_and_fix, workspace_with_an_unreported_bug
from support.prefect_server import ROOT, deployed, wait_for


def test_every_deployment_completes_and_a_scheduled_scan_is_scored_as_forward(tmp_path):
    workspace = workspace_with_an_unreported_bug(tmp_path / "workspace")
    with deployed(tmp_path / "prefect", workspace.root) as prefect:
        for stage in ("mine", "verify", "assemble", "freeze"):
            prefect.run(stage)
        prefect.run("run", arm="scripted", label="first")
        prefect.run("match", label="first")
        prefect.run("score", label="first")

        deployments = {each["name"]: each for each in prefect.read("deployments")}
        assert [schedule["active"] for schedule in deployments["scan"]["schedules"]] == [False]
        assert [each["parameters"] for each in deployments["build"]["schedules"]] == [{"forward": True}]
        wait_for(lambda: fired(prefect, deployments["scan"]))
        (ended,) = wait_for(lambda: [run for run in scheduled_scans(prefect) if run["end_time"]])
        assert ended["state_type"] == "COMPLETED", prefect.logs()
        (scan,) = load_scans(workspace)
        runs = rows(workspace.root, "FROM runs ORDER BY ALL")

        time.sleep(1)  # Trackers count in whole seconds.
        report_and_fix(workspace)
        prefect.run("scan", label=scan.label)
        prefect.run("build", forward="true")

        completed = prefect.read("flow_runs", flow_runs={"state": {"type": {"any_": ["COMPLETED"]}}})
        by_hand = {run["deployment_id"] for run in completed if not run["auto_scheduled"]}
        declared = yaml.safe_load((ROOT / "prefect.yaml").read_text())["deployments"]
        assert all(deployments[each["name"]]["id"] in by_hand for each in declared)
        assert {each["key"] for each in prefect.read("artifacts")} == {
            "funnel",
            "runs",
            "leaderboard",
            "scan",
        }
        assert "verify fixtures/layers" in {task["name"] for task in prefect.read("task_runs")}

    assert load_scans(workspace) == [scan]
    assert rows(workspace.root, "FROM runs ORDER BY ALL") == runs
    board = "SELECT label, bugs, caught, forward FROM leaderboard ORDER BY ALL"
    assert rows(workspace.root, board) == [
        {"label": "first", "bugs": 2, "caught": 0, "forward": False},
        {"label": scan.label, "bugs": 1, "caught": 1, "forward": True},
    ]


def scheduled_scans(prefect):
    """Those that the schedule made, and whose time has come."""
    due = {
        "tags": {"all_": ["auto-scheduled"]},
        "expected_start_time": {"before_": datetime.now(UTC).isoformat()},
    }
    return prefect.read("flow_runs", flow_runs=due, deployments={"name": {"any_": ["scan"]}})


def fired(prefect, deployment):
    """Turns the schedule on, with its next time a few seconds away. A busy scheduler can miss that."""
    soon = (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
    address = f"{prefect.url}/deployments/{deployment['id']}/schedules/{deployment['schedules'][0]['id']}"
    schedule = {"interval": 30 * 24 * 3600, "anchor_date": soon}
    httpx.patch(address, json={"active": True, "schedule": schedule}, timeout=60).raise_for_status()
    time.sleep(7)
    return scheduled_scans(prefect)
