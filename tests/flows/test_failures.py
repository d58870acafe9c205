import signal
import subprocess

import pytest

from escapes.demo.create import create_demo
from escapes.workspace.runs import load_runs
from support.cli import escapes, user_environment
from support.forward import workspace_with_an_unreported_bug
from support.prefect_server import wait_for


def test_one_products_failure_keeps_the_others_work(tmp_path):
    workspace = create_demo(tmp_path)
    broken, *others = workspace.products()
    dump = workspace.resolve(broken.tracker)
    dump.rename(tmp_path / "moved")

    message = escapes(tmp_path, "build", "--no-execute", expect=2).stderr
    assert broken.repo in message
    assert all(workspace.tracker(product.repo).exists() for product in others)
    assert not workspace.frozen_set.exists()

    (tmp_path / "moved").rename(dump)
    assert "Frozen with 10 entries" in escapes(tmp_path, "build", "--no-execute").stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_command_without_waiting_for_its_arm(tmp_path, ending):
    arms = {"slow": {"command": "touch started; sleep 3600"}}
    workspace = workspace_with_an_unreported_bug(tmp_path, arms=arms)
    # A shell's background job, as a test run may be, inherits a SIGINT that is ignored.
    command = ["env", "--default-signal", "escapes", "run", "--arm", "slow", "--label", "a"]
    with subprocess.Popen(command, cwd=tmp_path, env=user_environment()) as process:
        try:
            wait_for(lambda: any(workspace.cache.rglob("started")))
            process.send_signal(ending)
            assert process.wait(timeout=120) == -ending
        finally:
            process.kill()
    assert [run.status for run in load_runs(workspace, "a")] == ["fault"]
