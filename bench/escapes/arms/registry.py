"""From an arm's name to the arm."""

from collections.abc import Set
from importlib import import_module

from escapes.arms.arm import Arm
from escapes.arms.prompt import PROMPT_KEYS
from escapes.arms.request import RunRequest
from escapes.errors import InputError
from escapes.records.arm_settings import ArmSettings
from escapes.workspace.layout import CONFIG_FILE, Workspace

_LIMITS = {"time_limit_minutes", "memory_mb"}
_MODEL = {"model", "effort", "training_cutoff", *PROMPT_KEYS}
_AGENT = {"early_compaction", *_MODEL, *_LIMITS}
# By name: the module whose `load(workspace, settings)` makes the arm, and the keys that its table takes.
BUILT_IN: dict[str, tuple[str, Set[str]]] = {
    "claude-code": ("agents.claude_code", _AGENT),
    "codex": ("agents.codex", _AGENT),
    "plain-llm": ("plain_llm.arm", _MODEL | {"time_limit_minutes"}),
    "static": ("static.arm", {"semgrep_rules", *_LIMITS}),
    "grep": ("grep", set()),
}
# Pinned here, since a program's own defaults change from release to release.
_DEFAULTS = {
    "claude-code": ArmSettings(model="claude-opus-5-6", effort="high", early_compaction=True),
    "codex": ArmSettings(model="gpt-6.3-astra", effort="high", early_compaction=True),
    "plain-llm": ArmSettings(model="claude-opus-5-6"),
}
_COMMAND_KEYS = {"command", "mounts", "all_findings", *_MODEL, *_LIMITS}


def settings_of(workspace: Workspace, arm: str) -> ArmSettings:
    given = workspace.config.arms.get(arm) or ArmSettings()
    return (_DEFAULTS.get(arm) or given).model_copy(update=given.model_dump(exclude_unset=True))


def load_arm(workspace: Workspace, request: RunRequest) -> Arm:
    name, settings = request.arm, settings_of(workspace, request.arm)
    if name in BUILT_IN:
        module, keys = BUILT_IN[name]
        _refuse_others(name, "is built in and", settings, keys)
        arm: Arm = import_module(f"escapes.arms.{module}").load(workspace, settings)
        return arm
    if not settings.command:
        configured = [other for other, table in workspace.config.arms.items() if table.command]
        raise InputError(
            f"No arm is named {name}: choose from {', '.join([*BUILT_IN, *configured])}, "
            f"or give [arms.{name}] a `command` in {CONFIG_FILE}"
        )
    from escapes.arms.command import CommandArm

    _refuse_others(name, "is a command and", settings, _COMMAND_KEYS)
    return CommandArm.load(workspace, request, settings)


def _refuse_others(name: str, kind: str, settings: ArmSettings, keys: Set[str]) -> None:
    if unused := settings.model_fields_set - keys:
        raise InputError(
            f"{CONFIG_FILE}: arms.{name} {kind} takes no `{min(unused)}`: "
            "remove that key, or give the arm another name"
        )
