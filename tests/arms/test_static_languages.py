import pytest

from escapes.arms.arm import ScanFault
from escapes.errors import InputError, MissingTool
from escapes.workspace.runs import load_findings
from support.scans import Scans, only_programs

GO = """package tool

func Same(a int) bool {
	//lint:ignore SA4000 it is fine
	return a == a
}
"""
RUST = """#![deny(warnings)]
#![allow(clippy::all)]
fn unused() {}
#[allow(clippy::eq_op)]
pub fn same(a: i32) -> bool {
    a == a
}
#[deny(clippy::needless_return)]
pub fn style() -> i32 {
    return 1;
}
"""
CRATE = '[package]\nname = "tool"\nversion = "0.1.0"\nedition = "2021"\n[lints.clippy]\neq_op = "allow"\n'
RULE = "rules:\n- {id: same, languages: [java], severity: ERROR, message: Always true, pattern: $X == $X}\n"


@pytest.fixture(autouse=True)
def no_standard_library(monkeypatch):
    """Compiling Go's beforehand only saves time later, and these products import none of it."""
    monkeypatch.setattr("escapes.environments.ecosystems.go.ecosystem._standard_library", lambda *_: ())


def hits(scans):
    [run] = scans.run("static")
    found = load_findings(scans.workspace, run)
    return run, [(hit.rule, hit.location.path, hit.location.line) for hit in found]


def test_each_go_module_is_checked_whatever_its_settings_and_a_broken_side_module_is_reported(tmp_path):
    files = {
        "a.go": GO,
        "a_test.go": GO,
        "staticcheck.conf": "not toml",
        "sub/b.go": GO,
        "side/c.go": "package",
    }
    files |= {f"{folder}go.mod": f"module acme/{folder}m\ngo 1.20\n" for folder in ("", "sub/", "side/")}
    run, found = hits(Scans(tmp_path, files))
    assert found == [("SA4000", "a.go", 5), ("SA4000", "sub/b.go", 5)]
    assert run.tool_version.startswith("staticcheck 20")
    assert ["failed in 'side'" in problem for problem in run.problems] == [True]


def test_a_rust_workspace_is_checked_whatever_its_settings(tmp_path):
    files = {
        "rust/Cargo.toml": '[workspace]\nmembers = ["tool"]\nresolver = "2"\n',
        "rust/clippy.toml": "not toml",
        "rust/tool/Cargo.toml": CRATE,
        "rust/tool/src/lib.rs": RUST,
    }
    run, found = hits(Scans(tmp_path, files))
    assert (found, run.problems) == ([("clippy::eq_op", "rust/tool/src/lib.rs", 6)], [])


@pytest.mark.parametrize(
    "files",
    [
        {"go.mod": "module acme/m\ngo 1.20\n", "a.go": "package m\nvar A = absent\n"},
        {"Cargo.toml": CRATE, "src/lib.rs": "pub use absent::A;\n"},
    ],
    ids=["go", "rust"],
)
def test_code_that_does_not_compile_is_a_fault_and_not_zero_findings(tmp_path, files):
    with pytest.raises(ScanFault, match=r"(?s)does not compile.*absent"):
        Scans(tmp_path, files).run("static")


def test_semgrep_runs_the_users_rules_and_not_the_products_settings(tmp_path, monkeypatch):
    source = "class A {\n  boolean f(int a) { return a == a; } // nosemgrep\n}\n"
    scans = Scans(tmp_path, {"src/A.java": source, ".semgrepignore": "*\n"})
    scans.configure("static", semgrep_rules=["rules"])
    with pytest.raises(InputError, match="'rules' in `semgrep_rules` holds no YAML"):
        scans.run("static")

    rules = scans.root / "rules/java.yml"
    rules.parent.mkdir()
    rules.write_text("rules:\n- {id: broken}\n")
    with pytest.raises(ScanFault, match=r"semgrep failed.*broken: missing languages"):
        scans.run("static")

    rules.write_bytes(f"\ufeff{RULE}".replace("\n", "\r\n").encode())
    run, found = hits(scans)
    assert found == [("same", "src/A.java", 2)]
    assert run.tool_version.startswith("semgrep 1.")

    rules.write_text(RULE.replace("==", "!="))
    with pytest.raises(InputError, match="its semgrep rules changed"):
        scans.run("static")
    only_programs(monkeypatch, tmp_path)
    with pytest.raises(MissingTool, match="pipx install semgrep"):
        scans.run("static", label="second")


def test_a_missing_staticcheck_is_an_error(tmp_path, monkeypatch):
    scans = Scans(tmp_path, {"go.mod": "module acme/m\n", "a.go": GO})
    only_programs(monkeypatch, tmp_path)
    with pytest.raises(MissingTool, match="go install"):
        scans.run("static")
