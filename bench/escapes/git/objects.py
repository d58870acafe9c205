"""Files of many commits, read one at a time through a single git process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from escapes.git.repo import GitError, Repo


class Objects:
    def __init__(self, questions: IO[bytes], answers: IO[bytes]) -> None:
        self._questions, self._answers = questions, answers

    def blob(self, commit: str, path: str) -> str | None:
        """The SHA of a file's content, unless the commit has no such file or this clone lacks it."""
        name = os.fsencode(f"{commit}:{path}")
        header = self._ask(b"info", name)
        return header[0].decode() if header and header[1] == b"blob" else None

    def content(self, blob: str | None) -> bytes:
        header = self._ask(b"contents", blob.encode()) if blob else None
        if not header:
            return b""
        content = self._answers.read(int(header[2]))
        self._answers.read(1)
        return content

    def _ask(self, command: bytes, name: bytes) -> list[bytes] | None:
        if b"\n" in name:  # It would be read as two questions.
            return None
        self._questions.write(b"%b %b\n" % (command, name))
        self._questions.flush()
        header = self._answers.readline()
        if not header:
            raise GitError(f"git cat-file stopped while reading {os.fsdecode(name)}.")
        return None if header.endswith(b" missing\n") else header.split()


@contextmanager
def open_objects(repo: Repo) -> Iterator[Objects]:
    with repo.start("cat-file", "--batch-command") as process:
        assert process.stdin and process.stdout
        yield Objects(process.stdin, process.stdout)
