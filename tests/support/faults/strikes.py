"""A stage in a process of its own, struck at a chosen step: a write, a removal or a program's start."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

from escapes.errors import EscapesError
from escapes.workspace.layout import Workspace
from escapes.workspace.machine import explain
from support.faults.disks import fill
from support.faults.study import STAGES

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])
_STEPS = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.truncate", "subprocess.Popen"}


@dataclass(frozen=True)
class Strike:
    kind: str
    step: int
    delay: float = 0
    """Seconds after that step, which lands it inside git, DuckDB, a sandbox or a model's call."""
    depth: int = 1
    """How far down the tree of processes a child is killed."""
    relief: float = 0
    """Seconds after which a full disk has room again, if it ever has."""


@dataclass(frozen=True)
class Ending:
    steps: int = 0
    error: str = ""
    struck: bool = False


def ballast(root):
    return root.with_name("ballast")


def start(root, stage, strike=None):
    """Returns a function that waits for its `Ending`."""
    # Its server imports Escapes once for all the stages, but is not told of our `sys.path`.
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(paths)):
        forkserver.ensure_running()
    ours, theirs = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_work, args=(root, stage, strike, theirs))
    process.start()
    theirs.close()

    def wait():
        process.join(timeout=300)
        if process.is_alive():
            process.kill()
            raise TimeoutError(f"{stage} hangs after {strike}")
        return Ending(error="killed", struck=True) if process.exitcode == -signal.SIGKILL else ours.recv()

    return wait


def _work(root, stage, strike, answer):
    steps, struck, over = itertools.count(1), threading.Event(), threading.Event()

    def land():
        if not over.is_set() and _BLOWS[strike.kind](root, strike, over):
            struck.set()

    def count(event, arguments):
        is_step = event in _STEPS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if is_step and next(steps) == (strike and strike.step):
            threading.Timer(strike.delay, land).start() if strike.delay else land()

    sys.addaudithook(count)
    try:
        workspace = Workspace.open(root)
        STAGES[stage](workspace, workspace.config.products[0])
        error = ""
    except EscapesError as failure:
        error = str(failure)
    except OSError as failure:
        error = explain(failure)
    except Exception:
        error = traceback.format_exc()
    over.set()
    answer.send(Ending(next(steps) - 1, error, struck.is_set()))


def _kill(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def _kill_a_child(_, strike, over):
    """The next to be seen: git or bubblewrap, or deeper, the sandbox's first process or its command."""
    while not over.wait(0.001):
        with suppress(OSError):
            found = [os.getpid()]
            for _ in range(strike.depth):
                found = [child for each in found for child in _children(each)] or found
            if found != [os.getpid()]:
                os.kill(found[0], signal.SIGKILL)
                return True
    return False


def _children(process):
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def _fill_the_disk(root, strike, _):
    fill(ballast(root))
    if strike.relief:
        threading.Timer(strike.relief, ballast(root).unlink).start()
    return True


_BLOWS = {"kill": _kill, "child": _kill_a_child, "disk": _fill_the_disk}
