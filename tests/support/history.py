"""Real git histories, built a commit at a time."""

import os
import subprocess

from escapes.git.repo import Repo


class History:
    def __init__(self, path, branch="main"):
        self.path = path
        self.repo = Repo(path)
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", branch)

    def git(self, *args, at="2025-01-01"):
        when = at if "T" in at else f"{at}T12:00:00+00:00"
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "fixture", f"GIT_{role}_EMAIL": "fixture@example.invalid"}
            env[f"GIT_{role}_DATE"] = when
        done = subprocess.run(["git", *args], cwd=self.path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, message="Change", at="2025-01-01"):
        """`files` maps a path to its text or bytes, or to None to delete it. Returns the SHA."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, at=at)
        return self.git("rev-parse", "HEAD")
