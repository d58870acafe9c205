"""The product's files, likeliest to matter first, in pieces. It looks at nothing but the scanned commit."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from escapes.arms.arm import Scan
from escapes.code.paths import language, role

_PIECE_CHARACTERS = 6000
_LONGEST_LINE = 500
_LARGEST_FILE = 2_000_000
_SYMBOLIC_LINK = "120000"
_WORD = re.compile(r"[A-Za-z_]\w+")
_DECISION = re.compile(r"\b(?:if|elif|else|for|while|case|match|catch|except|unless)\b|&&|\|\|")
_GENERATED = re.compile(r"@generated|do not edit|auto-?generated", re.IGNORECASE)
# Such a file goes by the name of its folder.
_ENTRY_POINTS = {"__init__", "index", "mod"}


@dataclass(frozen=True)
class Piece:
    path: str
    line: int
    text: str
    """With the number of each line."""

    @property
    def name(self) -> str:
        return f"{self.path}:{self.line}".encode(errors="backslashreplace").decode()


def ranked_pieces(scan: Scan) -> list[Piece]:
    changed = scan.change.paths() if scan.change else set()
    texts = _texts(scan)
    words = {path: set(_WORD.findall(text)) for path, text in texts.items()}
    mentions = Counter(word for each in words.values() for word in each)
    dependency = scan.target.fields.get("dependency")
    changed_names = set(map(_name, changed))
    concerned = [path for path in texts if path in changed or changed_names & words[path]]

    def rank(path: str) -> tuple[bool, bool, float, str]:
        """Logic that much else depends on, unless the task itself points somewhere."""
        text, name = texts[path], _name(path)
        decisions = len(_DECISION.findall(text)) / math.sqrt(len(text))
        users = mentions[name] - (name in words[path])
        is_subject = path in changed or bool(dependency and dependency in text)
        return not is_subject, not language(path), -decisions * math.log(2 + users), path

    return [piece for path in sorted(concerned or texts, key=rank) for piece in _pieces(path, texts[path])]


def _texts(scan: Scan) -> dict[str, str]:
    """A dependency's bump breaks tests and examples too."""
    files = [
        file
        for file in scan.repo.files(scan.commit)
        if file.mode != _SYMBOLIC_LINK
        and (role(file.path) == "source" or (scan.key.mode == "case" and language(file.path)))
    ]
    blobs = scan.repo.blobs([file.blob for file in files])
    contents = {file.path: blobs.get(file.blob, b"") for file in files}
    texts = {
        path: content.decode(errors="replace")
        for path, content in contents.items()
        if content.strip() and len(content) <= _LARGEST_FILE and b"\0" not in content
    }
    return {path: text for path, text in texts.items() if not _is_generated(text)}


def _is_generated(text: str) -> bool:
    return bool(_GENERATED.search(text, 0, 500)) or len(text) > _LONGEST_LINE * (text.count("\n") + 1)


def _name(path: str) -> str:
    place = PurePosixPath(path)
    return (place.parent.name if place.stem in _ENTRY_POINTS else place.stem).replace("-", "_")


def _pieces(path: str, text: str) -> Iterator[Piece]:
    first, shown = 1, ""
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        if len(shown) >= _PIECE_CHARACTERS:
            yield Piece(path, first, shown)
            first, shown = number, ""
        shown += f"{number} {line[:_LONGEST_LINE].rstrip()}\n"
    yield Piece(path, first, shown)
