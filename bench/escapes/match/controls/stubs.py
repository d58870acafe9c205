"""A Python file that reads the same whichever code it runs, since that code lies outside the checkout."""

from collections.abc import Mapping
from pathlib import Path

from escapes.match.tree import HIDDEN
from escapes.sandbox.sandbox import CHECKOUT

_LOADER = ".loader"
# A build has no hidden files, so there the stub acts as the old text.
_STUB = """\
{shebang}
{padding}__old = '''
{old}
'''
if __import__("os").path.exists({loader!r}):
    with open({loader!r}) as __loader:
        exec(__loader.read() + {call!r}, {{"namespace": globals()}})
else:
    exec(__old)
"""


def stub(path: str, old: str, new: str) -> str:
    """It quotes the old text, for whatever reads that in passing, below any line that a function is on."""
    return _STUB.format(
        shebang=new.partition("\n")[0] if new.startswith("#!") else "",
        padding="pass\n" * max(old.count("\n"), new.count("\n")),
        old=old.replace("\\", "\\\\").replace("'''", r"\'\'\'").encode(errors="replace").decode(),
        loader=f"{HIDDEN}/{_LOADER}",
        call=f"load({f'{HIDDEN}/{path}'!r}, {f'{CHECKOUT}/{path}'!r}, namespace)",
    )


def hidden_files(modules: Mapping[str, bytes]) -> dict[str, bytes]:
    """What stubs need, to act as these modules. Any other stub acts as a missing module."""
    # Each moves down a line, so that the line of a function tells nothing either.
    moved = {path: b"\n" + content for path, content in modules.items()}
    return {_LOADER: Path(__file__).with_name("loader.py").read_bytes(), **moved}
