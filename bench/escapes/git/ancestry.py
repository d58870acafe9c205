"""The graph of commits, read once and kept, since a commit's parents never change."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from threading import Lock

from escapes.git.repo import Repo


class Ancestry:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = Lock()
        self._tips: list[str] = []
        self._arrivals: dict[str, dict[str, str]] = {}
        self.parents: dict[str, list[str]] = {}
        self.seconds: dict[str, int] = {}
        self.depth: dict[str, int] = {}
        """Greater for a commit than for any of its ancestors, whatever their dates say."""

    def load(self, commit: str) -> None:
        """Makes the commit and its ancestors known. It takes a full SHA."""
        with self._lock:
            if commit in self.parents:
                return
            wanted = "".join(f"{each}\n" for each in (commit, *(f"^{tip}" for tip in self._tips)))
            options = ("--timestamp", "--parents", "--topo-order", "--reverse", "--stdin")
            for line in self._repo.text("rev-list", *options, stdin=wanted.encode()).splitlines():
                seconds, sha, *parents = line.split()
                self.parents[sha], self.seconds[sha] = parents, int(seconds)
                self.depth[sha] = 1 + max((self.depth[parent] for parent in parents), default=0)
            self._tips.append(commit)

    def first_parents(self, commit: str) -> Iterator[str]:
        """The commit itself, and then back to a root."""
        yield commit
        while parents := self.parents[commit]:
            commit = parents[0]
            yield commit

    def last_before(self, tip: str, instant: datetime) -> str | None:
        """Where the branch stood at that instant."""
        limit = instant.timestamp()
        return next((sha for sha in self.first_parents(tip) if self.seconds[sha] < limit), None)

    def contains(self, descendant: str, commit: str) -> bool:
        floor, seen, waiting = self.depth[commit], {descendant}, [descendant]
        while waiting and commit not in seen:
            for parent in self.parents[waiting.pop()]:
                if parent not in seen and self.depth[parent] >= floor:
                    seen.add(parent)
                    waiting.append(parent)
        return commit in seen

    def arrivals(self, tip: str) -> dict[str, str]:
        """For each commit that `tip` holds, the first-parent commit that brought it, which may be itself."""
        if tip not in self._arrivals:
            found: dict[str, str] = {}
            for arrival in reversed(list(self.first_parents(tip))):
                pending = [arrival]
                while pending:
                    if (sha := pending.pop()) not in found:
                        found[sha] = arrival
                        pending += self.parents[sha]
            self._arrivals[tip] = found
        return self._arrivals[tip]


def ancestry(repo: Repo) -> Ancestry:
    """A new one if a shallow clone was deepened, which is the one way for a commit to gain parents."""
    shallow = repo.path / "shallow"
    return _ancestry(repo, shallow.read_bytes() if shallow.exists() else b"")


@lru_cache(maxsize=4)
def _ancestry(repo: Repo, _ends: bytes) -> Ancestry:
    return Ancestry(repo)
