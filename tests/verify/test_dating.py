"""The commit that brought a fault in, and whether the snapshot had it."""

import pytest

from escapes.verify.dating.origin import date_fault
from escapes.verify.dating.sites import fix_sites
from support.history import History
from support.projects import day

RIGHT = """\
def total(items, discount):
    prices = [item.price for item in items]
    subtotal = add_up(prices, start=0, currency='EUR')
    return subtotal - discount


def describe(cart):
    names = sorted(item.name for item in cart)
    return ', '.join(names)
"""
BUGGY = RIGHT.replace("start=0", "start=1")
OTHER = "".join(f"RATE_{number} = lookup({number})\n" for number in range(20))
LATE = "\n\ndef weigh(cart):\n    return sum(item.grams for item in cart) / 100\n"


class Cart(History):
    """The bug comes in May and the snapshot is in July. The report and the fix are in September."""

    def __init__(self, path, may=BUGGY):
        super().__init__(path)
        self.start = self.commit({"cart.py": RIGHT, "rates.py": OTHER}, at="2025-01-01")
        self.may = self.commit({"cart.py": may}, at="2025-05-01")
        self.snapshot = self.commit({}, at="2025-07-01")

    def edit(self, old, new, at, path="cart.py", message="Change"):
        text = (self.path / path).read_bytes().decode()
        assert old in text
        return self.commit({path: text.replace(old, new)}, message, at=at)

    def fix(self, old="start=1", new="start=0", path="cart.py", words=""):
        fix = self.edit(old, new, "2025-09-20", path)
        pre_fix, reported_at = self.git("rev-parse", "HEAD^"), day("2025-09-01")
        return date_fault(
            self.repo, pre_fix, fix, snapshot_sha=self.snapshot, reported_at=reported_at, words=words
        )


@pytest.fixture
def cart(tmp_path):
    return Cart(tmp_path)


@pytest.fixture
def sound(tmp_path):
    """With no bug at the snapshot."""
    return Cart(tmp_path, may=RIGHT)


def verdict(origin):
    return origin.introduced_sha, origin.liveness.live, origin.escaped


TOTAL, _, DESCRIBE = BUGGY.partition("\n\n\n")
WRAPPED = "add_up(\n        prices,\n        start=1,\n        currency='EUR',\n    )"
AUGUST = {
    "nothing": {},
    "indent": {"cart.py": BUGGY.replace("    ", "\t")},
    "line ends": {"cart.py": BUGGY.replace("\n", "\r\n")},
    "quotes": {"cart.py": BUGGY.replace("'", '"')},
    "wrap": {"cart.py": BUGGY.replace("add_up(prices, start=1, currency='EUR')", WRAPPED)},
    "comment": {"cart.py": BUGGY.replace("'EUR')", "'EUR')  # In cents")},
    "rename a variable": {"cart.py": BUGGY.replace("prices", "amounts").replace("subtotal", "gross")},
    "move in the file": {"cart.py": f"{OTHER}{DESCRIBE}\n\n{TOTAL}\n"},
    "move to another file": {"rates.py": f"{OTHER}\n\n{TOTAL}\n", "cart.py": DESCRIBE},
    "rename the file": {"shop/basket.py": BUGGY, "cart.py": None},
    "rename and reformat": {"basket.py": BUGGY.replace("    ", "  ").replace("'", '"'), "cart.py": None},
}


@pytest.mark.parametrize("change", AUGUST)
def test_blame_sees_through_what_changes_no_meaning(cart, change):
    cart.commit(AUGUST[change], at="2025-08-01")
    origin = cart.fix(path=next(iter(AUGUST[change]), "cart.py"))
    assert verdict(origin) == (cart.may, True, True)
    assert origin.introduced_at == day("2025-05-01")


def test_a_renamed_file_is_given_its_name_at_the_snapshot(cart):
    cart.commit({"basket.py": BUGGY, "cart.py": None}, at="2025-08-01")
    cart.commit({"shop/basket.py": BUGGY, "basket.py": None}, at="2025-08-02")
    assert cart.fix(path="shop/basket.py").snapshot_paths == {"shop/basket.py": "cart.py"}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("start=0", "start=1"),
        ("add_up", "multiply"),
        ("', '", "' ,'"),
        ("subtotal - discount", "discount - subtotal"),
    ],
)
def test_a_regression_after_the_snapshot_is_not_live(sound, right, wrong):
    august = sound.edit(right, wrong, "2025-08-01")
    assert verdict(sound.fix(wrong, right)) == (august, False, True)


