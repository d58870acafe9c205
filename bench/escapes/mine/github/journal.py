"""GitHub's answers, kept a page at a time, so that a kill loses one request and a repeat asks for little."""

import shutil
from pathlib import Path

from escapes.errors import InputError
from escapes.mine.github.replies import Node
from escapes.records.base import Instant, Record, Stored
from escapes.workspace.files import read_record, write_record


class Progress(Record):
    whole_until: Instant | None = None
    """Every change up to this time, by GitHub's clock, is held."""
    is_repeat: bool = False
    began_at: Instant | None = None
    """The latest change when the pass under way began."""
    cursor: str | None = None
    partial: bool = False
    """The pass was refused something, so the next one must cover the same ground."""
    withheld: int = 0


class _Page(Stored):
    nodes: list[Node]
    progress: Progress


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = sorted(folder.glob("[0-9]*.json"))
        try:
            pages = [read_record(file, _Page) for file in self._files]
        except InputError:
            shutil.rmtree(folder)  # It is only a cache.
            self._files, pages = [], []
        self.nodes: dict[int, Node] = {node["number"]: node for page in pages for node in page.nodes}
        self.progress = pages[-1].progress if pages else Progress()

    def add(self, nodes: list[Node], progress: Progress | None = None) -> None:
        self.progress = progress or self.progress
        self.nodes |= {node["number"]: node for node in nodes}
        file = self._folder / f"{int(self._files[-1].stem) + 1 if self._files else 1:09}.json"
        write_record(file, _Page(nodes=nodes, progress=self.progress))
        self._files.append(file)

    def compact(self) -> None:
        """A later page overrides an earlier one, so a kill between these steps changes nothing."""
        if len(self._files) > 20:
            self.add(list(self.nodes.values()))
            while len(self._files) > 1:
                self._files.pop(0).unlink()
