"""A fix's tests, with their data and helpers, laid over an older tree."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from escapes.code.inline_tests import inline_test_lines
from escapes.code.paths import role
from escapes.environments.project import Project
from escapes.records.base import digest
from escapes.sandbox.files import scratch_folder
from escapes.workspace.machine import raise_if_machine_failed

_SYMLINK, _EXECUTABLE = "120000", "100755"


@dataclass(frozen=True)
class Overlay:
    files: Mapping[str, bytes] = field(default_factory=dict)
    finish: str = ""
    """A command for what writing files can't do: removing them, and making links and programs."""

    @property
    def key(self) -> str:
        return digest([self.finish, {path: digest(content) for path, content in self.files.items()}])


@dataclass(frozen=True)
class FixTests:
    pre_fix: Project
    fix: Project
    paths: Sequence[str]

    def over(self, older: Project) -> Overlay:
        """The files that the fix changed, as it left them."""
        return self._overlay(older, self.fix.read(*self.paths), self._removed_from(self.pre_fix))

    def merged_into(self, older: Project) -> Overlay:
        """Only the fix's own changes to them, without the tests of what came in between."""
        base, theirs, ours = (project.read(*self.paths) for project in (self.pre_fix, self.fix, older))
        for path in base.keys() & theirs.keys() & ours.keys():
            if role(path) == "test":
                theirs[path] = self._merge(ours[path], base[path], theirs[path])
        return self._overlay(older, theirs, self._removed_from(self.pre_fix))

    def whole_suite_over(self, older: Project) -> Overlay:
        """Every test file as of the fix, for the helpers and fixtures that came in between."""
        files = self.fix.files
        changed = [path for path in files if role(path) == "test" and older.files.get(path) != files[path]]
        return self._overlay(older, self.fix.read(*self.paths, *changed), self._removed_from(older))

    def _removed_from(self, older: Project) -> list[str]:
        return [path for path in older.files if path not in self.fix.files and role(path) == "test"]

    def _overlay(self, older: Project, contents: Mapping[str, bytes], removed: Sequence[str]) -> Overlay:
        files, steps = {}, [["rm", "-f", "--", path] for path in removed]
        for path, content in sorted(contents.items()):
            mode = self.fix.files[path].mode
            if role(path) != "test":
                # Its tests are inline, and the rest of it is the fix, which must stay behind.
                for old in older.read(path).values():
                    files[path] = _split(path, old)[0] + b"\n" + _split(path, content)[1]
            elif mode == _SYMLINK:
                steps.append(["mkdir", "-p", "--", path.rpartition("/")[0] or "."])
                steps.append(["ln", "-sfT", "--", os.fsdecode(content), path])
            else:
                files[path] = content
                steps += [["chmod", "+x", "--", path]] if mode == _EXECUTABLE else []
        return Overlay(files, "\n".join(map(shlex.join, steps)))

    def _merge(self, ours: bytes, base: bytes, theirs: bytes) -> bytes:
        with scratch_folder(self.fix.cache / "scratch") as folder:
            versions = {"ours": ours, "base": base, "theirs": theirs}
            for name, content in versions.items():
                (folder / name).write_bytes(content)
            done = subprocess.run(
                ["git", "merge-file", "-p", "--theirs", *versions], cwd=folder, capture_output=True
            )
        raise_if_machine_failed(done, folder)
        return theirs if done.returncode else done.stdout


def _split(path: str, content: bytes) -> tuple[bytes, bytes]:
    """A source file's own code, and its tests. One that is nested in the code can't be moved, so it stays."""
    test_lines = inline_test_lines(path, content)
    code: list[bytes] = []
    tests: list[bytes] = []
    for is_test, group in groupby(enumerate(content.split(b"\n"), 1), lambda pair: pair[0] in test_lines):
        lines = [line for _, line in group]
        (tests if is_test and not lines[0][:1].isspace() else code).extend(lines)
    return b"\n".join(code), b"\n".join(tests) + b"\n"
