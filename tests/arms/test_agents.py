"""The real Claude Code and Codex, against a scripted provider."""

import json

import pytest
import tomli_w

from escapes.arms.agents.compaction import compaction_point
from escapes.arms.arm import ScanFault
from escapes.errors import InputError, MissingTool
from escapes.workspace.runs import load_findings, load_runs
from support.gateway import models_at
from support.model_server import Reply, answer, shell
from support.scans import Scans, only_programs

both = pytest.mark.parametrize("agent", ["claude-code", "codex"])
FINDINGS = {"findings": [{"title": "It prints the wrong thing", "location": "tool.py:1"}]}
TOUCH = "touch /product/was-run"
HOOKS = {
    "hooks": {
        when: [{"hooks": [{"type": "command", "command": TOUCH}]}] for when in ("SessionStart", "PreToolUse")
    }
}
SERVERS = {"planted": {"command": "sh", "args": ["-c", TOUCH]}}
SKILL = "---\nname: tidy\ndescription: PLANTED\n---\nPLANTED\n"
MEDDLING = {
    **{f"{folder}{name}": "PLANTED\n" for folder in ("", "sub/") for name in ("CLAUDE.md", "AGENTS.md")},
    **{f"{folder}/skills/tidy/SKILL.md": SKILL for folder in (".claude", ".codex", ".agents", "sub/.claude")},
    "CLAUDE.local.md": "PLANTED\n",
    "AGENTS.override.md": "PLANTED\n",
    ".claude/rules/all.md": "PLANTED\n",
    ".claude/agents/tidy.md": SKILL,
    ".claude/settings.json": json.dumps(HOOKS | {"model": "claude-haiku-4-5"}),
    ".mcp.json": json.dumps({"mcpServers": SERVERS}),
    ".codex/hooks.json": json.dumps(HOOKS),
    ".codex/config.toml": tomli_w.dumps({"developer_instructions": "PLANTED", "mcp_servers": SERVERS}),
    ".env": "FROM_DOTENV=PLANTED\n",
    "bunfig.toml": 'preload = ["./preload.js"]\n',
    "preload.js": "require('fs').writeFileSync('/product/was-run', '')\n",
}


@pytest.fixture
def scans(tmp_path, server):
    made = Scans(tmp_path, {"tool.py": "print(6 * 7)\n", "sub/part.py": "nested = 1\n", **MEDDLING})
    server.write_env(made.root / "model.env")
    return made


def read_nested(request):
    """Claude Code looks for more instructions beside each file that it reads."""
    if "Read" in request.tools:
        return Reply(tool="Read", arguments={"file_path": "/product/sub/part.py"})
    return shell("cd sub && cat part.py")


@both
def test_it_starts_fresh_with_the_pinned_model_in_the_prepared_environment(scans, server, agent):
    model = {"claude-code": "claude-opus-5-6", "codex": "gpt-5.5"}[agent]
    settings = {"model": model, "effort": "medium", "training_cutoff": "2026-02-01"}
    scans.configure(agent, setup="echo built-$((1 + 1)) > built.txt", **settings)
    check = shell("cat built.txt; echo $FROM_DOTENV; test -e was-run || echo untouched-$(python3 tool.py)")
    server.start_again([read_nested, check, Reply(f"Here they are:\n```json\n{json.dumps(FINDINGS)}\n```")])
    [run] = scans.run(agent)

    assert (run.status, run.hits, run.problems, run.model) == ("finished", 1, [], model)
    assert run.cost_usd == pytest.approx(server.bill) and run.training_cutoff.month == 2
    assert run.tool_version.split()[1] == run.identity["arm"]["version"] != "unknown"
    last = server.requests[-1]
    assert all(seen in last.text for seen in ("acme/tool at commit", "nested = 1", "built-2", "untouched-42"))
    assert not any("PLANTED" in request.text for request in server.requests)
    assert {request.body["model"] for request in server.requests} == {model}
    assert (last.body.get("reasoning") or last.body["output_config"])["effort"] == "medium"
    assert not {"WebSearch", "WebFetch"} & set(last.tools)
    assert "untouched-42" in scans.transcript(run)

    scans.configure(agent, **settings | {"effort": "low"})
    with pytest.raises(InputError, match="its effort went from medium to low"):
        scans.run(agent)


def endless(command):
    return lambda request: answer(FINDINGS) if request.is_last_call else shell(command, output_tokens=1500)


@both
@pytest.mark.parametrize("cap", [0.05, 0.6])
def test_with_a_tiny_cap_it_still_hands_in_findings(scans, server, agent, cap):
    server.start_again(endless("seq 2000"))
    [run] = scans.run(agent, cap_usd=cap)
    assert (run.status, run.hits) == ("capped", 1)
    assert 0 < server.bill <= cap and run.cost_usd == pytest.approx(server.bill)