def test_a_bug_that_was_mended_before_the_snapshot_and_came_back_is_not_live(cart):
    cart.snapshot = cart.edit("start=1", "start=0", "2025-07-01")
    cart.edit("start=0", "start=1", "2025-08-01")
    for _ in range(2):
        cart.commit({}, at="2025-08-02")
    assert cart.fix().liveness.live is not True


def test_a_commit_from_before_the_snapshot_that_was_merged_after_it_is_not_live(sound):
    sound.git("switch", "-qc", "topic", sound.start)
    june = sound.edit("start=0", "start=1", "2025-06-01")
    sound.git("switch", "-q", "main")
    sound.git("merge", "--no-ff", "-m", "Merge topic", "topic", at="2025-08-01")
    assert verdict(sound.fix()) == (june, False, True)


def test_a_commit_is_placed_by_its_instant_and_not_by_its_local_time(sound):
    later = sound.edit("start=0", "start=1", "2025-07-02T06:00:00-05:00")
    assert sound.repo.commit_before(day("2025-07-02").replace(hour=10)) == sound.snapshot
    assert sound.repo.commit_before(day("2025-07-02")) == later


def test_a_missing_check_is_as_old_as_the_code_around_it(sound):
    sound.edit("return subtotal - discount", "return round(subtotal - discount)", "2025-09-10")
    origin = sound.fix("    return round", "    assert subtotal >= discount\n    return round")
    assert verdict(origin) == (sound.start, True, True)


def test_lines_from_both_sides_of_the_snapshot_cannot_tell(cart):
    cart.edit("subtotal - discount", "subtotal + discount", "2025-08-01")
    origin = cart.fix(
        "start=1, currency='EUR')\n    return subtotal +", "currency='EUR')\n    return subtotal -"
    )
    assert (origin.liveness.live, origin.escaped) == (None, True)
    assert "both before and after" in origin.liveness.why


def test_old_lines_cannot_tell_if_the_fix_restores_what_was_lately_deleted(tmp_path):
    checked = "    validate_discount(discount, MAXIMUM_DISCOUNT)\n    prices ="
    cart = Cart(tmp_path, may=RIGHT.replace("    prices =", checked))
    august = cart.edit(checked, "    prices =", "2025-08-01")
    origin = cart.fix("    prices =", checked)
    assert verdict(origin) == (august, None, True)
    assert august[:10] in origin.liveness.why


@pytest.mark.parametrize("words", ["A regression from {sha}.", "I bisected it to `{sha}`", "Broken by #12"])
def test_a_named_culprit_comes_first_and_casts_doubt_on_older_lines(cart, words):
    august = cart.edit("lookup(3)", "lookup(4)", "2025-08-01", "rates.py", "Change a rate (#12)")
    assert verdict(cart.fix(words=words.format(sha=august[:9]))) == (august, None, True)


def test_a_mention_or_an_unknown_commit_names_no_culprit(cart):
    august = cart.edit("lookup(3)", "lookup(4)", "2025-08-01", "rates.py", "Change a rate (#12)")
    words = f"Seen on {august}.\nFixes: #12\nA regression from abcdef123, or broken by #1"
    assert verdict(cart.fix(words=words)) == (cart.may, True, True)


def test_an_edit_after_the_report_to_another_part_of_the_line_is_seen_through(cart):
    cart.edit("'EUR'", "DEFAULT", "2025-09-10")
    assert verdict(cart.fix()) == (cart.may, True, True)


def test_a_rewrite_after_the_report_hides_the_age_but_does_not_deny_the_report(cart):
    cart.edit("add_up(prices, start=1, currency='EUR')", "1 + Money.sum(prices)", "2025-09-10")
    assert verdict(cart.fix("1 + Money", "Money")) == (None, None, None)


