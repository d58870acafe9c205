import os
import socket
import socketserver
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from threading import Thread

import pytest

from escapes.errors import MissingTool
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.files import UnsafeFile
from escapes.sandbox.sandbox import Mount, Sandbox
from escapes.sandbox.toolchains import Toolchains, python_toolchain
from support.history import History


def test_a_command_gets_its_input_and_gives_its_streams_and_status(sandbox):
    outcome = sandbox.run("cat; sleep 0.1; echo oops >&2; pwd > where; exit 3", stdin="é\n")
    assert (outcome.exit_code, outcome.stdout, outcome.stderr) == (3, "é\n", "oops\n")
    assert outcome.output == "é\noops\n"
    assert (sandbox.checkout / "where").read_text() == "/product\n"


def test_a_command_may_be_longer_than_an_argument_can(sandbox):
    assert sandbox.run(f"# {'x' * 300_000}\necho done").stdout == "done\n"


def test_the_copy_is_one_commit_and_is_removed(tmp_path):
    history = History(tmp_path / "clone")
    commit = history.commit({"a.txt": "before"})
    history.commit({"a.txt": "after"})
    with one_commit_sandbox(history.repo, commit, tmp_path / "scratch") as sandbox:
        seen = sandbox.run(
            "git rev-list --all --count; git status --short; cat a.txt; mkdir -p d/e; chmod 0 d"
        )
    assert seen.output == "1\nbefore"
    assert not list((tmp_path / "scratch").iterdir())


def test_no_variable_or_file_of_ours_is_visible(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "made-up-secret")
    (tmp_path / "model.env").write_text("made-up-secret")
    seen = replace(sandbox, env={"GIVEN": "yes"}).run("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline")
    assert "GIVEN=yes" in seen.stdout
    assert "made-up-secret" not in seen.stdout and str(tmp_path) not in seen.stdout
    for path in (tmp_path / "model.env", __file__, Path(sys.prefix, "pyvenv.cfg")):
        assert sandbox.run(f"test -e '{path}'").exit_code == 1


def test_only_the_checkout_and_writable_mounts_can_be_changed(sandbox, tmp_path):
    for name in ("read", "write"):
        (tmp_path / name).mkdir()
    mounts = (Mount(tmp_path / "read", "/read"), Mount(tmp_path / "write", "/write", writable=True))
    script = "for d in / /usr /etc /read /write /product /tmp ~; do test -w $d && echo $d; done"
    writable = replace(sandbox, mounts=mounts).run(script).stdout.split()
    assert writable == ["/write", "/product", "/tmp", "/home/sandbox"]
    sandbox.run("touch /tmp/left ~/left")
    assert sandbox.run("find /tmp ~ -name left").stdout == ""


def test_our_own_loopback_server_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = sandbox.run(f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert "refused" in outcome.stderr
    assert sandbox.run("tail -n+3 /proc/net/route").stdout == ""


def test_a_port_leads_to_its_unix_socket(sandbox, tmp_path_factory):
    class Shout(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(self.rfile.read().upper())

    path = tmp_path_factory.mktemp("s") / "s"
    client = (
        "import socket; s = socket.create_connection(('127.0.0.1', 8100)); s.sendall(b'a' * 500_000); "
        "s.shutdown(1); print(s.makefile().read().count('A'))"
    )
    with socketserver.UnixStreamServer(str(path), Shout) as server:
        Thread(target=server.handle_request, daemon=True).start()
        assert replace(sandbox, ports={8100: path}).run(f'python -c "{client}"').output == "500000\n"


def test_the_toolchains_work_but_hold_no_installed_package(sandbox):
    script = "python -c 'import ssl, sqlite3' && python3 -V && node -v && npm -v && cc --version"
    assert sandbox.run(script).exit_code == 0
    listing = "import importlib.metadata as m; print(list(m.distributions()))"
    assert sandbox.run(f"python -c '{listing}'").stdout == "[]\n"
    assert set(sandbox.run("ls $(npm root -g)").stdout.split()) <= {"npm", "corepack"}


def test_a_prefix_shows_neither_its_packages_nor_its_caches(sandbox, tmp_path):
    prefix = tmp_path / "prefix"
    for name in (
        "bin/python3",
        "bin/product",
        "lib/python3.12/os.py",
        "lib/python3.12/site-packages/later.py",
    ):
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).touch()
    (prefix / "credentials").touch()
    seen = replace(sandbox, toolchains=(python_toolchain(prefix / "bin/python3"),))
    assert seen.run(f"cd {prefix}; find * -type f").stdout.split() == ["bin/python3", "lib/python3.12/os.py"]


def test_a_workspace_inside_a_toolchain_stays_hidden(tmp_path):
    checkout = tmp_path / "prefix/workspace/sealed/cache/copy"
    checkout.mkdir(parents=True)
    for name in ("tool", "workspace/escapes.toml", "workspace/model.env", "workspace/sealed/answers"):
        (tmp_path / "prefix" / name).touch()
    sandbox = Sandbox(checkout, toolchains=(Toolchains(shown=[tmp_path / "prefix"]),))
    assert sandbox.run(f"cd {tmp_path}/prefix; find * -type f").stdout == "tool\n"


def test_nothing_is_mounted_through_a_link_in_the_checkout(sandbox, tmp_path):
    (sandbox.checkout / "modules").symlink_to(tmp_path)
    with pytest.raises(UnsafeFile):
        replace(sandbox, mounts=(Mount(tmp_path, "/product/modules/x"),)).run("true")


def test_without_a_working_sandbox_nothing_runs(sandbox, tmp_path, monkeypatch):
    with pytest.raises(MissingTool, match="absent"):
        replace(sandbox, mounts=(Mount(tmp_path / "absent", "/x"),)).run("touch ran")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingTool, match="escapes doctor"):
        sandbox.run("touch ran")
    assert not (sandbox.checkout / "ran").exists()


def test_an_ordinary_user_gets_the_same_sandbox():
    script = """
import os, pathlib, tempfile
from escapes.sandbox import process, toolchains
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Limits, Sandbox
if os.getuid() == 0:
    found = toolchains.toolchains()
    os.setgid(65534), os.setuid(65534)
    found.shown = [path for path in found.shown if os.access(path, os.R_OK)]
    found.hidden = [path for path in found.hidden if os.access(path, os.R_OK)]
with scratch_folder(pathlib.Path("/tmp")) as folder:
    sandbox = Sandbox(folder, limits=Limits(memory_mb=50))
    print(sandbox.run("mkdir -p a/b; chmod 0 a; whoami").stdout.strip())
    print(sandbox.run("head -c 100M /dev/zero | tail | sleep 20").exceeded)
print(folder.exists())
"""
    env = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}
    done = subprocess.run([sys.executable, "-c", script], cwd="/", env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["sandbox", "memory", "False"], done.stderr
