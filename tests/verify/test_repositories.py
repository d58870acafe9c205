"""Repositories as they really are, taken from a clone and a dump to their entries."""

import json
import os

import pytest

from escapes.verify.stage import verify_product
from support.github_project import NAME, Project
from support.projects import BUGGY, FIXED

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n"


class Product(Project):
    def start(self, files):
        return self.history.commit(files, "Add totals", at="2025-06-01")

    def fix(self, files, number=1):
        self.issue(number, labels=["bug"])
        return self.history.commit(files, f"Fix the total\n\nFixes #{number}", at="2026-03-01")

    def verify(self, repo=NAME):
        self.save_dump()
        self.mine(self.dump, repo=repo)
        workspace = self.workspace(self.dump, repo=repo)
        return verify_product(workspace, workspace.product(repo), execute=False)

    def sites(self, **options):
        """Of the one entry, which must be live."""
        verification = self.verify(**options)
        assert [it.live for it in verification.candidates] == [True], verification.candidates
        return [(site.path, site.lines, site.symbol) for site in verification.entries[0].sites]


@pytest.fixture
def product(tmp_path):
    product = Product(tmp_path)
    with product.github:
        yield product


def test_a_renamed_repository_is_verified_under_its_new_name(product):
    product.start({"cart.py": BUGGY})
    product.pull(2, "Fixes acme/tool#1", sha=product.history.commit({"cart.py": FIXED}, at="2026-03-01"))
    product.issue(1, labels=["bug"])
    assert [entry.id for entry in product.verify(repo="acme/kit").entries] == ["acme/kit#1"]


def test_the_default_branch_need_not_be_main(product):
    product.history.git("switch", "-qc", "trunk")
    start = product.start({"cart.py": BUGGY})
    product.fix({"cart.py": FIXED})
    verification = product.verify()
    assert verification.product.snapshot_sha == start
    assert verification.entries[0].fix.how_linked == ["commit-message"]


def test_a_submodule_is_not_the_products_own_source(product):
    def point_at(sha):
        (product.history.path / "engine").mkdir(exist_ok=True)
        product.history.git("update-index", "--add", "--cacheinfo", f"160000,{sha},engine")

    point_at("a" * 40)
    product.start({"cart.py": BUGGY, ".gitmodules": '[submodule "engine"]\npath = engine\nurl = ../engine\n'})
    point_at("b" * 40)
    product.fix({})
    point_at("c" * 40)
    product.fix({"cart.py": FIXED}, number=2)
    verification = product.verify()
    assert [it.rule for it in verification.candidates] == [4, None]
    assert [site.path for site in verification.entries[0].sites] == ["cart.py"]


def test_a_large_files_pointer_is_not_a_site(product):
    product.start({"cart.py": BUGGY, "prices.dat": POINTER.format("a" * 64)})
    product.fix({"cart.py": FIXED, "prices.dat": POINTER.format("b" * 64)})
    assert product.sites() == [("cart.py", (2, 2), "total")]


def test_a_link_is_neither_followed_nor_a_site(product, tmp_path):
    (tmp_path / "outside.py").write_text(BUGGY)
    link = product.history.path / "link.py"
    link.symlink_to(tmp_path / "outside.py")
    product.start({"cart.py": BUGGY})
    link.unlink()
    link.symlink_to("../elsewhere.py")
    product.fix({"cart.py": FIXED})
    assert product.sites() == [("cart.py", (2, 2), "total")]


@pytest.mark.parametrize("path", ["my shop/カート *.py", '-a"b\t:c.py', "two\nlines.py"])
def test_a_path_may_hold_anything(product, path):
    product.start({path: BUGGY})
    product.fix({path: FIXED})
    assert product.sites() == [(path, (2, 2), "total")]


def test_a_path_that_is_not_utf_8_is_stored_with_a_mark_in_its_place(product):
    path = os.fsdecode(b"caf\xe9.py")
    product.start({path: BUGGY})
    product.fix({path: FIXED})
    assert [site[1:] for site in product.sites()] == [((2, 2), "total")]
    stored = json.loads(product.workspace().verification(NAME).read_bytes())
    assert stored["entries"][0]["sites"][0]["path"] == "caf?.py"


def test_a_file_need_not_be_utf_8_or_end_its_lines_as_unix_does(product):
    def saved(text):
        return f"# café\n{text}".replace("\n", "\r\n").encode("latin-1")

    product.start({"cart.py": saved(BUGGY)})
    product.fix({"cart.py": saved(FIXED)})
    assert product.sites() == [("cart.py", (3, 3), "total")]


def test_attributes_hide_nothing(product):
    product.start({"cart.py": BUGGY, ".gitattributes": "*.py export-ignore binary\ntests export-ignore\n"})
    product.fix({"cart.py": FIXED, "tests/test_cart.py": "assert True\n"})
    [entry] = product.verify().entries
    assert (entry.sites[0].lines, entry.tests, entry.snapshot.live) == ((2, 2), ["tests/test_cart.py"], True)


def test_a_shallow_clone_tells_what_is_live_but_not_who_brought_it(product):
    start = product.start({"cart.py": BUGGY})
    end = product.commit("Release", at="2025-09-01")
    product.fix({"cart.py": FIXED})
    (shallow := product.history.path / ".git/shallow").write_text(f"{end}\n")
    parent = product.history.path / ".git/objects" / start[:2] / start[2:]
    content = parent.read_bytes()
    parent.unlink()
    [entry] = product.verify().entries
    assert (entry.snapshot.live, entry.introduced_sha, entry.introduced_at) == (True, None, None)
    parent.write_bytes(content)
    shallow.unlink()
    assert product.verify().entries[0].introduced_sha == start


def test_a_fix_that_a_force_push_dropped_did_not_stay_in(product):
    start = product.start({"cart.py": BUGGY})
    product.pull(2, "Fixes #1", sha=product.fix({"cart.py": FIXED}))
    assert product.verify().candidates[0].accepted
    product.history.git("reset", "-q", "--hard", start)
    product.commit("Start afresh", at="2026-03-05")
    assert product.verify().candidates[0].rule == 3


def test_a_product_with_no_qualifying_bug_has_only_candidates(product):
    product.issue(1, title="Add totals", labels=["enhancement"])
    verification = product.verify()
    assert (verification.entries, [it.rule for it in verification.candidates]) == ([], [2])
