"""The file that a command arm writes its findings to, and may rewrite as it goes."""

import json
import threading
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path

from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import MOST_BYTES, Reading, read_findings
from escapes.sandbox.files import UnsafeFile, read_file
from escapes.sandbox.sandbox import Mount

_FOLDER, _NAME = "/run/escapes/answer", "findings.json"
_SECONDS_BETWEEN_LOOKS = 0.25


class FindingsFile:
    """An arm may be ended between emptying the file and filling it, so the last whole version is kept."""

    path_inside = f"{_FOLDER}/{_NAME}"

    def __init__(self, folder: Path) -> None:
        self.mount = Mount(folder, _FOLDER, writable=True)
        self._last_whole = ""

    @contextmanager
    def watched(self) -> Iterator[None]:
        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(done,))
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def read(self, files: Set[str], *, unlimited: bool, cut_off: bool) -> Reading:
        text = self._text()
        readings = []
        for version in dict.fromkeys([text, self._last_whole] if cut_off and not _is_whole(text) else []):
            with suppress(Unreadable):
                readings.append(read_findings(version, files, unlimited=unlimited))
        if readings:
            return max(readings, key=lambda reading: len(reading.findings))
        if not text.strip():
            raise Unreadable("nothing was written there")
        return read_findings(text, files, unlimited=unlimited)

    def _text(self) -> str:
        try:
            content = read_file(self.mount.source, _NAME, MOST_BYTES)
        except UnsafeFile as error:
            raise Unreadable(str(error)) from None
        return (content or b"").decode("utf-8-sig", errors="replace")

    def _watch(self, done: threading.Event) -> None:
        seen = None
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(OSError, Unreadable):
                status = (self.mount.source / _NAME).lstat()
                if seen != (seen := (status.st_ctime_ns, status.st_size)) and _is_whole(text := self._text()):
                    self._last_whole = text


def _is_whole(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
