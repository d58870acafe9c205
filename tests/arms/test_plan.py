import pytest

from escapes.arms.plan import check_request, products_to_run, targets_of
from escapes.arms.request import RunRequest
from escapes.errors import InputError
from escapes.sets.freeze import freeze
from support.cli import escapes
from support.sets import assembled_workspace
from support.workspaces import make_entry

PINNED = "c" * 40
ENTRIES = [make_entry(number=1, introduced_sha="d" * 40), make_entry(number=2, live=False)]


@pytest.fixture
def workspace(tmp_path):
    entries = [*ENTRIES, make_entry("acme/dropped", live=False)]
    return assembled_workspace(tmp_path, entries)


def request(**options):
    return RunRequest(**{"arm": "static", "label": "first"} | options)


def names(workspace, **options):
    check_request(workspace, request(**options))
    return [product.repo for product in products_to_run(workspace, request(**options))]


def test_the_products_are_the_sets_or_else_all_that_are_configured(workspace):
    assert names(workspace) == ["acme/tool", "acme/dropped"]
    assert names(workspace, products=["https://github.com/Acme/Tool", "acme/tool"]) == ["acme/tool"]
    freeze(workspace)
    assert names(workspace) == ["acme/tool"]
    with pytest.raises(InputError, match="not in the set"):
        names(workspace, products=["acme/dropped"])


@pytest.mark.parametrize(
    ("mode", "commits"),
    [
        ("snapshot", [PINNED]),
        ("pre-fix", [entry.pre_fix_sha for entry in ENTRIES]),
        ("aimed", ["d" * 40]),
        ("fixed", [entry.fix_sha for entry in ENTRIES]),
    ],
)
def test_each_commit_of_the_mode_is_scanned_once_a_repeat(workspace, mode, commits):
    freeze(workspace)
    targets = targets_of(workspace, workspace.product("acme/tool"), mode)
    keys = [job.key for job in request(mode=mode, repeats=2).jobs(targets)]
    assert [(key.repeat, key.commit) for key in keys] == [(n, commit) for n in (1, 2) for commit in commits]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"arm": "statc"}, "choose from .*static"),
        ({"mode": "fixed"}, "escapes build"),
        ({"products": ["a/b"]}, "a/b"),
    ],
)
def test_a_request_that_cannot_be_carried_out_is_refused(workspace, options, cause):
    with pytest.raises(InputError, match=cause):
        names(workspace, **options)


def test_more_than_a_hundred_repeats_are_refused(workspace):
    with pytest.raises(ValueError, match="100"):
        request(repeats=101)
    refusal = escapes(workspace.root, "run", "--arm", "static", "--label", "a", "--repeats", 101, expect=2)
    assert "1<=x<=100" in refusal.stderr
