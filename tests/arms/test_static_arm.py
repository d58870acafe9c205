import pytest

from escapes.arms.arm import ScanFault
from escapes.errors import InputError, MissingTool
from escapes.workspace.runs import load_findings, load_runs
from support.scans import Scans, only_programs

JAVASCRIPT = "/* eslint-disable */\nexport const f = (x) => x === NaN;\nvar unused;\n"


def test_it_reports_correctness_in_the_products_own_source_whatever_the_products_settings(tmp_path):
    files = {
        "a.py": "import os\n" + "".join(f"def f{number}(x=[]): pass\n" for number in range(11)),
        "dist/b c.py": "print(missing)  # noqa\n",
        "src/é.js": JAVASCRIPT,
        "src/broken.js": "function (",
        "tests/test_a.py": "print(missing)\n",
        "vendor/lib.js": JAVASCRIPT,
        "ruff.toml": 'exclude = ["*"]\n',
        ".ignore": "*\n",
        ".eslintignore": "*\n",
        "src/.oxlintrc.json": '{"rules": {"use-isnan": "off"}}',
        "oxlint.config.ts": "throw new Error();\n",
    }
    scans = Scans(tmp_path, files)
    [run] = scans.run("static")
    hits = [(hit.rule, hit.location.path, hit.location.line) for hit in load_findings(scans.workspace, run)]
    assert hits[:2] == [("F821", "dist/b c.py", 1), ("eslint(use-isnan)", "src/é.js", 2)]
    assert hits[2:] == [("B006", "a.py", line) for line in range(2, 13)]
    assert (run.status, run.unlimited, run.cost_usd, run.cap_usd) == ("finished", True, 0, None)
    assert run.problems == ["files that could not be parsed: 1, such as 'src/broken.js'"]


def test_clean_code_has_no_hits(tmp_path):
    [run] = Scans(tmp_path, {"a.py": "print(1)\n", "a.ts": "export const a: number = 1;\n"}).run("static")
    assert (run.status, run.hits, run.problems, run.environment) == ("finished", 0, [], None)


def test_a_product_in_another_language_is_an_error_despite_a_stray_script(tmp_path):
    scans = Scans(tmp_path, {f"{number}.lua": "" for number in range(20)} | {"release.py": ""})
    with pytest.raises(InputError, match="mostly Lua"):
        scans.run("static")


def test_a_missing_or_crashing_analyser_is_a_fault_and_not_zero_findings(tmp_path, monkeypatch):
    scans = Scans(tmp_path, {"a.js": JAVASCRIPT})
    programs = only_programs(monkeypatch, tmp_path)
    with pytest.raises(MissingTool, match="npm install --global oxlint"):
        scans.run("static")
    (programs / "oxlint").write_text("#!/bin/sh\necho no native binding >&2; exit 1\n")
    (programs / "oxlint").chmod(0o755)
    with pytest.raises(ScanFault, match="no native binding"):
        scans.run("static")
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["fault"]
