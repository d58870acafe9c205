from typing import get_args

import pytest

from escapes.cases.check import check_cases
from escapes.cases.reading import read_cases
from escapes.records.cases import Trap
from support.cases import STARTER, site
from support.model_server import ModelServer, answer

FIXTURES = STARTER / "fixtures"
CASES = read_cases(STARTER)


def test_it_holds_every_trap_and_only_pointers_to_real_code():
    assert {unit.trap for case in CASES for unit in case.units} == {None, *get_args(Trap)}
    assert {path.name for path in (STARTER / "real").rglob("*") if path.is_file()} == {"case.toml"}
    for case in CASES:
        assert len({(unit.file, unit.symbol) for unit in case.units}) == len(case.units), case.name
        assert case.case.repo or all(label.run for label in case.labels), case.name


def test_no_fixture_has_drifted(suite):
    assert [checked.faults for checked in check_cases(FIXTURES, suite.trees(), install=False)] == [[]] * 5


# One for each registry. The others take long to install, and are left to `escapes cases check`.
@pytest.mark.parametrize("name", ["inventory", "notes-api"])
def test_notes_and_labels_hold_against_the_real_packages(suite, name):
    [checked] = check_cases(FIXTURES / name, suite.trees())
    assert checked.faults == [] and len(checked.removals) > 10


def test_a_scripted_model_is_scored_beside_grep(suite):
    def script(request):
        sites = []
        if "src/banner.js" in request.text:
            sites = [site("src/banner.js", "ReactDOM.render"), site("src/chart.js", "render")]
            sites += [site("src/tooltip.js", "findDOMNode"), site("src/page.js", "wake")]
        return answer({"findings": sites})

    suite.configure(**{"plain-llm": {"model": "claude-haiku-4-5"}})
    with ModelServer(script) as server:
        server.write_env(suite.root / "model.env")
        suite.run("plain-llm", folder=FIXTURES)
    suite.run("grep", folder=FIXTURES)
    grep, model = suite.score()
    assert (model.precision, model.recall, model.clean_share, model.unjudged) == (2 / 3, 2 / 20, 1, 1)
    assert model.cost_usd == pytest.approx(server.bill) and server.bill > 0
    assert (grep.suite_hash, grep.clean_share) == (model.suite_hash, 0)
    labels = {unit.why for case in CASES for unit in case.units}
    assert not [why for request in server.requests for why in labels if why in request.text]
