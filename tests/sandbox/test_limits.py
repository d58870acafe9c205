import fcntl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from escapes.sandbox.sandbox import Limits

# A detached child that holds a lock for as long as it lives.
LINGERER = (
    "setsid flock held sh -c 'touch started; sleep 600' >/dev/null 2>&1 & until [ -e started ]; do :; done"
)


def within(sandbox, **limits):
    return replace(sandbox, limits=Limits(**{"seconds": 60, **limits}))


def lingers(sandbox):
    with (sandbox.checkout / "held").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_a_hang_is_ended_with_its_children_and_its_output_kept(sandbox):
    outcome = within(sandbox, seconds=2).run(f"{LINGERER}; echo so far; trap '' TERM; sleep 600")
    assert (outcome.exit_code, outcome.exceeded, outcome.stdout) == (None, "time", "so far\n")
    assert not lingers(sandbox)


def test_closing_its_output_does_not_free_a_command_from_the_clock(sandbox):
    assert within(sandbox, seconds=0.3).run("exec >&- 2>&-; sleep 600").exceeded == "time"


def test_no_child_outlives_a_run_made_from_a_thread(sandbox):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(sandbox.run, LINGERER).result().exit_code == 0
        assert not lingers(sandbox)


def test_no_child_outlives_us(sandbox):
    script = (
        "import sys, pathlib, threading; from escapes.sandbox.sandbox import Sandbox; "
        "threading.Thread(target=Sandbox(pathlib.Path(sys.argv[1])).run, args=[sys.argv[2]]).start()"
    )
    with subprocess.Popen([sys.executable, "-c", script, sandbox.checkout, f"{LINGERER}; sleep 600"]) as us:
        assert eventually((sandbox.checkout / "started").exists) and lingers(sandbox)
        us.kill()
    assert eventually(lambda: not lingers(sandbox))


@pytest.mark.parametrize("milliseconds", [0, 3, 15])
def test_nothing_outlives_a_kill_that_strikes_while_the_sandbox_starts(sandbox, milliseconds):
    """Bubblewrap and all below it inherit the lock."""
    script = f"""
import fcntl, os, pathlib, subprocess, sys, time
from escapes.sandbox import process, toolchains
from escapes.sandbox.sandbox import Sandbox
toolchains.toolchains()
held = open(sys.argv[1] + "/held", "w")
fcntl.flock(held, fcntl.LOCK_EX)
start = subprocess.Popen
def killed(*args, pass_fds, **options):
    start(*args, pass_fds=[*pass_fds, held.fileno()], **options)
    time.sleep({milliseconds} / 1000)
    os.kill(os.getpid(), 9)
subprocess.Popen = killed
Sandbox(pathlib.Path(sys.argv[1])).run("sleep 90")
"""
    assert subprocess.run([sys.executable, "-c", script, sandbox.checkout]).returncode == -9
    assert eventually(lambda: not lingers(sandbox))


@pytest.mark.parametrize(
    ("command", "limits", "exceeded"),
    [
        ("for i in 1 2 3 4; do head -c 30M /dev/zero | tail | sleep 50 & done", {"memory_mb": 80}, "memory"),
        ("head -c 100M /dev/zero > /tmp/big", {"memory_mb": 80}, "memory"),
        ("head -c 100M /dev/zero > /dev/shm/big", {"memory_mb": 80}, "memory"),
        ("for i in $(seq 40); do sleep 50 & done", {"processes": 20}, "processes"),
        ("for i in $(seq 200); do head -c 1M /dev/zero > $i; sleep 0.02; done", {"disk_mb": 5}, "disk"),
    ],
)
def test_what_a_whole_tree_uses_is_bounded(sandbox, command, limits, exceeded):
    outcome = within(sandbox, **limits).run(f"{command}\nsleep 50")
    assert (outcome.exit_code, outcome.exceeded) == (137, exceeded)


def test_memory_that_is_only_reserved_or_is_shared_does_not_count(sandbox):
    forks = "import os, time; a = b'x' * 60_000_000; os.fork(); os.fork(); time.sleep(0.5)"
    outcome = within(sandbox, memory_mb=150).run(f'node -e "setTimeout(() => 0, 300)" && python -c "{forks}"')
    assert (outcome.exit_code, outcome.exceeded) == (0, None)


def test_long_output_keeps_its_start_and_its_end(sandbox):
    outcome = within(sandbox, output_bytes=1000).run(r"echo first; yes | head -c 5M; printf '\377last'")
    assert outcome.exit_code == 0 and len(outcome.output) < 1100
    assert outcome.stdout.startswith("first\n") and outcome.stdout.endswith("\ufffdlast")
    assert "left out" in outcome.stdout