def test_a_function_added_after_the_report_did_not_escape(sound):
    late = sound.commit({"cart.py": RIGHT + LATE}, at="2025-09-10")
    assert verdict(sound.fix("/ 100", "/ 1000")) == (late, False, False)


def test_a_function_that_took_over_from_older_code_may_have_its_fault(sound):
    sound.commit({"cart.py": DESCRIBE + LATE}, at="2025-09-10")
    assert verdict(sound.fix("/ 100", "/ 1000")) == (None, None, None)


@pytest.mark.parametrize(("merged", "escaped"), [("2025-08-10", True), ("2025-09-10", False)])
def test_a_fault_escaped_if_it_was_merged_before_the_report_even_off_the_first_parents(
    sound, merged, escaped
):
    sound.git("switch", "-qc", "topic")
    sound.commit({"cart.py": RIGHT + LATE}, at="2025-08-01")
    sound.git("switch", "-q", "main")
    sound.git("merge", "--no-ff", "-m", "Merge topic", "topic", at=merged)
    pre_fix, fix = sound.git("rev-parse", "HEAD"), sound.edit("/ 100", "/ 1000", "2025-09-20")
    sound.git("switch", "-qC", "main", sound.snapshot)
    sound.git("merge", "--no-ff", "-m", "Pull", fix, at="2025-09-21")
    origin = date_fault(sound.repo, pre_fix, fix, snapshot_sha=sound.snapshot, reported_at=day("2025-09-01"))
    assert (origin.escaped, origin.liveness.live) == (escaped, False)


def test_a_slip_made_after_the_report_and_then_undone_did_not_escape(sound):
    late = sound.edit("start=0", "start=1", "2025-09-10")
    assert verdict(sound.fix()) == (late, False, False)


@pytest.mark.parametrize(("mended_in_june", "live"), [(False, True), (True, None)])
def test_a_fix_on_a_stable_branch_is_live_only_if_the_snapshot_has_its_lines(cart, mended_in_june, live):
    if mended_in_june:
        cart.snapshot = cart.edit("add_up(prices, start=1, currency='EUR')", "sum(prices)", "2025-07-01")
    cart.git("switch", "-qc", "1.x", cart.may)
    assert cart.fix().liveness.live is live


def test_a_version_that_the_clone_lacks_cannot_tell(cart):
    cart.edit("sorted", "list", "2025-08-01")
    blob = cart.git("rev-parse", f"{cart.may}:cart.py")
    (cart.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    origin = cart.fix()
    assert (origin.introduced_sha, origin.liveness.live) == (None, None)
    assert "clone lacks" in origin.liveness.why


def test_a_fix_that_only_adds_a_file_cannot_tell(cart):
    fix = cart.commit({"compat.py": LATE}, at="2025-09-20")
    origin = date_fault(
        cart.repo, cart.snapshot, fix, snapshot_sha=cart.snapshot, reported_at=day("2025-09-01")
    )
    assert verdict(origin) == (None, None, None)


def sites(history, before, after):
    found, tests = fix_sites(history.repo, history.commit(before), history.commit(after))
    return [(site.path, site.lines, site.symbol) for site in found], tests


def test_sites_leave_out_comments_and_name_what_an_addition_continues(tmp_path):
    before = '@cached\n@logged\nclass Cart:\n    """Old.\ndef fake():\n"""\n'
    before += "    def add(self):\n        self.n += 1\n"
    after = before.replace("Old", "New").replace("@cached", "@kept") + "        return self\n"
    found, _ = sites(History(tmp_path), {"cart.py": RIGHT + before}, {"cart.py": RIGHT + after})
    assert found == [("cart.py", (10, 10), "Cart"), ("cart.py", (17, 17), "Cart.add")]


def test_a_rust_file_can_be_both_source_and_test(tmp_path):
    lib = "fn total() -> u8 {\n    %d\n}\n"
    lib += "#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() { check(%d) }\n}\n"
    history = History(tmp_path)
    both = sites(history, {"src/lib.rs": lib % (0, 0)}, {"src/lib.rs": lib % (1, 1)})
    assert both == ([("src/lib.rs", (2, 2), "total")], ["src/lib.rs"])
    assert sites(history, {}, {"src/lib.rs": lib % (1, 2)}) == ([], ["src/lib.rs"])
