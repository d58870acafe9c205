import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from escapes.environments.project import Project
from escapes.environments.runners.node.finder import find_node
from escapes.environments.runners.node.scripts import Call, calls
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.sandbox import Mount
from support.history import History
from support.proofs import proven

BUGGY, FIXED = "exports.total = (a) => a - 1;\n", "exports.total = (a) => a;\n"
NODE = 'const { describe, it } = require("node:test");\n'
ASSERT = 'const assert = require("assert");\n'
SUITE = f"""{ASSERT}
describe("sums", () => {{
  it("adds 1 and 2", () => {{ assert.strictEqual(3, 3); }});
  it("adds 1 and 3", () => {{ assert.strictEqual(4, 5, "is off by one"); }});
  SKIP("later", () => {{}});
}});
"""
FLAT = """const test = require("FRAMEWORK");
test("sums > adds 1 and 2", async (t) => { t.pass(); });
test("sums > adds 1 and 3", async (t) => { t.fail("is off by one"); });
"""
SUITES = {
    "node": NODE + SUITE.replace("SKIP", "it.skip"),
    **dict.fromkeys(["mocha", "jasmine", "jest"], SUITE.replace("SKIP", "xit")),
    "vitest": SUITE.replace("SKIP", "it.skip"),
    **{name: FLAT.replace("FRAMEWORK", name) for name in ("ava", "tape")},
}
SCRIPTS = {"node": "node --test", "vitest": "vitest --globals", "mocha": "mocha --bail 'test/**/*.js'"}


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


def package(**scripts):
    return {"package.json": json.dumps({"name": "widget", "scripts": scripts})}


def report(history, framework, files):
    """With our own copies of the frameworks."""
    commit = history.commit(package(test=SCRIPTS.get(framework, framework)) | files)
    runner = next(find_node(Project(history.repo, commit, history.path.parent), list(files)))
    modules = Mount(Path(shutil.which("mocha")).parent.parent, "/node_modules")
    with one_commit_sandbox(history.repo, commit, history.path.parent / "scratch") as sandbox:
        return runner.run(replace(sandbox, mounts=(modules,), env={"PATH": "/node_modules/.bin"}), ())


@pytest.mark.parametrize("framework", SUITES)
def test_each_test_is_reported_even_beside_a_file_that_will_not_load(history, framework):
    files = {
        "test/a.test.js": f"{SUITES[framework]}require('./absent');",
        "test/b.test.js": SUITES[framework],
    }
    if framework == "node":  # which would go on to run what it had declared
        files["test/a.test.js"] = f"require('./absent');{NODE}"
    found = report(history, framework, files)
    assert {name: result.passed for name, result in found.results.items()} == {
        "test/b.test.js::sums > adds 1 and 2": True,
        "test/b.test.js::sums > adds 1 and 3": False,
    }, found.log
    assert "is off by one" in found.results["test/b.test.js::sums > adds 1 and 3"].detail
    assert list(found.broken) == ["test/a.test.js::"]
    assert "absent" in found.broken["test/a.test.js::"]


@pytest.mark.parametrize("framework", ["node", "mocha", "jasmine"])
def test_the_test_under_way_at_a_crash_has_failed(history, framework):
    crash = 'describe("a", () => { it("dies", () => { process.kill(process.pid, "SIGKILL"); }); });'
    found = report(history, framework, {"test/a.test.js": NODE * (framework == "node") + crash})
    assert {name: result.passed for name, result in found.results.items()} == {
        "test/a.test.js::a > dies": False
    }


def test_mocha_ends_in_spite_of_an_open_handle_and_a_missing_dependency_is_no_failure(history):
    files = {
        "test/a.test.js": "require('dropped')",
        "test/b.js": "it('leaks', () => void setInterval(Date, 9))",
    }
    found = report(history, "mocha", files)
    assert (list(found.results), found.broken) == (["test/b.js::leaks"], {})


def test_changed_data_proves_a_fix_and_dates_its_bug(history, tmp_path):
    reader = f"""{NODE}{ASSERT}for (const name of require("fs").readdirSync(`${{__dirname}}/cases`))
  it(name, () => assert.equal(require("..").total(+name), name));"""
    files = {"index.js": BUGGY, "test/specs.js": reader, "test/other.js": NODE}
    snapshot = history.commit(package(test="node --test") | files)
    history.commit({"index.js": "// Totals.\n" + BUGGY})
    history.commit({"index.js": FIXED, "test/cases/2": ""})
    result = proven(history, tmp_path / "cache", snapshot)
    assert result.proof.fail_to_pass == ["test/specs.js::2"]
    assert result.liveness.live


def test_a_stale_bundle_is_built_again(history, tmp_path):
    history.commit(package(build="cp index.js bundle.js") | {"index.js": BUGGY, "bundle.js": BUGGY})
    test = f'{NODE}{ASSERT}it("adds", () => assert.equal(require("../bundle").total(2), 2));'
    history.commit({"index.js": FIXED, "test/a.js": test})
    assert proven(history, tmp_path / "cache").proof.fail_to_pass == ["test/a.js::adds"]


@pytest.mark.parametrize("needs", ["", "process.env.READY || process.exit(1);"])
def test_with_no_framework_the_file_or_the_test_script_decides(history, tmp_path, needs):
    history.commit(package(test="READY=1 node test.js") | {"index.js": BUGGY})
    history.commit({"index.js": FIXED, "test.js": f'{needs}{ASSERT}assert.equal(require(".").total(2), 2);'})
    assert proven(history, tmp_path / "cache").executable


@pytest.mark.parametrize(
    ("script", "framework", "options", "variables"),
    [
        ("lint && cross-env TZ=UTC nyc _mocha -r esm -R dot 'test/**'", "mocha", ["-r", "esm"], ["TZ=UTC"]),
        ("npm run jest; vitest run --config=unit.ts --coverage", "vitest", ["--config=unit.ts"], []),
        ("tsx --test test/*.ts", "node", ["--import", "tsx"], []),
        ("node --expose-gc node_modules/jest/bin/jest.js", "jest", [], ["NODE_OPTIONS=--expose-gc"]),
    ],
)
def test_only_what_loads_tests_is_kept_of_a_script(script, framework, options, variables):
    assert list(calls("", {"test": script})) == [Call(framework, "", tuple(options), tuple(variables))]