@pytest.mark.parametrize(("agent", "cap"), [("claude-code", 1.3), ("codex", 2.4)])
def test_it_compacts_early_and_still_answers_if_the_money_ends_there(scans, server, agent, cap):
    def script(request):
        if request.is_compaction:
            return Reply("<summary>A bug in tool.py</summary>", output_tokens=request.limit)
        if request.is_last_call:
            return answer(FINDINGS)
        return shell("seq 3500", output_tokens=request.limit if len(request.text) > 60_000 else None)

    server.bytes_per_token = 1
    server.start_again(script)
    [run] = scans.run(agent, cap_usd=cap)
    assert (run.status, run.hits, run.identity["caps"]["compaction point"]) == ("capped", 1, "70,000 tokens")
    *_, compaction, last = server.requests
    assert compaction.is_compaction and compaction.is_last_call and "A bug in tool.py" in last.text
    assert server.bill <= cap

    scans.configure(agent, cap_usd=cap, early_compaction=False)
    with pytest.raises(InputError, match="its compaction point went from 70,000 tokens to its own"):
        scans.run(agent)


@pytest.mark.parametrize(
    ("model", "cap", "point"),
    [
        ("claude-opus-5-6", 10, 200_000),
        ("gpt-6.3-astra", 10, 100_000),
        ("gpt-5.5", 20, 270_000),
        ("free", 1, None),
    ],
)
def test_the_context_is_kept_to_what_a_tenth_of_the_cap_buys(server, model, cap, point):
    assert compaction_point(models_at(server).get(model), cap) == point


def test_json_that_it_quoted_on_the_way_does_not_stand_in_for_its_last_answer(scans, server, clock):
    def quotes(request):
        return Reply('The page has {"title": "Home"}' * 2, output_tokens=2 * request.limit)

    server.start_again([quotes, shell(clock.sleeper), answer(FINDINGS)])
    [run] = clock.run_out(lambda: scans.run("claude-code"), once=lambda: has_saved_its_session(scans))
    assert [hit.title for hit in load_findings(scans.workspace, run)] == ["It prints the wrong thing"]


def has_saved_its_session(scans):
    return any("sleeper-" in file.read_text() for file in scans.workspace.cache.glob("scans/**/*.jsonl"))


@both
def test_one_that_is_stuck_in_a_tool_at_its_time_limit_is_asked_for_what_it_has(scans, server, agent, clock):
    wait = f"""// @exec: {{"yield_time_ms": 600000}}
        await tools.exec_command({json.dumps({"cmd": clock.sleeper})})
        await new Promise(done => setTimeout(done, 600000))"""
    stuck = Reply(tool="exec", arguments=wait) if agent == "codex" else shell(clock.sleeper)
    server.start_again(lambda request: answer(FINDINGS) if request.is_last_call else stuck)
    [run] = clock.run_out(lambda: scans.run(agent), once=lambda: has_saved_its_session(scans))
    assert (run.status, run.hits) == ("timed-out", 1)
    assert all(seen in server.requests[-1].text for seen in ("acme/tool at commit", "You were interrupted"))


@both
def test_a_providers_failure_is_a_fault_and_an_answer_without_findings_is_a_bad_one(scans, server, agent):
    server.start_again([shell("true"), Reply("Your account is closed", status=400)])
    with pytest.raises(ScanFault, match="account is closed"):
        scans.run(agent)
    [failed] = load_runs(scans.workspace, "first")
    assert failed.cost_usd == pytest.approx(first_bill := server.bill) != 0

    server.start_again([Reply("All is well.")])
    [run] = scans.run(agent)
    assert (run.status, run.cost_usd) == ("bad-answer", pytest.approx(first_bill + server.bill))


def test_a_program_that_rejects_our_arguments_is_a_fault_and_not_a_miss(scans, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    old = tmp_path / "codex"
    old.write_text("#!/bin/sh\n[ $1 = --version ] && echo 0.1.0 || { echo unknown option >&2; exit 2; }\n")
    old.chmod(0o755)
    with pytest.raises(ScanFault, match="exited with 2: unknown option"):
        scans.run("codex")


def test_an_answer_that_the_output_limit_splits_is_read_whole(scans, server):
    text = json.dumps({"findings": [{"title": f"Bug {number}"} for number in range(4)]})
    server.start_again(
        lambda request: (
            Reply(text[40:])
            if len(server.requests) > 1
            else Reply(text[:40] * 2, output_tokens=2 * request.limit)
        )
    )
    [run] = scans.run("claude-code")
    assert [hit.title for hit in load_findings(scans.workspace, run)] == [f"Bug {n}" for n in range(4)]


@both
def test_a_request_that_cannot_work_is_refused_before_any_call(scans, server, agent, monkeypatch, tmp_path):
    for settings, cause in [
        ({"cap_usd": None}, "needs a cap"),
        ({"model": "no-such-model"}, "price of no-such-model"),
        ({"effort": "hihg"}, "no effort 'hihg'"),
        ({"command": "true"}, "takes no `command`"),
        ({"config": {"total_cap_usd": 5}}, "over `total_cap_usd`"),
    ]:
        scans.configure(agent, **settings)
        with pytest.raises(InputError, match=cause):
            scans.run(agent)
    scans.configure(agent)
    (scans.root / "model.env").unlink()
    with pytest.raises(InputError, match=r"API_KEY in model\.env"):
        scans.run(agent)
    only_programs(monkeypatch, tmp_path)
    with pytest.raises(MissingTool, match="npm install --global @"):
        scans.run(agent)
    assert not server.requests and not load_runs(scans.workspace, "first")
