"""What a commit needs to run and to be tested, from wherever it says so."""

import configparser
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.parser import HeaderParser
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from escapes.code.paths import role
from escapes.environments.ecosystems.python.inside.source import Source, canonical, toml
from escapes.environments.project import Project

# A list for development also holds linters and the like, so it is used only where there is none for tests.
_PURPOSES = (r"(?:unit-?)?test(?:s|ing)?", r"dev(?:el(?:op(?:ment)?)?)?")
_FILE = r"(?:requirements[-_/.](?:requirements[-_])?{0}|{0}[-_/]requirements)\.txt"
_EXTRA = re.compile(r"""extra\s*==\s*["']([^"']*)["']""")
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_CHORES = re.compile(
    r"(?i)(?:flake8|types|sphinx|sphinxcontrib|mkdocs|tox)(?:[-_.].*)?|.*[-_]stubs|mypy|pyright|black|isort|ruff"
    r"|pylint|pydocstyle|doc8|yamllint|pre[-_]commit|nox|twine"
)
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")


@dataclass(frozen=True)
class Needs:
    name: str
    """The product's own, which must never be installed. Empty if it has none."""
    running: list[str]
    testing: list[str]
    pins: list[str]


def needs(project: Project, folder: str, source: Source, metadata: str) -> Needs:
    fields = HeaderParser().parsestr(metadata)
    name, declared = canonical(fields.get("Name", "")), fields.get_all("Requires-Dist", [])
    files = _Files(project, folder)
    running = _with_extras(declared, set())
    if not running:
        running = files.lines("requirements.txt") + list(toml(files.text("Pipfile")).get("packages", ()))
    testing = list(files.tox(name))
    for purpose in _PURPOSES:
        extras = [extra for extra in fields.get_all("Provides-Extra", []) if re.fullmatch(purpose, extra)]
        testing += [f"{name}[{extra}]" for extra in extras]
        testing += _groups(source.pyproject, purpose) + files.matching(_FILE.format(purpose))
        if any(line.lower().startswith(("pytest", f"{name}[")) for line in testing):
            break
    testing += toml(files.text("Pipfile")).get("dev-packages", ())
    running, testing = (_expanded(lines, name, declared) for lines in (running, testing))
    return Needs(name, running, _without_chores(set(testing) - set(running), project), files.pins(name))


def _without_chores(lines: set[str], project: Project) -> list[str]:
    """Linters, type checkers and the like are slow to install, and stay only if some test names them."""
    chores = {line: name for line in lines if _CHORES.fullmatch(name := Requirement(line).name.lower())}
    tests = [path for path in project.files if chores and path.endswith(".py") and role(path) == "test"]
    text = b"\n".join(project.read(*tests).values()).decode(errors="replace")
    used = set(re.findall(r"""(?:^\s*(?:import|from) |["'])([\w-]+)""", text, re.MULTILINE))
    return sorted(line for line in lines if line not in chores or chores[line] in used)


def build_requirements(source: Source) -> list[str]:
    listed = re.findall(r"setup_requires\s*=\s*\[(.*?)\]", source.texts["setup.py"], re.DOTALL)
    legacy = re.findall(r"""["']([^"']+)["']""", " ".join(listed))
    legacy += _ini(source.texts["setup.cfg"]).get("options", "setup_requires", fallback="").splitlines()
    lines = [*source.build_system.get("requires", ()), *legacy, "setuptools", "wheel"]
    return sorted({str(requirement) for requirement in _parsed(lines)})


def _parsed(lines: Iterable[str]) -> Iterator[Requirement]:
    """Options and paths are dropped, and what an address names is taken from the index."""
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(re.split(r"(?:^|\s)(?:#|--hash)", line)[0].strip(" \t\\"))
            requirement.url = None
            yield requirement


