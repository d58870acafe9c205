import pytest

from escapes.code.paths import language, role

SOURCE = """src/latest.py pkg/attestation.go src/lib.rs src/contest.js lib/Contest.java pkg/fast.pyx
lua/shop/init.lua shop/templates/cart.html bin/shop src/history.py src/version.go shop/license.py
src/main/java/com/example/Cart.java shop/commands/docs/build.py shop/testing/client.py shop/openapi_spec.py
shop/commands/runtests.py shop/setup.py"""
TESTS = """src/a.spec.ts src/a.test.jsx pkg/a_test.go tests/run/a.pyx shop/Tests/TestCart.py test_cart.py
src/test/java/CartTest.java src/__tests__/a.js pkg/testdata/in.txt spec/cart_spec.rb conftest.py
test/specs/new/table.md src/cart/tests.rs Shop.Tests/Cart.cs runtests.py scripts/run-tests.sh test.py"""
OTHER = """README.md CHANGES.rst CHANGELOG docs/conf.py .github/workflows/ci.yml .travis.yml Cargo.lock
package-lock.json go.sum examples/cart.py vendor/a/a.go pip/_vendor/a.py third_party/a/tests/a.c LICENSE-MIT
packages/core/docs/a.js package.json requirements-dev.txt dist/shop.min.js setup.py flake.nix Gruntfile.js"""


@pytest.mark.parametrize(("paths", "expected"), [(SOURCE, "source"), (TESTS, "test"), (OTHER, "other")])
def test_paths_are_told_apart_by_whole_words(paths, expected):
    assert {path: role(path) for path in paths.split()} == dict.fromkeys(paths.split(), expected)


def test_languages_go_by_the_suffix():
    paths = ["a.py", "a.d.ts", "a.TSX", "a.cc", "a.pyx", "py", "a.html"]
    expected = ["Python", "TypeScript", "TypeScript", "C++", "Cython", None, None]
    assert [language(path) for path in paths] == expected
