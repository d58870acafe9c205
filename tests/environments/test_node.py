import json
import shutil
from pathlib import Path

import pytest

from escapes.environments.environment import prepare
from support.history import History
from support.npm_registry import TOKEN, NpmRegistry
from support.proofs import output
from support.python_index import running

VERSION = "node -p 'require(\"library\")'"
ELSEWHERE = "https://registry.invalid/library/-/library-1.0.0.tgz"


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with running(NpmRegistry()) as registry:
        registry.oldest = registry.release("library", "1.0.0", "2024-01-01")
        registry.release("library", "1.1.0", "2025-03-10")
        registry.release("library", "1.2.0", "2025-09-01")
        (tmp_path / "npmrc").write_text(registry.npmrc)
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_USERCONFIG"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
        yield registry


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


@pytest.fixture
def prepared(history, tmp_path):
    return lambda commit, **options: prepare(history.repo, commit, tmp_path / "cache", **options)


def widget(dependencies=None, says="one", **fields):
    manifest = {"name": "widget", "version": "0.5.0", "dependencies": dependencies or {}, **fields}
    return {"package.json": json.dumps(manifest), "index.js": f"module.exports = {says!r}"}


def publish(registry, program):
    """Our own copy of a package manager."""
    folder = Path(shutil.which(program)).resolve().parent.parent
    manifest = json.loads((folder / "package.json").read_text())
    paths = [path for name in ("bin/*", "lib/*", "dist/*.*js") for path in folder.glob(name)]
    files = {str(path.relative_to(folder)): path.read_text() for path in paths if path.is_file()}
    registry.release(program, manifest["version"], "2026-01-01", files, bin=manifest["bin"])


def test_dependencies_are_those_of_the_commits_date_less_what_no_registry_has(registry, history, prepared):
    old = history.commit(widget({"library": "^1", "tool": "github:acme/tool"}), at="2025-03-15")
    eager = history.commit(widget({"library": "^1.1"}), at="2025-03-15")
    assert output(prepared(old), VERSION) == "1.0.0"
    assert output(prepared(eager), VERSION) == "1.1.0"


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
def test_a_lock_file_decides_the_versions(registry, history, prepared, manager):
    locked = {"version": "1.0.0", "resolved": ELSEWHERE, "integrity": registry.oldest}
    locks = {
        "npm": {"package-lock.json": json.dumps({"lockfileVersion": 1, "dependencies": {"library": locked}})},
        "yarn": {"yarn.lock": f'library@^1:\n  version "1.0.0"\n  resolved "{ELSEWHERE}"\n'},
        "pnpm": {
            "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"
            "importers: {.: {dependencies: {library: {specifier: ^1, version: 1.0.0}}}}\n"
            f"packages: {{library@1.0.0: {{resolution: {{integrity: {registry.oldest}}}}}}}\n"
            "snapshots: {library@1.0.0: {}}\n"
        },
    }
    if manager != "npm":
        publish(registry, manager)
    files = widget({"library": "^1"}, scripts={"show": VERSION}, packageManager=f"{manager}@1.0.0")
    environment = prepared(history.commit(files | locks[manager], at="2025-12-01"))
    assert "locked" in environment.layers[0].recipe.install
    assert output(environment, f"{manager} --silent run show 2>/dev/null") == "1.0.0"


def test_commits_share_an_installation_with_no_release_of_the_product(registry, history, prepared):
    registry.release("widget", "9.0.0", "2024-01-01")
    made = {"postinstall": "echo \"module.exports = require('widget')\" > made.js"}
    registry.release("plugin", "1.0.0", "2024-01-01", dependencies={"widget": "9"}, scripts=made)
    registry.release("greedy", "1.0.0", "2024-01-01", scripts={"install": "exit 1"})
    needs = {"greedy": "1", "plugin": "1"}
    first = history.commit(widget(needs, scripts={"prepare": "exit 1"}))
    later = history.commit(widget(needs, "a later secret", version="0.6.0"), at="2025-01-20")
    newer, environment = prepared(later), prepared(first)
    assert newer.key == environment.key
    look = f"grep -rlE 'later secret|{TOKEN}' /deps .; touch node_modules/.cache/it; git status --short"
    assert output(environment, f"node -p 'require(\"plugin/made\")'; {look}") == "one"


def test_a_workspaces_packages_are_built_from_each_commit(registry, history, prepared):
    core = {"name": "core", "version": "1.0.0", "main": "dist/a.js", "dependencies": {"library": "1.0.0"}}
    files = widget(workspaces=["packages/*"]) | {
        "packages/core/package.json": json.dumps(core | {"scripts": {"build": "cp -r src dist"}}),
        "packages/core/src/a.js": "module.exports = 'old ' + require('library')",
    }
    old = history.commit(files)
    environment = prepared(history.commit({"packages/core/src/a.js": "module.exports = 'new'"}))
    assert output(environment, "node -p 'require(\"core\")'") == "new"
    assert output(environment, "node -p 'require(\"core\")'", old) == "old 1.0.0"


def test_a_product_with_no_dependencies_needs_no_registry_until_a_reproduction_does(
    registry, history, prepared
):
    environment = prepared(history.commit(widget(), at="2025-06-01"))
    assert output(environment, "cd /tmp && node -p 'require(\"widget\")'") == "one"
    assert not registry.requests
    assert output(environment.extended("npm install library"), VERSION) == "1.1.0"
