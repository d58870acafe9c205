import io
import json
import zipfile

import pytest

from escapes.environments.environment import prepare
from escapes.environments.project import Project
from escapes.environments.runners.go.runner import find_go
from support.history import History
from support.proofs import output, proven
from support.python_index import running
from support.static_registry import StaticRegistry

MODULE = "module example.invalid/widget\n\ngo 1.18\n"
LIBRARY = "example.invalid/library"
PROGRAM = f'package main\n\nimport "{LIBRARY}"\n\nfunc main() {{ println(library.Version) }}\n'
BUGGY = "package sums\n\nfunc Total(items []int) int { return items[0] }\n"
FIXED = "package sums\n\nfunc Total(items []int) int { return len(items) }\n"
TESTS = """package sums

import "testing"

func TestTotal(t *testing.T) {
	t.Run("of nothing", func(t *testing.T) { Total(nil) })
}

func TestAfterThePanic(t *testing.T) {}

func TestSkipped(t *testing.T) { t.Skip() }
"""


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def prepared(history, cache):
    return lambda commit: prepare(history.repo, commit, cache / "environments")


@pytest.fixture
def proxy(monkeypatch):
    with running(StaticRegistry()) as proxy:
        for module, version, day in [
            (LIBRARY, "v1.0.0", "2024-01-01"),
            (LIBRARY, "v1.1.0", "2025-01-01"),
            (LIBRARY, "v1.2.0", "2025-09-01"),
            ("example.invalid/widget", "v1.0.0", "2026-01-01"),
        ]:
            content, start = io.BytesIO(), f"/{module}/@v/"
            with zipfile.ZipFile(content, "w") as archive:
                archive.writestr(f"{module}@{version}/a.go", f'package library\nconst Version = "{version}"')
            proxy.files |= {
                f"{start}list": f"{proxy.files.get(start + 'list', '')}{version}\n",
                f"{start}{version}.info": json.dumps({"Version": version, "Time": f"{day}T00:00:00Z"}),
                f"{start}{version}.mod": f"module {module}\n",
                f"{start}{version}.zip": content.getvalue(),
            }
        monkeypatch.setenv("GOPROXY", f"{proxy.origin},direct")
        yield proxy


def test_a_panic_fails_its_own_test_and_dates_the_bug(history, cache):
    snapshot = history.commit({"go.mod": MODULE, "sums/sums.go": BUGGY})
    history.commit({"sums/sums.go": "// Package sums adds.\n" + BUGGY})
    history.commit({"sums/sums.go": FIXED, "sums/sums_test.go": TESTS})
    result = proven(history, cache, snapshot)
    assert result.proof.fail_to_pass == ["sums::TestTotal", "sums::TestTotal/of_nothing"]
    assert result.proof.pass_to_pass == ["sums::TestAfterThePanic"]
    assert result.liveness.live


def test_a_dependency_that_the_fix_dropped_proves_nothing(proxy, history, cache):
    needy = FIXED.replace("\n\n", f'\nimport _ "{LIBRARY}"\n')
    history.commit({"go.mod": MODULE + f"require {LIBRARY} v1.0.0\n", "sums/sums.go": needy})
    history.commit({"go.mod": MODULE, "sums/sums.go": FIXED, "sums/sums_test.go": TESTS})
    assert proven(history, cache).proof.summary == "no test ran before the fix"


def test_changed_data_selects_the_tests_that_read_it_with_their_tag(history, tmp_path):
    reader = '//go:build slow\n\npackage sums\n\nfunc TestFiles(t *testing.T) { read("testdata/cases") }\n'
    files = {"sums/sums_test.go": TESTS, "sums/files_test.go": reader, "sums/testdata/cases/new.txt": ""}
    project = Project(history.repo, history.commit(files), tmp_path)
    (package,) = next(find_go(project, ["sums/testdata/cases/new.txt"])).packages
    assert (package.functions, package.tags) == (("TestFiles",), ("slow",))


def test_required_versions_are_shared_and_already_compiled(proxy, history, prepared):
    first = history.commit({"go.mod": MODULE + f"require {LIBRARY} v1.0.0\n", "main.go": PROGRAM})
    later = history.commit({"main.go": PROGRAM + "// a later secret"}, at="2026-01-01")
    newer, environment = prepared(later), prepared(first)
    assert newer.key == environment.key
    said = output(environment, "go build -v -o /tmp/it . && /tmp/it; grep -rl 'later secret' /deps/go .")
    assert said.split() == ["example.invalid/widget", "v1.0.0"]

    extended = environment.extended("go mod download example.invalid/widget@v1.0.0")
    assert "/example.invalid/widget/@v/v1.0.0.zip" in proxy.requests
    assert output(extended, "find /deps/go -name 'widget@*' -o -path '*widget*.zip'") == ""


def test_what_no_go_mod_names_is_that_of_the_commits_date(proxy, history, prepared):
    assert output(prepared(history.commit({"main.go": PROGRAM}, at="2025-06-01")), "go run .") == "v1.1.0"
