import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]


def install_wheel(folder):
    """In an environment of its own, which borrows this one's dependencies but not its checkout."""
    subprocess.run(["uv", "build", "-q", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    python = folder / "env/bin/python"
    subprocess.run(
        ["uv", "pip", "install", "-q", "--no-deps", "-p", python, *folder.glob("*.whl")], check=True
    )
    packages = next(folder.glob("env/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "env/bin/escapes"
