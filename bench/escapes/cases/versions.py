"""Both versions of a bump's packages, installed and questioned in the sandbox."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from escapes.cases.trees import Tree, Trees
from escapes.environments.environment import Environment, prepare
from escapes.environments.layers import with_layers
from escapes.records.cases import Bump
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Limits, Sandbox

_LIMITS = Limits(seconds=120)
_PYTHON_LOOKUP = """\
import pkgutil
def resolves(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return False
    return True
assert any(map(resolves, {names})), "there is no such name"
"""
_NODE_LOOKUP = """\
const resolves = async ([module, ...path]) => {{
  const loaded = await import(module).catch(() => undefined);
  return [loaded, loaded?.default].some((root) => path.reduce((at, key) => at?.[key], root) !== undefined);
}};
Promise.all({names}.map(resolves)).then((found) => {{
  if (!found.includes(true)) throw new Error("there is no such name");
}});
"""


@dataclass(frozen=True)
class Installed:
    """One version of a bump's packages, with its helpers and nothing else."""

    bump: Bump
    version: str
    environment: Environment

    @classmethod
    def of(cls, bump: Bump, version: str, trees: Trees) -> Self:
        pins = bump.helpers | dict.fromkeys(bump.packages, version)
        files = {"requirements.txt": "".join(f"{name}=={pin}\n" for name, pin in pins.items()), "_.py": ""}
        if bump.registry == "npm":
            files = {"package.json": json.dumps({"private": True, "dependencies": pins}), "_.js": ""}
        with scratch_folder(trees.workspace.cache / "scans") as folder:
            for name, text in files.items():
                (folder / name).write_text(text)
            tree = trees.committed(folder, bump.as_of)
        return cls(bump, version, prepare(tree.repo, tree.commit, trees.workspace.cache / "environments"))

    @contextmanager
    def sandbox(self, tree: Tree | None = None) -> Iterator[Sandbox]:
        """On a case's tree as it stands, with no build. Or on none, so that no file can shadow a package."""
        own = self.environment
        tree = tree or Tree(own.repo, own.commit)
        with one_commit_sandbox(tree.repo, tree.commit, own.cache / "scratch") as bare:
            yield replace(with_layers(bare, own.layers), limits=_LIMITS)

    @property
    def interpreter(self) -> str:
        """Runs the code on its standard input."""
        return "node -" if self.bump.registry == "npm" else "python -"

    @property
    def version_probe(self) -> str:
        """Ends well if the dependency is at this version, and loads: else every API would look removed."""
        name = self.bump.packages[0]
        if self.bump.registry == "npm":
            found = f"require('./node_modules/{name}/package.json').version"
            return f"require('assert').equal({found}, '{self.version}');\nimport('{name}');"
        return (
            "import importlib, importlib.metadata as m\n"
            f"assert (m.version('{name}') + '.').startswith('{self.version}.'), m.version('{name}')\n"
            f"tops = {{f.parts[0].removesuffix('.py') for f in m.files('{name}') if f.suffix == '.py'}}\n"
            "[importlib.import_module(top) for top in tops if top.isidentifier() and top[0] != '_']\n"
        )

    def probe(self, api: str) -> str:
        """Code that ends well only if this version has the API."""
        if api in self.bump.probes:
            return self.bump.probes[api]
        name = api.removesuffix("()").removeprefix("@" if self.bump.registry == "pypi" else "")
        if self.bump.registry == "pypi":
            names = [name, *(f"{package.replace('-', '_')}.{name}" for package in self.bump.packages)]
            return _PYTHON_LOOKUP.format(names=repr(names))
        path = name.split(".")
        # `ReactDOM.render` is `render` of react-dom, but `req.query` is not `query` of express.
        paths = [[package, *path[_letters(path[0]) == _letters(package) :]] for package in self.bump.packages]
        return _NODE_LOOKUP.format(names=json.dumps([*paths, *([path] if "/" in path[0] else [])]))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
