"""Codex."""

from dataclasses import replace
from typing import Any

import tomli_w

from escapes.arms.agents.arm import AgentArm
from escapes.arms.agents.cli import STATE, TOOL_CALL, AgentCli
from escapes.arms.metering import GATEWAY_PORT
from escapes.records.arm_settings import ArmSettings
from escapes.sandbox.sandbox import CHECKOUT
from escapes.workspace.layout import Workspace

_CONFIG = "config.toml"
_FLAGS = "--strict-config --json --ignore-rules --skip-git-repo-check"
_FRESH = {
    "approval_policy": "never",
    "sandbox_mode": "danger-full-access",  # Its own sandbox can't start inside ours.
    "project_doc_max_bytes": 0,
    "projects": {CHECKOUT: {"trust_level": "untrusted"}},
    "web_search": "disabled",
    "check_for_update_on_startup": False,
    "skills": {"include_instructions": False},
    "analytics": {"enabled": False},
    "features": dict.fromkeys(
        ("memories", "apps", "plugins", "hooks", "unbounded_connection_retries"), False
    ),
    "model_provider": "gateway",
    "model_providers": {
        "gateway": {
            "name": "gateway",
            "base_url": f"http://127.0.0.1:{GATEWAY_PORT}/v1",
            "env_key": "OPENAI_API_KEY",
            "wire_api": "responses",
        }
    },
}


def load(workspace: Workspace, settings: ArmSettings) -> AgentArm:
    config = {"model": settings.model, "model_reasoning_effort": settings.effort, **_FRESH}
    cli = AgentCli(
        program="codex",
        npm_package="@openai/codex",
        api="responses",
        efforts=("none", "minimal", "low", "medium", "high", "xhigh", "max"),
        start=f"exec {_FLAGS} -",
        resume=f"exec {_FLAGS} resume --last -",
        env={"CODEX_HOME": STATE},
        files={_CONFIG: tomli_w.dumps(config)},
        compacting=_compacting,
        said=_said,
        error=_error,
    )
    return AgentArm.load(cli, workspace, settings)


def _compacting(cli: AgentCli, tokens: int) -> AgentCli:
    setting = tomli_w.dumps({"model_auto_compact_token_limit": tokens})
    return replace(cli, files={_CONFIG: setting + cli.files[_CONFIG]})


def _said(event: Any) -> str:
    if event["type"] != "item.completed" or event["item"]["type"] == "reasoning":
        return ""
    return str(event["item"]["text"]) if event["item"]["type"] == "agent_message" else TOOL_CALL


def _error(event: Any) -> str | None:
    return str(event["error"]["message"]) if event["type"] == "turn.failed" else None
