"""What a project's build files say, without running them."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_COMPILES = re.compile(
    r"ext[_-]modules|\bExtension\(|cythonize|mypyc|maturin|meson|scikit.build|cffi_modules|setuptools.rust"
)


def toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass(frozen=True)
class Source:
    texts: dict[str, str]
    """Of each of the build files; empty if it is absent."""

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return toml(self.texts["pyproject.toml"])

    @property
    def project(self) -> dict[str, Any]:
        return dict(self.pyproject.get("project", {}))

    @property
    def build_system(self) -> dict[str, Any]:
        return dict(self.pyproject.get("build-system", {}))

    @property
    def is_package(self) -> bool:
        return bool(self.project or self.build_system or self.texts["setup.py"])

    @property
    def is_static(self) -> bool:
        """Its metadata is all written out."""
        return "name" in self.project and not set(self.project.get("dynamic", ())) - {"readme", "description"}

    @property
    def may_compile(self) -> bool:
        return any(_COMPILES.search(text) for text in self.texts.values())

    def metadata(self) -> str:
        """As much of a METADATA file as `[project]` gives."""
        project = self.project
        fields = [("Metadata-Version", "2.1"), ("Name", project.get("name"))]
        fields += [("Version", project.get("version", "0")), ("Summary", project.get("description"))]
        fields += [("Requires-Dist", line) for line in project.get("dependencies", ())]
        for extra, lines in project.get("optional-dependencies", {}).items():
            fields.append(("Provides-Extra", extra))
            for requirement, _, marker in (line.partition(";") for line in lines):
                condition = f"({marker.strip()}) and " if marker else ""
                fields.append(("Requires-Dist", f'{requirement.strip()} ; {condition}extra == "{extra}"'))
        return "".join(f"{name}: {' '.join(str(value).split())}\n" for name, value in fields if value)

    def entry_points(self) -> str:
        groups = {"console_scripts": self.project.get("scripts", {}), **self.project.get("entry-points", {})}
        groups["gui_scripts"] = self.project.get("gui-scripts", {})
        return "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in groups.items()
        )
