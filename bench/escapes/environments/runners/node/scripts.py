"""How a package's own scripts start a test framework."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

# The options without which tests may not load. The rest choose files, reporters and coverage.
_WITH_VALUE = {
    "mocha": "--require -r --timeout -t --ui -u --compilers --config --opts --file"
    " --loader --import --node-option -n",
    "jasmine": "--config --require --helper --loader",
    "jest": "--config -c --env --testTimeout --rootDir",
    "vitest": "--config -c --environment --root -r --dir",
    "ava": "--config --timeout",
    "tap": "--node-arg --timeout",
    "tape": "--require -r",
    "node": "--require -r --import --loader --experimental-loader --conditions -C",
}
FRAMEWORKS = tuple(name for name in _WITH_VALUE if name != "node")
_SWITCH = re.compile(r"--(experimental-(?!test-coverage)[\w-]+|expose[-_]gc|harmony\S*|globals|dom|ts)")
_ALIASES = {"_mocha": "mocha", "tsx": "node"}


@dataclass(frozen=True)
class Call:
    framework: str
    folder: str
    options: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    """Each as NAME=value."""


def calls(folder: str, scripts: Mapping[str, str]) -> Iterator[Call]:
    """Those of `test` first, then of the scripts named after it."""
    for name in sorted(scripts, key=lambda name: (name != "test", not name.startswith("test"))):
        for command in re.split(r"&&|\|\|?|;", scripts[name]):
            with suppress(ValueError):  # A quotation was cut in two.
                yield from _call(folder, shlex.split(command))


def _call(folder: str, words: list[str]) -> Iterator[Call]:
    programs = [re.sub(r"\.[cm]?js$", "", posixpath.basename(word)) for word in words]
    for index, program in enumerate(programs):
        framework = _ALIASES.get(program, program)
        is_script = words[max(index - 1, 0)] in ("run", "run-script")
        if is_script or not (framework in FRAMEWORKS or (framework == "node" and "--test" in words)):
            continue
        variables = [word for word in words[:index] if re.match(r"\w+=[^$]*$", word)]
        options = _kept(framework, words[index + 1 :]) + (["--import", "tsx"] if program == "tsx" else [])
        if "node" in programs[:index] and (for_node := _kept("node", words[programs.index("node") : index])):
            variables.append(f"NODE_OPTIONS={' '.join(for_node)}")
        yield Call(framework, folder, tuple(options), tuple(variables))
        return


def _kept(framework: str, words: list[str]) -> list[str]:
    kept, valued = [], _WITH_VALUE[framework].split()
    for index, word in enumerate(words):
        if word in valued:
            kept += words[index : index + 2]
        elif word.partition("=")[0] in valued or _SWITCH.fullmatch(word):
            kept.append(word)
    return kept