def _with_extras(declared: list[str], extras: set[str]) -> list[str]:
    """Those that one of these extras adds, or with none, those that are always needed."""
    always, never = 'os_name != ""', 'os_name == ""'
    return [
        _EXTRA.sub(lambda found: always if canonical(found[1]) in extras else never, line)
        for line in declared
        if (named := set(map(canonical, _EXTRA.findall(line)))) & extras or not (named or extras)
    ]


def _expanded(lines: list[str], name: str, declared: list[str]) -> list[str]:
    """With each mention of the product replaced by what its extras add."""
    found, seen, waiting = set(), set[str](), list(_parsed(lines))
    while waiting:
        requirement = waiting.pop()
        if canonical(requirement.name) != name:
            found.add(str(requirement))
        elif extras := set(map(canonical, requirement.extras)) - seen:
            seen |= extras
            waiting += _parsed(_with_extras(declared, extras))
    return sorted(found)


def _groups(pyproject: dict[str, Any], purpose: str) -> list[str]:
    tool, standard = pyproject.get("tool", {}), pyproject.get("dependency-groups", {})
    poetry = tool.get("poetry", {})
    groups = [
        *standard.items(),
        *((name, group.get("dependencies", ())) for name, group in poetry.get("group", {}).items()),
        *((name, env.get("dependencies", ())) for name, env in tool.get("hatch", {}).get("envs", {}).items()),
        *tool.get("pdm", {}).get("dev-dependencies", {}).items(),
        ("dev", poetry.get("dev-dependencies", ())),
        ("dev", tool.get("uv", {}).get("dev-dependencies", ())),
    ]
    items = [item for name, group in groups if re.fullmatch(purpose, name) for item in group]
    tox = tool.get("tox", {}).get("env_run_base", {})
    items += [{"include-group": name} for name in tox.get("dependency_groups", ())]
    included = set()
    for item in items:  # which grows as groups include others
        if isinstance(item, dict) and (name := item.get("include-group")) not in included:
            included.add(name)
            items.extend(standard.get(name, ()))
    return [item for item in items if isinstance(item, str)]


def _ini(text: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
    return parser


@dataclass(frozen=True)
class _Files:
    project: Project
    folder: str

    def text(self, path: str) -> str:
        return self.project.text(posixpath.normpath(posixpath.join(self.folder, path)))

    def lines(self, path: str, within: tuple[str, ...] = ()) -> list[str]:
        if path in within or len(within) > 5:
            return []
        return self._followed(self.text(path), posixpath.dirname(path), (*within, path))

    def matching(self, pattern: str) -> list[str]:
        paths = (path.removeprefix(f"{self.folder}/") for path in self.project.files if path.endswith(".txt"))
        return [line for path in paths if re.fullmatch(pattern, path) for line in self.lines(path)]

    def tox(self, name: str) -> Iterator[str]:
        """The default test environment's, without the lines that apply only to some of its variants."""
        tox = _ini(self.text("tox.ini").replace("{toxinidir}/", ""))
        yield from self._followed(tox.get("testenv", "deps", fallback=""), "", ())
        for extra in re.split(r"[\n,]", tox.get("testenv", "extras", fallback="")):
            if name and extra.strip():
                yield f"{name}[{extra.strip()}]"

    def pins(self, name: str) -> list[str]:
        """A lock file's versions, but for packages that it holds in several, one for each platform."""
        lock = next(filter(None, map(toml, map(self.text, _LOCKS))), dict[str, Any]())
        packages = [each for each in lock.get("package", lock.get("packages", ())) if "version" in each]
        counts = Counter(package["name"] for package in packages)
        return [
            f"{package['name']}=={package['version']}"
            for package in packages
            if counts[package["name"]] == 1 and canonical(package["name"]) != name
        ]

    def _followed(self, text: str, folder: str, within: tuple[str, ...]) -> list[str]:
        lines = []
        for line in map(str.strip, text.splitlines()):
            include = _INCLUDE.match(line)
            lines += self.lines(posixpath.join(folder, include[1]), within) if include else [line]
        return lines
