from datetime import date

import pytest

from escapes.environments.ecosystems.python.inside.source import BUILD_FILES, Source
from escapes.environments.ecosystems.python.interpreters import preferred_versions
from escapes.environments.ecosystems.python.requirements import needs
from escapes.environments.project import Project
from support.history import History

PROJECT = '[project]\nname = "Widget"\nversion = "1"\ndependencies = ["core>=1"]\n'


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            {
                "pyproject.toml": '[project.optional-dependencies]\ntests = ["widget[a]", "b"]\n'
                'a = ["a"]\nc = ["c"]'
            },
            "a b",
        ),
        (
            {
                "pyproject.toml": '[dependency-groups]\ntest = ["pytest", {include-group = "x"}]\n'
                'x = ["a"]\ndev = ["b"]'
            },
            "a pytest",
        ),
        ({"pyproject.toml": '[tool.poetry.group.dev.dependencies]\na = "^1"'}, "a"),
        ({"requirements_dev.txt": "\ufeffa  # why\r\n\r\n-e .\r\n--index-url http://x\r\nwidget\r\n"}, "a"),
        (
            {
                "requirements/tests.txt": "-r base.txt\n-r tests.txt",
                "requirements/base.txt": "a==1 \\\n --hash=x",
            },
            "a",
        ),
        ({"requirements-dev.txt": "a\nflake8-b\nmypy\nblack", "tests/test_a.py": "import black"}, "a black"),
        ({"tox.ini": "[testenv]\ndeps =\n  a\n  old: b\n  -r{toxinidir}/x.txt", "x.txt": "c"}, "a c"),
        ({"test-requirements.txt": "a @ git+https://example.invalid/a", "docs/requirements.txt": "b"}, "a"),
    ],
)
def test_test_dependencies_are_found_wherever_they_are_listed(tmp_path, files, names):
    history = History(tmp_path)
    commit = history.commit(files | {"pyproject.toml": PROJECT + files.get("pyproject.toml", "")})
    project = Project(history.repo, commit, tmp_path)
    source = Source({name: project.text(name) for name in BUILD_FILES})
    found = needs(project, ".", source, source.metadata())
    assert (found.name, found.running) == ("widget", ["core>=1"])
    assert " ".join(line.split(";")[0].split("==")[0] for line in found.testing) == names


@pytest.mark.parametrize(
    ("day", "build_files", "pinned", "minor"),
    [
        ("2021-06-01", "", "", 9),
        ("2021-11-01", "", "", 9),
        ("2021-11-01", "Programming Language :: Python :: 3.10", "", 10),
        (
            "2021-06-01",
            "Programming Language :: Python :: 3.9\nProgramming Language :: Python :: 3.10",
            "",
            9,
        ),
        ("2024-06-01", 'requires-python = ">=3.8,<3.11"', "", 10),
        ("2023-11-01", "python_requires = >=3.12", "", 12),
        ("2024-06-01", "", "3.10.4\n", 10),
        ("2014-01-01", "", "", 6),
    ],
)
def test_the_python_is_that_of_the_date(day, build_files, pinned, minor):
    assert preferred_versions(date.fromisoformat(day), build_files, pinned)[0] == minor
