import os
import pickle
import time
from types import SimpleNamespace

import pytest

from escapes.environments.store import EnvironmentFailed, made_once
from escapes.sandbox.sandbox import Outcome


def succeed(folder, log):
    (folder / "whole").touch()


def test_what_an_interrupted_attempt_left_is_not_used(tmp_path):
    def interrupted(folder, log):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        made_once(tmp_path, "kind", "key", interrupted)
    assert {path.name for path in made_once(tmp_path, "kind", "key", succeed).iterdir()} == {"whole", "ready"}


@pytest.mark.parametrize(("said", "minutes"), [("read timed out", 3), ("no such package", 25 * 60)])
def test_a_failure_is_remembered_for_as_long_as_its_cause_may_last(tmp_path, monkeypatch, said, minutes):
    with pytest.raises(EnvironmentFailed) as failure:
        made_once(tmp_path, "kind", "key", lambda _, log: log.check("install", Outcome(1, "", "", said, 0)))
    assert said in pickle.loads(pickle.dumps(failure.value)).log.read_text()
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + minutes * 30)
    with pytest.raises(EnvironmentFailed):
        made_once(tmp_path, "kind", "key", succeed)
    monkeypatch.setattr(time, "time", lambda: now + minutes * 60)
    assert (made_once(tmp_path, "kind", "key", succeed) / "whole").exists()


def test_a_full_disk_is_an_error_of_the_machine_and_is_not_remembered(tmp_path, monkeypatch):
    full = Outcome(1, "", "", "error: No space left on device (os error 28)", 0)
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_blocks=9, f_bavail=3, f_frsize=1 << 20))
    with pytest.raises(OSError, match="No space"):
        made_once(tmp_path, "kind", "key", lambda _, log: log.check("install", full))
    assert (made_once(tmp_path, "kind", "key", succeed) / "whole").exists()
