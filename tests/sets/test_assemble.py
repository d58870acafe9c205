import hashlib

import pytest

from escapes.errors import InputError
from escapes.sets.assemble import assemble
from support.sets import save_verification, verified_workspace
from support.workspaces import make_entry, make_workspace


def entries(product, numbers, live=True):
    return [make_entry(product, number, live) for number in numbers]


def test_the_funnel_accounts_for_every_issue(tmp_path):
    products = [{"repo": "acme/big"}, {"repo": "acme/small"}]
    workspace = make_workspace(tmp_path, products=products, min_per_product=2, max_per_product=3)
    big = [*entries("acme/big", range(1, 5)), make_entry("acme/big", 5, also_reported=[6, 7])]
    save_verification(workspace, "acme/big", big, rejected_by=[1, 1, 2, 3, 5])
    small = entries("acme/small", [1]) + entries("acme/small", [2], None) + entries("acme/small", [3], False)
    save_verification(workspace, "acme/small", small, rejected_by=[4, 6])

    bugs = assemble(workspace)

    assert [step.removed for step in bugs.summary.funnel] == [0, 2, 1, 1, 1, 1, 1, 2, 3, 2]
    assert bugs.summary.funnel[0].left == len(bugs.candidates) == 17
    assert bugs.summary.funnel[-1].left == len(bugs.entries) == 3
    assert [product.repo for product in bugs.summary.products] == ["acme/big"]


def test_the_cap_takes_live_entries_first_and_then_goes_by_hash(tmp_path):
    verified = entries("acme/tool", range(1, 9), None) + entries("acme/tool", [20, 21])
    bugs = assemble(verified_workspace(tmp_path, verified), max_per_product=4)

    by_hash = sorted(range(1, 9), key=lambda number: hashlib.sha256(b"acme/tool#%d" % number).digest())
    assert [entry.issue.number for entry in bugs.entries] == [*sorted(by_hash[:2]), 20, 21]


def test_a_capped_candidate_stays_accepted_and_names_its_cap(tmp_path):
    verified = entries("acme/big", [1, 2]) + entries("acme/big", [3], False) + entries("acme/small", [4])
    bugs = assemble(verified_workspace(tmp_path, verified), min_per_product=2, max_per_product=2)

    reasons = {candidate.issue: candidate.reason for candidate in bugs.candidates if candidate.accepted}
    assert reasons[1] == reasons[2] == "As the test says."
    assert "max_per_product is 2" in reasons[3]
    assert "min_per_product is 2" in reasons[4]


def test_a_minimum_of_zero_overrides_the_configured_one(tmp_path):
    workspace = verified_workspace(tmp_path, entries("acme/tool", [1], False), min_per_product=5)
    assert len(assemble(workspace, min_per_product=0).entries) == 1


def test_an_unverified_product_is_an_error_and_not_a_smaller_set(tmp_path):
    products = [{"repo": "acme/tool"}, {"repo": "acme/new"}]
    with pytest.raises(InputError, match="acme/new has not been verified"):
        assemble(verified_workspace(tmp_path, [make_entry()], products=products))


@pytest.mark.parametrize(
    ("key", "change"),
    [
        ("snapshot", {"snapshot": "2025-06-01"}),
        ("until", {"until": "2026-06-01"}),
        ("direction", {"products": [{"repo": "acme/tool", "direction": "B"}]}),
        ("reporters", {"products": [{"repo": "acme/tool", "reporters": "anyone"}]}),
    ],
)
def test_a_verification_under_other_settings_is_refused(tmp_path, key, change):
    verified_workspace(tmp_path, [make_entry()])
    with pytest.raises(InputError, match=f"acme/tool was verified when `{key}` was"):
        assemble(make_workspace(tmp_path, **{"products": [{"repo": "acme/tool"}]} | change))


@pytest.mark.parametrize(
    ("numbers", "rejected_by", "message"),
    [
        ([], [], "no issue was reported and closed in the window"),
        ([], [1, 1, 3], r'rejected all 3 .*2 by rule 1.*1 by rule 3.*reporters = "anyone"'),
        ([1, 2], [], "fewer than 5 live entries; the most is 2, in acme/tool.*min_per_product = 2"),
    ],
)
def test_an_empty_set_says_why_and_what_to_change(tmp_path, numbers, rejected_by, message):
    workspace = make_workspace(tmp_path, products=[{"repo": "acme/tool"}], min_per_product=5)
    save_verification(workspace, "acme/tool", entries("acme/tool", numbers), rejected_by)
    with pytest.raises(InputError, match=message):
        assemble(workspace)


def test_a_product_that_has_since_joined_a_development_list_is_refused(tmp_path):
    workspace = verified_workspace(tmp_path, [make_entry()], development_lists=["dev.txt"])
    (tmp_path / "dev.txt").write_text("Acme/Tool\n")
    with pytest.raises(InputError, match=r"acme/tool was put on dev\.txt after it was verified"):
        assemble(workspace)
