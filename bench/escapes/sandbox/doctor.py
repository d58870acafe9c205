"""What this machine lacks, and how to get it."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from escapes.sandbox.process import SandboxFailed
from escapes.sandbox.sandbox import Limits, Sandbox


@dataclass(frozen=True)
class Check:
    name: str
    needed_for: str
    remedy: str | None
    """None if all is well."""
    is_essential: bool = False


_GET_BUBBLEWRAP = (
    "On Linux, `sudo apt install bubblewrap` (or dnf, pacman, apk); without root, "
    "`conda install -c conda-forge bubblewrap`. On macOS or Windows, use a Linux virtual machine or WSL 2."
)
# Settings of the kernel that forbid a sandbox: the file, its value then, and the remedy.
_OBSTACLES = (
    (
        "kernel/apparmor_restrict_unprivileged_userns",
        "1",
        "AppArmor keeps user namespaces from bubblewrap: load the profile bwrap-userns-restrict (in the "
        "package apparmor-profiles), or `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
    ),
    ("kernel/unprivileged_userns_clone", "0", "Run `sudo sysctl kernel.unprivileged_userns_clone=1`."),
    ("user/max_user_namespaces", "0", "Run `sudo sysctl user.max_user_namespaces=15000`."),
)
_IN_A_CONTAINER = (
    "A container must allow user namespaces: with Docker, `--security-opt seccomp=unconfined "
    "--security-opt apparmor=unconfined --security-opt systempaths=unconfined`."
)
# Tried inside the sandbox, since that is where they must work.
_TOOLCHAINS = (
    ("cc --version", "C extensions, and linking Rust", "Run `sudo apt install build-essential`."),
    ("node --version", "JavaScript and TypeScript products", "Install Node.js 20 or later: nodejs.org."),
    ("npm --version", "their dependencies", "It comes with Node.js: nodejs.org."),
    ("go version", "Go products", "Install Go: go.dev/dl."),
    ("cargo --version", "Rust products", "Install Rust: rustup.rs."),
    ("cargo-clippy --version", "the static arm on Rust", "Run `rustup component add clippy`."),
)
_PROGRAMS = (
    ("oxlint", "the static arm on JavaScript", "Run `npm install -g oxlint`."),
    ("staticcheck", "the static arm on Go", "Run `go install honnef.co/go/tools/cmd/staticcheck@latest`."),
    ("semgrep", "the static arm with your own rules", "Run `pipx install semgrep`."),
    ("claude", "the claude-code arm", "Run `npm install -g @anthropic-ai/claude-code`."),
    ("codex", "the codex arm", "Run `npm install -g @openai/codex`."),
)


def examine() -> list[Check]:
    git = None if shutil.which("git") else "Run `sudo apt install git` (or dnf, pacman, apk)."
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), limits=Limits(seconds=60))
        fault = _sandbox_fault(sandbox)
        checks = [
            Check("git", "everything", git, is_essential=True),
            Check("bubblewrap", "running arms, tests and reproductions", fault, is_essential=True),
        ]
        for command, purpose, remedy in _TOOLCHAINS:
            name = command.split()[0]
            works = bool(shutil.which(name)) if fault else sandbox.run(command).exit_code == 0
            checks.append(Check(name, purpose, None if works else remedy))
    for name, purpose, remedy in _PROGRAMS:
        checks.append(Check(name, purpose, None if shutil.which(name) else f"{remedy} It must be on PATH."))
    return checks


def _sandbox_fault(sandbox: Sandbox) -> str | None:
    if not shutil.which("bwrap"):
        return _GET_BUBBLEWRAP
    try:
        outcome = sandbox.run("python3 -c 'import ssl'")
    except SandboxFailed as error:
        settings = ((Path("/proc/sys", name), value, remedy) for name, value, remedy in _OBSTACLES)
        found = (
            remedy for file, value, remedy in settings if file.exists() and file.read_text().strip() == value
        )
        return f"It is installed, but fails: {error.args[0]}. {next(found, _IN_A_CONTAINER)}"
    if outcome.exit_code != 0:
        return f"It works, but bash or Python does not run inside it: {outcome.output.strip()[-300:]}"
    return None
