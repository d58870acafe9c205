"""A workspace of each release, made by write.py, must still work. Never write an old archive again."""

import json
import tarfile
from importlib.metadata import version
from pathlib import Path

import pytest

from escapes.gateway.ledger import spent
from escapes.sets.assemble import gather
from escapes.sets.caps import Caps
from escapes.verify.corrections import load_corrections
from escapes.verify.mined import load_tracker
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import load_runs
from escapes.workspace.seal import load_set
from support.cli import escapes

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def workspace(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return Workspace.open(tmp_path)


def as_far_as(old, new):
    """`new`, less the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_this_release_has_its_workspace():
    assert f"{version('escapes')}.tar.xz" in [path.name for path in ARCHIVES], "run tests/released/write.py"


def test_it_checks_reports_and_scores_as_it_did(workspace):
    root, published = workspace.root, json.loads(workspace.results.read_text())
    for each in published["sets"]:
        assert each["hash"] in escapes(root, "check", "--set", each["name"]).stdout
    escapes(root, "report")
    assert "fixtures/layers#4" in (workspace.report / "bugs.html").read_text()

    workspace.results.unlink()
    for label, name in sorted({(block["label"], block["setName"]) for block in published["blocks"]}):
        escapes(root, "score", "--label", label, "--set", name)
    escapes(root, "score", "--label", published["cases"][0]["label"])
    assert as_far_as(published, json.loads(workspace.results.read_text())) == published


def test_its_ledgers_and_corrections_still_count(workspace):
    paid = [run for run in load_runs(workspace, "first") if run.arm == "paid"]
    assert paid and all(spent(next(workspace.run(run).glob("ledger*"))) == run.cost_usd > 0 for run in paid)
    [product] = workspace.products()
    assert [each.severity for each in load_corrections(workspace, product.repo)[4]] == ["low"]
    assert 4 in [issue.number for issue in load_tracker(workspace, product.repo).issues]
    frozen = load_set(workspace)
    caps = Caps(frozen.summary.min_per_product, frozen.summary.max_per_product)
    assert gather(workspace, caps).entries == frozen.entries
