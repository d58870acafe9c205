import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.environments.environment import EnvironmentFailed, prepare
from support.history import History
from support.python_index import PASSWORD, Index, running

OURS = f"3.{sys.version_info.minor}"
VERSIONS = "python -c 'import library; print(library.VERSION)'"


@pytest.fixture
def index(monkeypatch):
    with running(Index()) as index:
        index.release("library", "1", "2024-01-01")
        index.release("library", "2", "2025-03-10")
        index.release("library", "3", "2025-09-01")
        monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
        yield index


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


@pytest.fixture
def prepared(history, tmp_path):
    return lambda commit, **options: prepare(history.repo, commit, tmp_path / "cache", python=OURS, **options)


def widget(*dependencies, says="one"):
    return {
        "pyproject.toml": '[project]\nname = "widget"\nversion = "0.5"\n'
        f"dependencies = {list(dependencies)}\n"
        '[project.scripts]\nwidget = "widget:main"\n[project.entry-points.plugins]\nown = "widget:main"\n',
        "src/widget/__init__.py": f"def main():\n    print({says!r})\n",
    }


def output(environment, command, *where):
    with environment.sandbox(*where) as sandbox:
        return sandbox.run(command).output.strip()


def test_dependencies_are_those_of_the_commits_date(index, history, prepared):
    old = history.commit(widget("library"), at="2025-02-20")
    eager = history.commit(widget("library>=2"), at="2025-03-15")
    assert output(prepared(old), VERSIONS) == "1"
    assert output(prepared(eager), VERSIONS) == "2"


def test_a_lock_file_decides_the_versions(index, history, prepared):
    lock = {"uv.lock": '[[package]]\nname = "library"\nversion = "1"\n'}
    assert output(prepared(history.commit(widget("library") | lock, at="2025-12-01")), VERSIONS) == "1"


def test_the_product_runs_from_the_tree_under_test(index, history, prepared):
    index.release("widget", "9", "2024-01-01")
    index.release("plugin", "1", "2024-01-01", requires=["widget"])
    first = history.commit(widget("plugin"))
    second = history.commit(widget("plugin", says="two"))
    environment = prepared(first)
    metadata = (
        "import importlib.metadata as m; print(m.version('widget'), *m.entry_points(group='plugins').names)"
    )
    assert output(environment, f'cd /tmp; widget; python -c "{metadata}"') == "one\n0.5 own"
    assert output(environment, "widget", second) == "two"
    assert output(environment, "widget; sed -i s/one/six/ src/widget/*.py; widget") == "one\nsix"
    assert output(environment, "widget", first, {"src/widget/__init__.py": b"main = lambda: print(3)"}) == "3"
    assert not any("widget" in path for path in index.requests)


def test_commits_share_an_installation_that_shows_nothing_of_either(index, history, prepared):
    early = history.commit(widget("library"), at="2025-02-03")
    late = history.commit(widget("library", says="the-later-fix"), at="2025-02-25")
    with ThreadPoolExecutor() as threads:
        later, again = threads.map(prepared, [late, late])
    index.is_down = True
    earlier = prepared(early)
    assert earlier.key == later.key == again.key
    assert len(list(earlier.cache.glob("installed/*/ready"))) == 1
    search = f"grep -rlE 'the-later-fix|{late}|{PASSWORD}' /deps /built /product; touch /deps/python/x"
    assert output(earlier, search) == "touch: cannot touch '/deps/python/x': Read-only file system"


def test_a_test_tool_that_is_gone_does_not_cost_the_rest(index, history, prepared):
    commit = history.commit(widget() | {"requirements/tests.txt": "withdrawn\nlibrary==1.5\n"})
    assert output(prepared(commit), VERSIONS) == "1"


def test_a_tree_without_dependencies_needs_no_index(index, history, prepared):
    commit = history.commit({"tool.py": "print('ran')", "tests/test_tool.py": "import unittest, tool"})
    assert output(prepared(commit), "python tests/test_tool.py") == "ran"
    assert not index.requests


def test_a_tree_in_another_language_gets_a_plain_sandbox(history, prepared):
    assert output(prepared(history.commit({"main.lua": "return 1"})), "cat main.lua") == "return 1"


def test_setup_replaces_detection_for_each_commit(index, history, prepared):
    first = history.commit(widget("unobtainable"), at="2025-04-01")
    second = history.commit(widget("unobtainable", says="two"), at="2025-10-01")
    environment = prepared(first, setup="pip install library && cp src/widget/__init__.py generated")
    assert output(environment, f"{VERSIONS}; widget; grep -c one generated") == "2\none\n1"
    assert output(environment, "grep -c two generated", second) == "1"


def test_installing_has_the_index_but_not_its_password_and_tests_have_neither(index, history, prepared):
    fetch = "python -c \"import urllib.request as u; u.urlopen('http://127.0.0.1:3129/simple/library/')\""
    environment = prepared(history.commit(widget()), setup=f"{fetch} && env > seen")
    seen = output(environment, "cat seen")
    assert "UV_DEFAULT_INDEX" in seen and PASSWORD not in seen
    assert "Connection refused" in output(environment, fetch)


def test_a_reproductions_setup_adds_to_a_private_copy(index, history, prepared):
    index.release("widget", "9", "2024-01-01")
    shared = prepared(history.commit(widget("wheel"), at="2025-04-05"))
    extended = shared.extended(
        "python -m pip install -r more.txt; rm -r src", {"more.txt": "library\nwidget"}
    )
    assert output(extended, f"{VERSIONS}; widget; find /deps -name 'widget*'") == "2\none"
    assert "No module named 'library'" in output(shared, VERSIONS)
    assert extended.key != shared.key
    with pytest.raises(EnvironmentFailed):
        shared.extended("pip install library==3")


def test_a_failure_keeps_its_log_and_is_not_repeated(index, history, prepared):
    commit = history.commit(widget("unobtainable"))
    with pytest.raises(EnvironmentFailed) as failure:
        prepared(commit)
    assert "unobtainable" in failure.value.log.read_text()
    index.requests.clear()
    with pytest.raises(EnvironmentFailed):
        prepared(commit)
    assert not index.requests


def test_setup_installs_nothing_later_than_the_commit_that_it_was_prepared_for(index, history, prepared):
    early = history.commit(widget(), at="2025-02-01")
    late = history.commit(widget(says="two"), at="2025-10-01")
    assert output(prepared(late, setup="pip install library"), VERSIONS, early) == "3"
    assert output(prepared(early, setup="pip install library"), VERSIONS) == "1"


def test_no_test_tool_is_compiled_for_a_python_that_was_not_yet_released(index, history, prepared):
    index.wheels["heavy-1.tar.gz"] = ("2020-01-01T00:00:00Z", b"")
    index.release("light", "1", "2020-01-01")
    commit = history.commit(widget() | {"requirements/tests.txt": "heavy\nlight\n"}, at="2020-06-01")
    assert output(prepared(commit), "python -c 'import light; print(light.VERSION)'") == "1"
    assert "/files/heavy-1.tar.gz" not in index.requests
