"""The located rung: a finding points into a (file, symbol) that a fix changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from escapes.code.paths import language, role
from escapes.code.symbols import symbols, unqualified
from escapes.git.repo import Repo
from escapes.records.entry import Entry
from escapes.records.findings import Location

# No symbol stands for what lies outside all symbols, which is the whole of a file that we can't parse.
Place = tuple[str, str | None]
_BATCH = 500


class Locator:
    """The places of some entries, as they were at the scanned commit."""

    def __init__(self, repo: Repo, commit: str, entries: Sequence[Entry]) -> None:
        self._repo, self._commit = repo, commit
        self._blobs = {file.path: file.blob for file in repo.files(commit)}
        self._places = {entry.id: self._places_of(entry) for entry in entries}
        self._entries: dict[Place, list[str]] = defaultdict(list)
        for entry_id, places in self._places.items():
            for place in places:
                self._entries[place].append(entry_id)
        paths = {path for path, _ in self._entries}
        contents = repo.blobs([self._blobs[path] for path in paths])
        self._owners = {path: _owners(path, contents.get(self._blobs[path], b"")) for path in paths}

    def entries_at(self, location: Location | None) -> list[str]:
        """A file alone is no place. Where both are given, the line counts and the symbol does not."""
        if not location or not (owners := self._owners.get(location.path)):
            return []
        if location.line is None and location.symbol:
            return self._entries.get((location.path, unqualified(location.symbol)), [])
        if location.line is not None and 0 < location.line <= len(owners):
            return self._entries.get((location.path, owners[location.line - 1]), [])
        return []

    def by_chance(self, findings: int) -> dict[str, float]:
        """For each entry, the chance that one of so many findings on random source lines locates it."""
        if not findings:
            return dict.fromkeys(self._places, 0.0)
        sizes = Counter((path, owner) for path, owners in self._owners.items() for owner in owners)
        return {
            entry_id: 1 - (1 - sum(sizes[place] for place in places) / self._source_lines) ** findings
            for entry_id, places in self._places.items()
        }

    @cached_property
    def _source_lines(self) -> int:
        blobs = [
            blob
            for path, blob in self._blobs.items()
            if path in self._owners or (role(path) == "source" and language(path))
        ]
        total = 0
        for start in range(0, len(blobs), _BATCH):
            contents = self._repo.blobs(batch := blobs[start : start + _BATCH])
            total += sum(len(contents.get(blob, b"").splitlines()) for blob in batch)
        return total or 1

    def _places_of(self, entry: Entry) -> set[Place]:
        moved = any(site.path not in self._blobs for site in entry.sites)
        renames = _renames(self._repo, entry.pre_fix_sha, self._commit) if moved else {}
        places = set()
        for site in entry.sites:
            paths = (site.path, site.snapshot_path, renames.get(site.path))
            if path := next((path for path in paths if path in self._blobs), None):
                places.add((path, unqualified(site.symbol) if site.symbol else None))
        return places


def _owners(path: str, content: bytes) -> list[str | None]:
    """The innermost symbol of each line."""
    owners: list[str | None] = [None] * len(content.splitlines())
    for symbol in symbols(path, content):
        lines = slice(symbol.first_line - 1, symbol.last_line)
        owners[lines] = [unqualified(symbol.name)] * len(owners[lines])
    return owners


def _renames(repo: Repo, before: str, after: str) -> dict[str, str]:
    fields = repo.text("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", before, after)
    parts = fields.split("\0")
    return dict(zip(parts[1::3], parts[2::3], strict=True))
