import time
from datetime import UTC, datetime, timedelta

import pytest

from escapes.demo.story import Change, Commit
from escapes.errors import InputError
from escapes.workspace.layout import Workspace
from escapes.workspace.scans import begin_scan, load_scans
from escapes.workspace.seal import load_set
from support.cli import escapes
from support.forward import report_and_fix, workspace_with_an_unreported_bug


def test_a_scan_keeps_its_commit_and_its_seal(tmp_path):
    workspace = workspace_with_an_unreported_bug(tmp_path)
    printed = escapes(tmp_path, "scan").stdout
    (scan,) = load_scans(workspace)
    assert scan.seal.hash in printed
    assert "no bug that was in its code" in escapes(tmp_path, "build", "--forward", "--no-execute").stdout

    time.sleep(1)  # Trackers count in whole seconds.
    pushed_late = Change(
        at=scan.started_at - timedelta(days=1), commits=[Commit(message="Add notes", write={"NOTES": "None"})]
    )
    report_and_fix(workspace, [pushed_late])
    assert "100.0%" in escapes(tmp_path, "build", "--forward", "--no-execute").stdout
    name = scan.set_name(datetime.now(UTC).date())
    (product,) = load_set(Workspace.open(tmp_path, name)).summary.products
    assert product.snapshot_sha == scan.commits[product.repo]

    assert "is intact" in escapes(tmp_path, "check").stdout
    record = next(workspace.runs.rglob("run.json"))
    record.write_bytes(record.read_bytes().replace(b'"finishedAt":"20', b'"finishedAt":"19'))
    for command in (["check"], ["score", "--label", scan.label, "--set", name]):
        assert f"The seal of scan {scan.label} is broken" in escapes(tmp_path, *command, expect=1).stderr


def test_a_scan_that_can_spend_needs_a_total_cap(tmp_path):
    workspace = workspace_with_an_unreported_bug(tmp_path, cap_usd=1)
    assert "total_cap_usd" in escapes(tmp_path, "scan", expect=2).stderr
    assert not load_scans(workspace)


@pytest.mark.parametrize("label", ["past", "a@b"])
def test_a_label_that_could_be_taken_for_a_set_is_refused(tmp_path, label):
    with pytest.raises(InputError, match=label):
        begin_scan(workspace_with_an_unreported_bug(tmp_path), label, dict)
