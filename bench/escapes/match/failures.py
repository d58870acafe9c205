"""Reading a reproduction's output. This never earns credit: it only says when execution cannot tell."""

import re

_COULD_NOT_START = re.compile(
    r"command not found|ModuleNotFoundError|No module named|Cannot find (module|package)|can't open file"
    r"|^(Syntax|Indentation)Error|\[(build|setup) failed\]|could not compile|Ran 0 tests|no tests ran",
    re.M,
)
_FRAMES = re.compile(r'^\s+File ".*\n(    .*\n)*|^\s+at .*\n', re.M)
_VOLATILE = re.compile(
    r"/tmp/[^/\s]+|0x[0-9a-f]+|(?<=\w):\d+(:\d+)?|line \d+|\d+(\.\d+)? ?(ms|s|seconds)\b|duration_ms\W+[\d.]+"
)


def could_not_start(output: str) -> bool:
    return bool(_COULD_NOT_START.search(output))


def gist(output: str) -> str:
    """The output, less what differs between two showings of one failure."""
    return _VOLATILE.sub("", _FRAMES.sub("", output))
