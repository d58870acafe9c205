"""The baseline for labelled cases: every source file that holds a name from the notes, as a whole word."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from escapes.arms.arm import Answer, Scan
from escapes.arms.reading.reader import Reading
from escapes.code.paths import language
from escapes.errors import InputError
from escapes.records.arm_settings import ArmSettings
from escapes.records.cases import bare_symbol, whole_word
from escapes.records.findings import Finding, Location
from escapes.records.run import Identity, Mode
from escapes.workspace.layout import Workspace

_RULE = "code spans, as whole words in source files"
_FILES_AT_ONCE = 500


class GrepArm:
    unlimited = True
    spends = "never"

    def identity(self, mode: Mode) -> Identity:
        if mode != "case":
            raise InputError(
                "grep searches for what a bump's notes name, so it needs cases: give --cases DIR"
            )
        return {"arm": {"rule": _RULE}}

    def scan(self, scan: Scan) -> Answer:
        names = named_in(scan.target.fields["notes"])
        findings = [
            Finding(
                id=f"{path}:{name}",
                title=f"{name} in {path}",
                failure=f"The release notes name {name}, and so does this file.",
                location=Location(path=path, line=line, symbol=name),
            )
            for path, text in (_sources(scan) if names else ())
            for name, line in _first_lines(names, text)
        ]
        return Answer("finished", Reading(findings), transcript=f"Searched for: {' '.join(names)}\n")


def load(workspace: Workspace, settings: ArmSettings) -> GrepArm:
    return GrepArm()


def named_in(notes: str) -> list[str]:
    """What each code span names. Text matching can't tell what the notes say of it."""
    parts = (child for token in MarkdownIt().parse(notes) for child in token.children or [])
    return sorted({bare_symbol(part.content) for part in parts if part.type == "code_inline"} - {""})


def _sources(scan: Scan) -> Iterator[tuple[str, str]]:
    files = [file for file in scan.repo.files(scan.commit) if language(file.path)]
    for start in range(0, len(files), _FILES_AT_ONCE):
        batch = files[start : start + _FILES_AT_ONCE]
        contents = scan.repo.blobs([file.blob for file in batch])
        yield from ((file.path, contents.get(file.blob, b"").decode(errors="replace")) for file in batch)


def _first_lines(names: list[str], text: str) -> Iterator[tuple[str, int]]:
    for name in names:
        if name in text and (found := re.search(whole_word(name), text)):
            yield name, text.count("\n", 0, found.start()) + 1
