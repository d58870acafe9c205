import pytest

from escapes.errors import InputError
from support.cases import FILES, Suite, broken, near
from support.cli import escapes
from support.history import History
from support.npm_registry import NpmRegistry
from support.python_index import running

CHECK = ("cases", "check", "cases", "--no-install")


def test_a_label_that_has_drifted_fails_the_check_and_stops_a_run(suite, tmp_path):
    folder = suite.write()
    assert "ok     app (breaks: 2, near misses: 2)" in escapes(tmp_path, *CHECK).stdout
    (folder / "tree/b.js").write_text("P.refill(); P.fill_all();\n")
    (folder / "tree/c.js").rename(folder / "tree/d.js")
    said = escapes(tmp_path, *CHECK, expect=1)
    assert "b.js does not hold fill" in said.stdout and "c.js is labelled, but the tree has no" in said.stdout
    assert str(folder / "case.toml") in said.stderr
    assert not (tmp_path / "sealed").exists()
    with pytest.raises(InputError, match=r"b\.js does not hold fill"):
        suite.run()


def test_a_unit_has_one_label_whatever_its_qualifier(suite):
    suite.write(near_misses=[near("a.js", "P.fill"), near("c.js", "fill"), near("c.js", "Array.fill()")])
    assert suite.faults() == [
        "fill in a.js is labelled both as a break and as a near miss: keep one",
        "fill in c.js is labelled 2 times, and is one unit: keep one",
    ]


def test_a_real_case_is_read_at_its_commit_from_a_local_clone(suite, tmp_path):
    history = History(tmp_path / "clones/Acme__Tool")
    pinned, later = history.commit(FILES), history.commit({"b.js": "P.flood();\n"})
    for commit, faults in [
        (pinned, ""),
        (later, "b.js does not hold fill"),
        ("f" * 40, "no branch or tag of"),
    ]:
        suite.write(repo="acme/tool", commit=commit)
        found = suite.faults(clones=tmp_path / "clones")
        assert [fault[: len(faults)] for fault in found] == ([faults] if faults else [])


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Version 2 of paint has lost `fill`, and only warns about `line`."""
    folder = tmp_path_factory.mktemp("installed")
    with running(NpmRegistry()) as registry, pytest.MonkeyPatch.context() as patch:
        old = "exports.fill = exports.line = (way) => way"
        new = "exports.flood = () => 1; exports.line = () => console.warn('deprecated')"
        for version, code in {"1.0.0": old, "2.0.0": new, "3.0.0": "throw new Error('no')"}.items():
            registry.release("paint", version, "2025-01-01", {"index.js": code})
        (folder / "npmrc").write_text(registry.npmrc)
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_USERCONFIG"):
            patch.delenv(name, raising=False)
        patch.setenv("npm_config_userconfig", str(folder / "npmrc"))
        suite = Suite(folder)
        yield lambda **keys: suite.write(**keys) and "\n".join(suite.faults(install=True))


def test_notes_are_held_against_both_installed_versions(installed):
    assert installed() == ""
    faults = installed(notes="`fill()`, `paint.line`, `paint.fil` and `brush.fill` were removed.")
    assert "`paint.line` is called removed, but 2.0.0 still has it: is it only deprecated?" in faults
    assert "`paint.fil` is called removed, but 1.0.0 lacks it too" in faults
    assert "`brush.fill` is called removed, but 1.0.0 lacks it too" in faults
    assert "`fill()`" not in faults


def test_a_probe_stands_for_what_no_name_can(installed):
    probes = {"line(way)": "require('assert')(require('paint').line('up'))", "lime": "1"}
    [fault] = installed(notes="`line(way)` was removed.", bump={"probes": probes}).splitlines()
    assert "`lime` has a probe, but these notes don't call it removed" in fault


def test_a_version_that_does_not_load_proves_no_removal(installed):
    assert "version 3.0.0 does not load (Error: no)" in installed(bump={"new": "3.0.0"})


def test_a_label_must_behave_as_it_says(installed):
    fill, line = (f"node -e \"require('paint').{name}()\"" for name in ("fill", "line"))
    faults = installed(
        breaks=[broken("a.js", "fill", run=fill), broken("b.js", "fill", run=line)],
        near_misses=[
            near("a.js", "line", run=line),
            near("c.js", "fill", run=fill),
            near("c.js", "flood", run="false"),
        ],
    )
    assert [fault.partition(":")[0] for fault in faults.splitlines()] == [
        "fill in b.js is a break, but its `run` passes under 2.0.0",
        "fill in c.js is a near miss, but its `run` fails under 2.0.0",
        "the `run` of flood in c.js fails even under 1.0.0",
    ]
