import json
import re

import pytest

from escapes.arms.arm import ScanFault
from escapes.arms.request import RunRequest
from escapes.arms.stage import run_scan
from escapes.errors import InputError
from escapes.git.clone import sync_clone
from escapes.records.run import Target
from escapes.workspace.runs import load_findings
from support.model_server import ModelServer, Reply
from support.scans import PRODUCT, Scans

SMALL = {
    "src/names.py": "NAME = 'tool'\n",
    "src/parse.py": "def parse(text):\n    if text:\n        return 1\n    else:\n        return 0\n",
    "src/bundle.js": "x();" * 1000,
    "src/table.py": "# Auto-generated, do not edit\nTABLE = 1\n",
    "tests/test_parse.py": "import requests\n",
    "logo.bin": "\0\1",
}
LARGE = {
    f"src/part{number:02}.py": f"if ready: value = {number}  # {'.' * 80}\n" * 400 for number in range(20)
}


def shown(request):
    return re.findall(r'=== \w+ \\"(.+?)\\"', request.text)


def reader(request):
    """Finds a bug in each file, and when merging prefers the second and the third."""
    if "bug reports" in request.text:
        return Reply(json.dumps({"best": [3, 2, 3]}))
    findings = [
        {
            "title": f"Bug in {path}",
            "failure": "It fails",
            "location": {"path": path, "line": 2, "symbol": None},
            "reproduction": {"command": "sh t.sh", "files": [{"path": "t.sh", "content": "exit 1"}]},
        }
        for path in shown(request)
    ]
    return Reply(json.dumps({"findings": findings}), output_tokens=min(1000, request.limit))


@pytest.fixture
def server():
    with ModelServer(reader) as server:
        yield server


def product(tmp_path, server, files, **settings):
    scans = Scans(tmp_path, files)
    scans.configure(name="plain-llm", **settings)
    server.write_env(scans.root / "model.env")
    return scans


def titles(scans, run):
    return [finding.title for finding in load_findings(scans.workspace, run)]


@pytest.mark.parametrize("model", ["claude-opus-5-6", "gpt-5.5", "local"])
def test_it_reads_the_source_with_the_most_logic_first_and_nothing_else(tmp_path, server, model):
    prices = {"prices": {"local": {"input": 1, "output": 5}}}
    scans = product(tmp_path, server, SMALL, model=model, config=prices)
    [run] = scans.run("plain-llm")
    [request] = server.requests
    assert shown(request) == ["src/parse.py", "src/names.py"]
    assert "2     if text:" in request.text
    assert "the_fix" not in request.text
    assert not request.tools
    assert (run.status, run.cost_usd, run.model) == ("finished", server.bill, model)
    assert load_findings(scans.workspace, run)[0].reproduction.files == {"t.sh": "exit 1"}
    assert "Bug in src/parse.py" in scans.transcript(run)


def test_answers_are_merged_by_the_models_choice(tmp_path, server):
    scans = product(tmp_path, server, LARGE)
    [run] = scans.run("plain-llm")
    *readings, merging = server.requests
    offered = re.findall(r"Bug in [\w/.]+", merging.text)
    assert {path for request in readings for path in shown(request)} == set(LARGE)
    assert (run.status, titles(scans, run)) == ("finished", [offered[2], offered[1]])
    assert "8,000 of 8,000 lines" in run.detail


def test_a_small_cap_is_mostly_used_and_a_failed_merge_still_gives_ten(tmp_path, server):
    server.script = lambda request: Reply("[99]") if "bug reports" in request.text else reader(request)
    scans = product(tmp_path, server, LARGE, cap_usd=1)
    [run] = scans.run("plain-llm")
    assert (run.status, len(set(titles(scans, run)))) == ("capped", 10)
    assert 0.65 < server.bill == run.cost_usd <= 1
    assert "unmerged" in run.problems[0]


def test_after_a_fault_it_goes_on_and_pays_for_no_answer_twice(tmp_path, server):
    server.script = [reader, Reply("No credit", status=400)]
    scans = product(tmp_path, server, LARGE)
    with pytest.raises(ScanFault, match="No credit"):
        scans.run("plain-llm")
    answered, before = server.requests[0].text, len(server.requests)
    server.script = reader
    [run] = scans.run("plain-llm")
    assert answered not in [request.text for request in server.requests[before:]]
    assert (run.status, run.cost_usd) == ("finished", server.bill)
    assert "8,000 of 8,000 lines" in run.detail


def test_a_providers_failure_at_the_merge_is_a_fault_and_only_the_merge_is_done_again(tmp_path, server):
    server.script = lambda request: (
        Reply("No credit", status=400) if "bug reports" in request.text else reader
    )
    scans = product(tmp_path, server, dict(list(LARGE.items())[:6]))
    with pytest.raises(ScanFault, match="No credit"):
        scans.run("plain-llm")
    server.start_again(reader)
    assert [(run.status, run.hits, len(server.requests)) for run in scans.run("plain-llm")] == [
        ("finished", 2, 1)
    ]


def test_starved_by_the_provider_it_is_a_fault_and_a_new_cap_starts_from_nothing(tmp_path, server):
    server.script = [reader, Reply(status=500), reader]
    scans = product(tmp_path, server, LARGE, cap_usd=1)
    with pytest.raises(ScanFault, match="--new-cap"):
        scans.run("plain-llm")
    first = server.requests[0].text
    server.start_again(reader)
    [run] = scans.run("plain-llm", new_cap=True)
    assert (run.status, run.cost_usd, server.requests[0].text) == ("capped", server.bill, first)


@pytest.mark.parametrize(
    ("reply", "status"),
    [(Reply("I would rather not."), "bad-answer"), (Reply(delay=30), "timed-out")],
)
def test_no_answer_has_its_own_status(tmp_path, server, reply, status):
    server.script = [reply]
    [run] = product(tmp_path, server, SMALL, time_limit_minutes=0.02 if reply.delay else 60).run("plain-llm")
    assert (run.status, run.hits) == (status, 0)
    assert run.cost_usd >= server.bill


def scan_once(scans, **target):
    clone = scans.workspace.clone(PRODUCT)
    sync_clone(str(scans.history.path), clone)
    target = Target(product=PRODUCT, clone=clone, **target)
    [job] = RunRequest(arm="plain-llm", label="first", mode=target.mode).jobs([target])
    return run_scan(scans.workspace, job)


def test_aimed_it_reads_the_change_and_the_files_that_use_it(tmp_path, server):
    scans = product(tmp_path, server, SMALL | {"src/main.py": "import names\nif 1: pass\n"})
    commit = scans.history.commit({"src/names.py": "NAME = None\n"}, "Drop the name")
    scan_once(scans, mode="aimed", commit=commit)
    assert shown(server.requests[0]) == ["src/names.py", "src/main.py"]
    assert "+NAME = None" in server.requests[0].text


def test_for_a_case_it_reads_tests_too_and_every_site_counts(tmp_path, server):
    scans = product(tmp_path, server, SMALL | LARGE)
    fields = {"dependency": "requests", "old_version": "1", "new_version": "2", "notes": "get() is gone"}
    run = scan_once(scans, mode="case", commit=scans.commit, fields=fields)
    assert titles(scans, run)[0] == "Bug in tests/test_parse.py"
    assert run.hits == 23
    assert all("get() is gone" in request.text and '"patch"' in request.text for request in server.requests)


def test_a_model_with_no_price_is_refused_before_any_call(tmp_path, server):
    with pytest.raises(InputError, match="price of mystery-1"):
        product(tmp_path, server, SMALL, model="mystery-1").run("plain-llm")
    assert not server.requests
