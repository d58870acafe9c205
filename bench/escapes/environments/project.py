"""A commit, as an ecosystem reads it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from escapes.git.repo import Repo, TreeFile


@dataclass(frozen=True)
class Project:
    repo: Repo
    commit: str
    cache: Path
    python: str | None = None
    """The version asked for, in place of that of the commit's date."""

    @cached_property
    def files(self) -> dict[str, TreeFile]:
        return {file.path: file for file in self.repo.files(self.commit)}

    @cached_property
    def date(self) -> datetime:
        return self.repo.commit(self.commit).committed_at

    @property
    def cutoffs(self) -> tuple[str, str]:
        """Limits on releases to try: the start of the month, which commits share, then its own instant."""
        return f"{self.date:%Y-%m}-01T00:00:00Z", f"{self.date:%Y-%m-%dT%H:%M:%SZ}"

    def read(self, *paths: str) -> dict[str, bytes]:
        """Those of these files that the commit has."""
        names = {path: self.files[path].blob for path in paths if path in self.files}
        contents = self.repo.blobs(list(names.values())) if names else {}
        return {path: contents[blob] for path, blob in names.items() if blob in contents}

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        return self.read(path).get(path, b"").decode("utf-8-sig", errors="replace")
