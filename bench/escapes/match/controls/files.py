"""One changed source file, in the forms that the control trees need."""

import re
from dataclasses import dataclass
from functools import cached_property

from escapes.code.paths import language
from escapes.match.controls.incidentals import without_incidentals
from escapes.match.controls.stubs import stub
from escapes.match.controls.weaving import interpreter, weave

# Put before and after a file's text, these leave it fit to be parsed but not to be built or run.
_TRIPWIRES = {
    **dict.fromkeys(["JavaScript", "TypeScript"], ("throw 0;\n", "")),
    **dict.fromkeys(["C", "C++", "C#", "Objective-C"], ("", "#error\n")),
    "Go": ("", 'var _ int = ""\n'),
    "Java": ("", "class Tripwire extends Missing {}\n"),
    "Lua": ("error()\n", ""),
    "Perl": ("die;\n", ""),
    "Ruby": ("raise\n", ""),
    "Rust": ("", 'compile_error!("");\n'),
    "Shell": ("exit 1\n", ""),
}
# These do nothing, but alter a hash of the file even if it leaves out the comments.
_NOTHING = {
    **dict.fromkeys(["JavaScript", "TypeScript", "Java"], ";\n"),
    "Go": "var _ = 0\n",
    "Rust": "const _: () = ();\n",
}
_GO_TEST = re.compile(rb"^func (?=(?:Test(?!Main\()|Example|Benchmark|Fuzz))", re.M)


@dataclass(frozen=True)
class ChangedFile:
    """Side 0 is before the change and side 1 after it. None stands for no file."""

    path: str
    old: bytes | None
    new: bytes | None

    @cached_property
    def texts(self) -> tuple[str, str]:
        old, new = ((each or b"").decode("utf-8-sig", "surrogateescape") for each in (self.old, self.new))
        return old, without_incidentals(self.path, old, new) if old and new else new

    @property
    def is_incidental(self) -> bool:
        return self.old is not None and self.new is not None and self.texts[0] == self.texts[1]

    @property
    def is_python(self) -> bool:
        return self.path.endswith((".py", ".pyw")) or "python" in map(interpreter, self.texts)

    @property
    def builds_to_text(self) -> bool:
        return language(self.path) in ("JavaScript", "TypeScript")

    def without_go_tests(self) -> "ChangedFile":
        """It still compiles and keeps its helpers, but none of its tests is run."""
        return ChangedFile(
            self.path, *(each and _GO_TEST.sub(b"func _", each) for each in (self.old, self.new))
        )

    @property
    def stub(self) -> bytes:
        return _bytes(stub(self.path, *self.texts))

    def plain(self, side: int) -> bytes | None:
        return None if (self.old, self.new)[side] is None else _bytes(self.texts[side])

    def woven(self, side: int) -> bytes | None:
        """It acts as that side and, if it can hold comments, reads as both."""
        plain, name = self.plain(side), language(self.path) or ""
        if not self._woven:
            return plain + b"\n" if plain and self.path.endswith(".json") else plain
        if plain is None and name == "Go":  # which refuses a file of comments alone
            return _bytes(f"//go:build ignore\n\n{self._woven[side]}")
        return _bytes(self._woven[side] + _NOTHING.get(name, ""))

    def inert(self, side: int) -> bytes | None:
        """It reads as that side, but can't run. What can't be woven is taken for data, which never runs."""
        name, text = language(self.path), self.texts[side]
        if name in _TRIPWIRES and text:
            opening, closing = _TRIPWIRES[name]
            shebang = f"{text.splitlines()[0]}\n" if text.startswith("#!/") else ""
            return _bytes(f"{shebang}{opening}{text.removeprefix(shebang)}\n{closing}")
        return None if self._woven else self.plain(side)

    @cached_property
    def _woven(self) -> tuple[str, str] | None:
        return weave(self.path, *self.texts)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
