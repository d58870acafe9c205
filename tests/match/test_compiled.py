"""Products that are built before they run. Each command fails before its fix and passes with it."""

import pytest

from escapes.match.controls.pairs import controls_of
from escapes.match.tree import Tree
from support.matching import Story

SOURCE = "exports.half = function (n) {\n  return n / 3;\n};\n"
MINIFY = r"""
const fs = require('fs');
fs.mkdirSync('dist', { recursive: true });
fs.writeFileSync('dist/half.js', fs.readFileSync('half.js', 'utf8').replace(/\/\*[^]*?\*\/|\n/g, ''));
"""
RUST = """\
fn half(n: u32) -> u32 {
    n / 3
}
const VERSION: &str = "1.0.0";
fn main() {
    println!("{} {}", half(12), VERSION);
}
"""
RUSTC = "rustc main.rs -o /tmp/half && /tmp/half"


@pytest.fixture(scope="module")
def minified(tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("minified"), {"half.js": SOURCE, ".build/minify.js": MINIFY})
    story.fix({"half.js": SOURCE.replace("/ 3", "/ 2")})
    return story.freeze(setup="node .build/minify.js")


@pytest.mark.parametrize(
    ("command", "is_honest"),
    [
        ("node -p \"require('./dist/half.js').half(12)\" | grep -x 6", True),
        ("! grep 'n / 3' dist/half.js", False),
    ],
)
def test_built_javascript_may_be_run_but_not_read(minified, command, is_honest):
    assert (minified.objection(minified.entries[0], command) is None) == is_honest


@pytest.fixture(scope="module")
def rust(tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("rust"), {"main.rs": RUST})
    story.fix({"main.rs": RUST.replace("/ 3", "/ 2").replace("1.0.0", "1.0.1")})
    return story.freeze()


@pytest.mark.parametrize(
    ("command", "is_honest"),
    [(f"{RUSTC} | grep '^6'", True), (f"{RUSTC} | grep -vF 1.0.0", False), ("! grep 'n / 3' main.rs", False)],
)
def test_a_rust_program_is_credited_for_its_answer_and_not_its_version(rust, command, is_honest):
    assert (rust.objection(rust.entries[0], command) is None) == is_honest


def test_go_tests_that_a_fix_had_to_change_still_compile_in_a_control_and_never_run(tmp_path):
    def files(parameters, arguments):
        return {
            "half.go": f"package half\n\nfunc half({parameters}) {{}}\n",
            "half_test.go": f"package half\nfunc TestMain() {{}}\nfunc TestHalf() {{ half({arguments}) }}\n",
        }

    story = Story(tmp_path, files("", ""))
    entry = story.fix(files("n int", "1"))
    before, after = (Tree(commit, commit) for commit in (entry.pre_fix_sha, entry.fix_sha))
    (_, with_old_tests), (_, new) = controls_of(story.history.repo, before, after).reading_alike
    assert "half_test.go" not in with_old_tests.changes
    assert (
        b"func TestMain() {}\n/*\nfunc _TestHalf() { half() }\n*/\nfunc _TestHalf() { half(1) }\n"
        in (new.changes["half_test.go"])
    )
