import hashlib
import json
import re

import pytest

from escapes.environments.ecosystems.rust import registry as rust_registry
from escapes.environments.environment import prepare
from escapes.environments.project import Project
from escapes.environments.runners.rust.finder import find_rust
from support.history import History
from support.proofs import output, proven
from support.python_index import running
from support.static_registry import StaticRegistry, tarball

PACKAGE = '[package]\nname = "widget"\nversion = "0.1.0"\nedition = "2021"\n'
BUGGY = "#![deny(warnings)]\nfn unused() {}\npub fn total(a: u32) -> u32 { a - 1 }\n"
FIXED = BUGGY.replace("a - 1", "a")
INLINE = """
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(super::total(2), 2); }
    #[test]
    fn steady() { std::process::Command::new("echo").arg("noise").status().unwrap(); }
}
"""


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with running(StaticRegistry()) as registry:
        registry.files["/config.json"] = json.dumps({"dl": f"{registry.origin}/files"})
        for name, version, day in [
            ("library", "1.0.0", "2024-01-01"),
            ("library", "1.1.0", "2025-09-01"),
            ("extra", "1.0.0", "2024-01-01"),
        ]:
            manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n'
            files = {"Cargo.toml": manifest, "src/lib.rs": f'pub const VERSION: &str = "{version}";'}
            content = registry.files[f"/files/{name}/{version}/download"] = tarball(
                f"{name}-{version}", files
            )
            entry = {"name": name, "vers": version, "deps": [], "features": {}, "pubtime": f"{day}T00:00:00Z"}
            page = f"/{name[:2]}/{name[2:4]}/{name}"
            line = json.dumps(entry | {"cksum": hashlib.sha256(content).hexdigest()})
            registry.files[page] = f"{registry.files.get(page, '')}{line}\n"
        (tmp_path / "config.toml").write_text(
            f'source.crates-io.replace-with = "ours"\nsource.ours.registry = "sparse+{registry.origin}/"\n'
        )
        monkeypatch.setenv("CARGO_HOME", str(tmp_path))
        yield registry


def program(*dependencies):
    return {
        "Cargo.toml": PACKAGE + "[dependencies]\n" + "".join(f'{name} = "1"\n' for name in dependencies),
        "src/main.rs": 'fn main() { println!("uses {}", library::VERSION); }',
    }


def test_a_test_inside_a_source_file_proves_a_fix_and_dates_its_bug(history, tmp_path):
    snapshot = history.commit({"Cargo.toml": PACKAGE, "src/lib.rs": BUGGY})
    history.commit({"src/lib.rs": "// Totals.\n" + BUGGY})
    history.commit({"src/lib.rs": FIXED + INLINE})
    result = proven(history, tmp_path / "cache", snapshot)
    assert result.proof.fail_to_pass == ["lib::tests::adds"]
    assert result.proof.pass_to_pass == ["lib::tests::steady"]
    assert result.liveness.live


def test_a_dev_dependency_that_the_fix_adds_serves_the_older_tree(registry, history, tmp_path):
    manifest = PACKAGE + '[dev-dependencies]\nlibrary = "1"\n'
    history.commit({"Cargo.toml": manifest, "src/lib.rs": BUGGY})
    test = "#[test]\nfn adds() { assert_eq!(widget::total(5) as usize, extra::VERSION.len()); }"
    history.commit({"Cargo.toml": manifest + 'extra = "1"\n', "src/lib.rs": FIXED, "tests/sums.rs": test})
    assert proven(history, tmp_path / "cache").proof.shows_the_bug


def test_a_crash_fails_its_own_test_and_the_rest_still_run(history, tmp_path):
    tests = "#[test]\nfn crashes() { std::process::abort() }\n#[test]\nfn later() {}\n"
    commit = history.commit(
        {"Cargo.toml": PACKAGE, "src/lib.rs": "", "tests/a.rs": ")(", "tests/b.rs": tests}
    )
    runner = next(find_rust(Project(history.repo, commit, tmp_path), ["tests/a.rs", "tests/b.rs"]))
    with prepare(history.repo, commit, tmp_path / "cache").sandbox() as sandbox:
        report = runner.run(sandbox, ())
    verdicts = {name: result.passed for name, result in report.results.items()}
    assert verdicts == {"test/b::crashes": False, "test/b::later": True}
    assert list(report.broken) == ["test/a::"]


@pytest.mark.parametrize(
    ("changed", "command"),
    [
        ("crates/core/tests/data/sample.txt", "cd crates/core && cargo test --test=reads"),
        ("crates/core/tests/suite/part.rs", "cd crates/core && cargo test --test=suite"),
        ("crates/core/tests/gated.rs", "cd crates/core && cargo test --test=gated --features=more"),
        ("crates/core/src/deep/inner.rs", "cd crates/core && cargo test --lib"),
        ("crates/core/src/bin/tool/options.rs", "cd crates/core && cargo test --bin=tool"),
    ],
)
def test_a_changed_file_selects_its_target(history, tmp_path, changed, command):
    test = "#[test]\nfn works() {}\n"
    crate = {
        "Cargo.toml": PACKAGE + '[[test]]\nname = "gated"\nrequired-features = ["more"]\n',
        "tests/reads.rs": test + '// "data/sample.txt"',
        **dict.fromkeys(
            ["src/lib.rs", "src/bin/tool/main.rs", "tests/suite/main.rs", "tests/data/sample.txt"], ""
        ),
        **dict.fromkeys(
            ["src/deep/inner.rs", "src/bin/tool/options.rs", "tests/suite/part.rs", "tests/gated.rs"], test
        ),
    }
    commit = history.commit(
        {"Cargo.toml": "[workspace]"} | {f"crates/core/{path}": text for path, text in crate.items()}
    )
    runner = next(find_rust(Project(history.repo, commit, tmp_path), [changed]))
    assert [target.command for target in runner.targets] == [command]


def test_dependencies_are_dated_or_locked_and_already_compiled(registry, history, tmp_path):
    old = prepare(history.repo, history.commit(program("library"), at="2025-02-20"), tmp_path / "cache")
    said = output(old, "cargo run")
    assert said.endswith("uses 1.0.0")
    assert "Compiling library" not in said
    assert "Finished" in output(old, "cargo clippy")

    locked = history.commit({"Cargo.lock": output(old, "cat Cargo.lock")}, at="2025-12-01")
    later = history.commit({"src/main.rs": "fn main() {} // a later secret"}, at="2026-03-01")
    new, same = (prepare(history.repo, commit, tmp_path / "cache") for commit in (later, locked))
    assert new.key == same.key
    assert output(same, "cargo run -q; grep -rl 'later secret' /deps .") == "uses 1.0.0"


def test_a_new_lock_compiles_only_what_changed_and_keeps_nothing_of_the_other(registry, history, tmp_path):
    earlier = history.commit(program("library"), at="2025-02-20")
    later = history.commit(program("library", "extra"), at="2025-03-20")
    prepare(history.repo, later, tmp_path / "cache")
    environment = prepare(history.repo, earlier, tmp_path / "cache")
    assert "Compiling library" not in environment.layers[0].folder.with_suffix(".log").read_text()
    assert output(environment, "cargo run -q; find /deps target -name '*extra*'") == "uses 1.0.0"


def test_with_no_mirror_cargo_is_asked_for_its_own_registry():
    assert re.fullmatch(r"https://[\w.]+/", rust_registry._default())
