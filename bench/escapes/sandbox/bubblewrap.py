"""A sandbox, spelt as bubblewrap's arguments."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from escapes.errors import MissingTool
from escapes.sandbox.files import UnsafeFile
from escapes.sandbox.sandbox import CHECKOUT, HOME, Mount, Sandbox
from escapes.sandbox.toolchains import base_python, toolchains
from escapes.workspace.layout import CONFIG_FILE

IN_MEMORY = ("/tmp", "/dev", HOME)
"""The writable folders that cost memory rather than disk."""

_OURS = "/run/escapes"
_ISOLATION = (
    "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
    "--hostname", "sandbox", "--new-session", "--die-with-parent", "--as-pid-1",
)  # fmt: skip
_ENV = {"HOME": HOME, "USER": "sandbox", "LANG": "C.UTF-8", "TZ": "UTC", "SHELL": "/bin/bash"}


def arguments(sandbox: Sandbox, descriptors: dict[str, int], status: int) -> list[str]:
    """`descriptors` holds the content of `files`, and bubblewrap reports to `status`."""
    if not (program := shutil.which("bwrap")):
        raise MissingTool("Bubblewrap is needed to run a product's code: `escapes doctor` says how to get it")
    words = [program, *_ISOLATION, "--json-status-fd", str(status), "--proc", "/proc", "--dev", "/dev"]
    words += ["--tmpfs", "/tmp", "--tmpfs", HOME, "--symlink", "/tmp", "/var/tmp"]
    for step in _filesystem(sandbox):
        words += step
    for path, descriptor in descriptors.items():
        words += ["--file", str(descriptor), path]
    path = ":".join(filter(None, [sandbox.env.get("PATH"), *toolchains().path]))
    for name, value in {**_ENV, **sandbox.env, "PATH": path}.items():
        words += ["--setenv", name, value]
    return [*words, "--remount-ro", "/", "--chdir", CHECKOUT, "/bin/sh", f"{_OURS}/start"]


def files(sandbox: Sandbox, command: str, stdin: str) -> dict[str, str]:
    """What is written into the sandbox, by path. An argument could not be long, or hold a zero byte."""
    ports = " ".join(str(port) for port in sandbox.ports)
    bridge = f"'{base_python()}' -I -S {_OURS}/bridge.py {_OURS}/ports {ports} || exit\n" if ports else ""
    return {
        "/etc/passwd": f"sandbox:x:1000:1000::{HOME}:/bin/bash\n",
        "/etc/group": "sandbox:x:1000:\n",
        "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
        f"{_OURS}/command": command,
        f"{_OURS}/stdin": stdin,
        # This shell is process 1, whose end takes all the others with it.
        # Bubblewrap ends with us only from about here on. Had we been killed already, the write would fail.
        f"{_OURS}/start": "printf . || exit\necho 1000 2>/dev/null >/proc/self/oom_score_adj\nulimit -c 0\n"
        f"ulimit -f {sandbox.limits.disk_mb * 2048} 2>/dev/null\n"  # in blocks of 512 bytes
        f"{bridge}bash {_OURS}/command <{_OURS}/stdin\nexit $?\n",
    }


def _filesystem(sandbox: Sandbox) -> Iterator[list[str]]:
    tools = toolchains()
    for link, target in tools.links.items():
        yield ["--symlink", target, link]
    every = [tools, *sandbox.toolchains]
    shown = [path for toolchain in every for path in toolchain.shown]
    yield from _machine(shown, [path for toolchain in every for path in toolchain.hidden] + _private(sandbox))
    mounts = [Mount(sandbox.checkout, CHECKOUT, writable=True), *sandbox.mounts]
    if sandbox.ports:
        mounts.append(Mount(Path(__file__).with_name("bridge.py"), f"{_OURS}/bridge.py"))
        mounts += [Mount(socket, f"{_OURS}/ports/{port}") for port, socket in sandbox.ports.items()]
    for index, mount in enumerate(mounts):
        _refuse_links(mount, mounts[:index])
        yield ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]


def _machine(shown: list[Path], hidden: list[Path]) -> Iterator[list[str]]:
    """Outermost first, so that the innermost rule about a path wins."""
    rules = dict.fromkeys(shown, True) | {path.resolve(): False for path in hidden if path.is_dir()}
    emptied = []
    for path in sorted(rules):
        visible = next((rules[parent] for parent in path.parents if parent in rules), False)
        if rules[path] and not visible:
            yield ["--ro-bind", str(path), str(path)]
        elif visible and not rules[path]:
            emptied.append(path)
            yield ["--tmpfs", str(path)]
    yield from (["--remount-ro", str(path)] for path in emptied)


def _private(sandbox: Sandbox) -> list[Path]:
    """What must stay hidden even if it lies inside a toolchain: workspaces, home and ourselves."""
    around = [*sandbox.checkout.resolve().parents, Path.cwd(), *Path.cwd().parents]
    workspaces = [folder for folder in around if (folder / CONFIG_FILE).exists()]
    ours = [Path(sys.prefix)] if sys.prefix != sys.base_prefix else []
    sealed = [folder / "sealed" for folder in workspaces]  # which may be a link to another disk
    return [*workspaces, *sealed, *ours, Path.home(), Path(__file__).parent.parent]


def _refuse_links(mount: Mount, earlier: list[Mount]) -> None:
    """Bubblewrap would follow a link that untrusted code left where a mount goes."""
    target = PurePosixPath(mount.target)
    for outer in earlier:
        if target.is_relative_to(outer.target):
            place = outer.source.resolve() / target.relative_to(outer.target)
            if place.resolve() != place:
                raise UnsafeFile(f"Nothing can be mounted at {target}, since the way there is a link")
