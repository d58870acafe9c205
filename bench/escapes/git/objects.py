"""Files of many commits, read one at a time through git processes that stay open."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from subprocess import CompletedProcess, Popen
from typing import NoReturn

from escapes.git.repo import GitError, Repo
from escapes.workspace.machine import raise_if_machine_failed


class Objects:
    def __init__(self, repo: Repo, headers: Popen[bytes], contents: Popen[bytes]) -> None:
        self._repo, self._headers, self._contents = repo, headers, contents
        # A search goes over the same few versions several times.
        self.blob = cache(self._blob)
        self.content = lru_cache(maxsize=32)(self._content)

    def _blob(self, commit: str, path: str) -> str | None:
        """The SHA of a file's content, unless the commit has no such file or this clone lacks it."""
        name = f"{commit}:{path}"
        if "\n" in path:  # It would be read as two questions.
            name = next((file.blob for file in self._repo.files(commit) if file.path == path), commit)
        header = _ask(self._headers, name)
        return header[0].decode() if header and header[1] == b"blob" else None

    def _content(self, blob: str | None) -> bytes:
        if not blob or not (header := _ask(self._contents, blob)):
            return b""
        assert self._contents.stdout
        if len(content := self._contents.stdout.read(int(header[2]) + 1)) <= int(header[2]):
            _stopped(self._contents, blob)
        return content[:-1]


def _ask(git: Popen[bytes], name: str) -> list[bytes] | None:
    assert git.stdin and git.stdout
    git.stdin.write(os.fsencode(name) + b"\n")
    git.stdin.flush()
    if not (header := git.stdout.readline()):
        _stopped(git, name)
    return None if header.endswith(b" missing\n") else header.split()


def _stopped(git: Popen[bytes], name: str) -> NoReturn:
    raise_if_machine_failed(CompletedProcess(git.args, git.wait(), b"", b""), Path())
    raise GitError(f"git cat-file stopped while reading {name}.")


@contextmanager
def open_objects(repo: Repo) -> Iterator[Objects]:
    # One process with `--batch-command` would do, but that needs a newer git than some systems ship.
    with repo.start("cat-file", "--batch-check") as headers, repo.start("cat-file", "--batch") as contents:
        yield Objects(repo, headers, contents)
