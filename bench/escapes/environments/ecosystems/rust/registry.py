"""The registry that this user's own Cargo would use."""

import functools
import os
import re
import shutil
import socket
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

import httpx

from escapes.environments.registries import Registries

_PROBE = '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\npath = "a.rs"\n[dependencies]\nb = "1"\n'


def connect(registries: Registries) -> dict[str, str]:
    mirror = _mirror()
    if not (index := mirror or _default()):
        return {}  # The installation will say what is wrong.
    inside = registries.reach(index)
    with suppress(httpx.HTTPError, ValueError, KeyError):  # Likewise.
        registries.reach(_downloads(index))
    return {
        "CARGO_NET_OFFLINE": "false",
        "CARGO_MIRROR": f"sparse+{inside}" if mirror else "",
    }


def _mirror() -> str | None:
    """The sparse index that replaces the default one in Cargo's settings."""
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for file in filter(Path.is_file, (home / "config", home / "config.toml")):
        with suppress(ValueError, KeyError):
            settings = tomllib.loads(file.read_text("utf-8-sig"))
            name = settings["source"]["crates-io"]["replace-with"]
            url: str = (
                settings["source"].get(name, {}).get("registry") or settings["registries"][name]["index"]
            )
            return url.removeprefix("sparse+") if url.startswith("sparse+") else None
    return None


@functools.cache
def _default() -> str | None:
    """Cargo has no command that prints it, but names it when it can't get through a proxy."""
    if not (cargo := shutil.which("cargo")):
        return None
    with tempfile.TemporaryDirectory() as home, socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        Path(home, "Cargo.toml").write_text(_PROBE)
        env = {name: os.environ[name] for name in ("PATH", "HOME", "RUSTUP_HOME") if name in os.environ}
        env |= {"CARGO_HOME": home, "CARGO_NET_RETRY": "0"}
        env["CARGO_HTTP_PROXY"] = f"127.0.0.1:{dead.getsockname()[1]}"
        said = subprocess.run([cargo, "fetch"], cwd=home, env=env, capture_output=True, text=True).stderr
    found = re.search(r"(https://\S+/)config\.json", said)
    return found[1] if found else None


@functools.cache
def _downloads(index: str) -> str:
    """An index says where it keeps its files. Only an address with TLS is followed off its own host."""
    answer = httpx.get(f"{index.rstrip('/')}/config.json", follow_redirects=True, timeout=30)
    url = str(answer.raise_for_status().json()["dl"]).partition("{")[0]
    return url if url.startswith("https:") else index
