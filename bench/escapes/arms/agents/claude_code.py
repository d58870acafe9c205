"""Claude Code."""

import shlex
from dataclasses import replace
from typing import Any

from escapes.arms.agents.arm import AgentArm
from escapes.arms.agents.cli import STATE, TOOL_CALL, AgentCli
from escapes.records.arm_settings import ArmSettings
from escapes.workspace.layout import Workspace

# The first three keep out the product's hooks, MCP servers, skills and CLAUDE.md files.
_FRESH = (
    "--safe-mode --setting-sources '' --strict-mcp-config --disallowedTools WebSearch,WebFetch "
    "--permission-mode bypassPermissions --print --output-format stream-json --verbose"
)
# It would choose other models for subagents and chores.
_MODEL_SETTINGS = (
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL",
    *(f"ANTHROPIC_DEFAULT_{family}_MODEL" for family in ("FABLE", "OPUS", "SONNET", "HAIKU")),
)
# It compacts this far before the end of its window.
_ROOM_TOKENS = 33_000


def load(workspace: Workspace, settings: ArmSettings) -> AgentArm:
    model = settings.model or ""
    start = f"{_FRESH} {shlex.join([f'--model={model}', f'--effort={settings.effort}'])}"
    cli = AgentCli(
        program="claude",
        npm_package="@anthropic-ai/claude-code",
        api="messages",
        efforts=("low", "medium", "high", "xhigh", "max"),
        start=start,
        resume=f"{start} --continue",
        env={
            "CLAUDE_CONFIG_DIR": STATE,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **dict.fromkeys(_MODEL_SETTINGS, model),
        },
        files={},
        compacting=_compacting,
        said=_said,
        error=_error,
    )
    return AgentArm.load(cli, workspace, settings)


def _compacting(cli: AgentCli, tokens: int) -> AgentCli:
    return replace(cli, env=cli.env | {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(tokens + _ROOM_TOKENS)})


def _said(event: Any) -> str:
    """A subagent speaks to the agent, and the program reports its own errors in the agent's voice."""
    if event["type"] != "assistant" or event.get("parent_tool_use_id") or event.get("error"):
        return ""
    blocks = event["message"]["content"]
    return "".join(TOOL_CALL if block["type"] == "tool_use" else block.get("text", "") for block in blocks)


def _error(event: Any) -> str | None:
    return str(event.get("result") or event["subtype"]) if event.get("is_error") else None
